import { DAY_MS } from '../../time-units.js';

// What the ledger knows about messages, from journals and from NanoClaw's queues. An entry is worked out afresh from
// this evidence whenever any of it changes, so the order in which it was read cannot matter. Times are the host's wall
// clock, in milliseconds.

/** A message leaves the list this long after it was sent, whatever became of it. */
export const KEPT_MS = 7 * DAY_MS;
/** A container's clock may be this far behind the host's before its turns are dated by the host's. */
export const SKEW_MS = 120_000;

/** What orders the turns of a chat. The serial decides between two that began in the same millisecond. */
export interface TurnPlace {
  startedAt: number;
  serial: number;
}

/** One time that a message was handed to Codex, as a turn's prompt or as a follow-up. */
export interface Delivery extends TurnPlace {
  /** The store's key for the turn's run. */
  run: number;
  thread: string | null;
  message: number | null;
  at: number;
  followUp: boolean;
  /** `dismissed`: its sender interrupted a healthy turn. `blocked`: a hook kept it from the model. */
  result: 'open' | 'answered' | 'dismissed' | 'unanswered' | 'lost' | 'blocked' | 'requeued' | 'unknown';
  /** After it, a tool ran or the agent spoke. */
  worked: boolean;
  endedAt: number | null;
  /** The client died with the turn, so it may not have marked the message as done. */
  killed: boolean;
  /** NanoClaw had not marked it as done yet, as with a query's first messages until its first result. */
  unfinished: boolean;
}

/** A turn that answered or did work. Either bears on the earlier messages in its thread's history. */
export interface Activity extends TurnPlace {
  thread: string | null;
  /** For a turn that is still open, when it began. Such a turn has not answered. */
  endedAt: number;
  answered: boolean;
}

/** A row of NanoClaw's `messages_in`, with its acknowledgement. */
export interface QueueRow {
  seq: number;
  /** `context` is a chat message that does not wake the agent, and is owed no answer. */
  kind: 'chat' | 'task' | 'context';
  status: 'pending' | 'claimed' | 'done' | 'failed';
  sentAt: number;
  dueAt: number;
  /** When a container last claimed or finished it. */
  acknowledgedAt: number | null;
  series: string | null;
}

export interface StoredRow extends QueueRow {
  /** When its queue was last read. */
  readAt: number;
}

/** What one read of a session's databases found. */
export interface QueueReading {
  /** It has every unfinished row from this number on. */
  from: number;
  rows: QueueRow[];
  undelivered: { count: number; at: number; deliveringAgain: boolean } | null;
}

export function isUnfinished({ status }: QueueRow): boolean {
  return status === 'pending' || status === 'claimed';
}

export function compareTurns(a: TurnPlace, b: TurnPlace): number {
  return a.startedAt - b.startedAt || a.serial - b.serial;
}
