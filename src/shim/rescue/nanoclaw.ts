// All that rescue takes for granted about NanoClaw. None of it is a public API, so each part is checked before it is used.
import { fields, type Fields } from '../../json.js';

export interface Notification {
  method: string;
  params?: Fields;
}

/** NanoClaw's handle on one app-server process. A turn adds a handler to each list, and takes it out at its end. */
export interface Server {
  notificationHandlers: ((notification: Notification) => void)[];
  exitHandlers: ((error: Error) => void)[];
}

export interface TurnParams {
  threadId: string;
  inputText: string;
}

/** The functions through which NanoClaw's provider does everything to Codex. */
export interface Runtime {
  spawnCodexAppServer(...args: unknown[]): Server;
  attachCodexAutoApproval(server: Server): void;
  initializeCodexAppServer(server: Server): Promise<void>;
  startOrResumeCodexThread(server: Server, threadId: string | undefined, ...settings: unknown[]): Promise<string>;
  startCodexTurn(server: Server, params: TurnParams, ...rest: unknown[]): Promise<string>;
  steerCodexTurn(server: Server, threadId: string, turnId: string, text: string, ...rest: unknown[]): Promise<unknown>;
  interruptCodexTurn(server: Server, threadId: string, turnId: string, ...rest: unknown[]): Promise<unknown>;
  killCodexAppServer(server: Server, ...rest: unknown[]): unknown;
}

const RUNTIME_CALLS = [
  'spawnCodexAppServer',
  'attachCodexAutoApproval',
  'initializeCodexAppServer',
  'startOrResumeCodexThread',
  'startCodexTurn',
  'steerCodexTurn',
  'interruptCodexTurn',
  'killCodexAppServer',
] as const satisfies (keyof Runtime)[];

export function isRuntime(value: unknown): value is Runtime {
  return RUNTIME_CALLS.every((call) => typeof fields(value)[call] === 'function');
}

export function isServer(value: unknown): value is Server {
  const { notificationHandlers, exitHandlers } = fields(value);
  return Array.isArray(notificationHandlers) && Array.isArray(exitHandlers);
}

/** NanoClaw's acknowledgements of the messages that it has picked up. They are named by row id, and no text is kept. */
export interface Mailbox {
  /** The messages that are marked `processing`. */
  claimed(): string[];
  /** Whether the host has had to deliver this message before. */
  wasRetried(id: string): boolean;
  claim(ids: string[]): void;
  complete(ids: string[]): void;
  /** Deletes the claims, so that the poll loop picks the messages up again. */
  release(ids: string[]): void;
  /** The conversation's thread, as NanoClaw has stored it. */
  storedThread(): string | undefined;
}

interface Helpers {
  markProcessing(ids: string[]): void;
  markCompleted(ids: string[]): void;
  getMessageIn(id: string): { tries?: number } | undefined;
  getContinuation(provider: string): string | undefined;
  getOutboundDb(): { prepare(sql: string): { all(): { id: string }[]; run(id: string): unknown } };
}

const HELPERS = ['markProcessing', 'markCompleted', 'getMessageIn', 'getContinuation', 'getOutboundDb'];
// NanoClaw has no helper for these two.
const CLAIMED = "SELECT message_id AS id FROM processing_ack WHERE status = 'processing'";
const RELEASE = "DELETE FROM processing_ack WHERE status = 'processing' AND message_id = ?";

/** The mailbox behind the exports of the runner's `db/` modules, if they are those of NanoClaw 2.2. */
export function mailboxOf(exports: Fields): Mailbox | undefined {
  if (!HELPERS.every((helper) => typeof exports[helper] === 'function')) return undefined;
  const db = exports as unknown as Helpers;
  return {
    claimed: () =>
      db
        .getOutboundDb()
        .prepare(CLAIMED)
        .all()
        .map(({ id }) => id),
    wasRetried: (id) => (db.getMessageIn(id)?.tries ?? 0) > 0,
    claim: (ids) => db.markProcessing(ids),
    complete: (ids) => db.markCompleted(ids),
    release: (ids) => ids.forEach((id) => db.getOutboundDb().prepare(RELEASE).run(id)),
    storedThread: () => db.getContinuation('codex'),
  };
}
