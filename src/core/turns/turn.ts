import type { Reason, Tokens } from '../../journal/facts.js';
import type { Cause, ToolKind } from '../../journal/format.js';

// A turn is plain data, and is stored as it stands. Every time in it is in milliseconds on its run's monotonic
// clock, except `startedAt`.

export const FAILURES = ['failed', 'timeout', 'abandoned', 'crashed', 'vanished'] as const;
export const ENDINGS = ['completed', 'interrupted', ...FAILURES] as const;
export const OUTCOMES = ['open', ...ENDINGS] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const PHASES = ['startup', 'model', 'tool', 'client', 'subagent', 'compaction'] as const;
export type Phase = (typeof PHASES)[number];

export const ERROR_SOURCES = ['notification', 'timeout', 'exit'] as const;

export const TOKEN_TYPES = ['input', 'output', 'cached', 'reasoning'] as const;

export type Fate = 'pending' | 'rejected' | 'lost' | 'unanswered' | 'answered' | 'unknown';

interface Interval {
  start: number;
  /** Missing while it lasts, and if it lasted until the turn ended. */
  end?: number;
}

/** Set by the metrics on each thing that they have added to a total, so that nothing counts twice. */
export interface Countable {
  counted?: true;
}

/** One request to the model, as Codex's log tells it. */
export interface Attempt extends Interval {
  transport?: 'websocket' | 'http';
  tokens?: Tokens;
  /** Its index in `faults`, if it failed. */
  fault?: number;
}

/** A failed attempt, merged from all the reports of it. */
export interface Fault extends Reason, Countable {
  at: number;
  /** Codex repeated the attempt or said that it would, which makes this a retry. */
  retried?: boolean;
  /** The client got an `error` notification for it. */
  reported?: boolean;
  fatal?: boolean;
  fallback?: boolean;
  logged?: boolean;
  warned?: boolean;
  /** Codex's own count: the 2 in "2/5". */
  number?: number;
  /** No further report of it can arrive. */
  settled?: boolean;
}

export interface Item extends Interval, Countable {
  id: string;
  kind: ToolKind | 'compaction' | 'approval';
  name: string;
  failed?: boolean;
  /** The threads that a wait is for. Empty means any sub-agent. */
  waitsFor?: string[];
}

export interface Steer extends Countable {
  at: number;
  fate: Fate;
  /** When the fate became known. */
  end?: number;
  messages: number[];
  /** The shim's number for the request that sent it. Missing if it never left the client's memory. */
  input?: number;
  via?: 'start' | 'steer';
  followUp?: number;
  /** It waits in the client's memory. */
  queued?: boolean;
  accepted?: boolean;
  /** The turn id in Codex's reply. */
  acceptedAs?: string;
  echoed?: boolean;
  outputFollowed?: boolean;
  fateCounted?: true;
}

export interface Stall extends Interval, Countable {
  phase: Phase;
  /** It began as a quiet tool, and `phase` is what it has become. */
  beganInTool?: boolean;
  confirmed?: boolean;
}

export interface Ending {
  at: number;
  outcome: Exclude<Outcome, 'open'>;
  cause: Cause | null;
  status?: number;
  inferred?: boolean;
  /** What the turn was waiting for. */
  phase: Phase;
  /** Decided only because the heartbeats stopped, so undone if the journal speaks again. */
  presumed?: boolean;
}

/** What the operator has been told about a turn. */
export interface Told {
  /** The notices sent about the incident that is open. */
  alerts: ('follow_up_waiting' | 'tool_silent' | 'turn_silent')[];
  /** The start of the silence that the latest incident is about. */
  silentSince?: number;
  outcome?: Outcome;
  missing?: number;
}

export interface Turn {
  /** Its number within the run. Unlike `id`, it is known from the start. */
  serial: number;
  id: string;
  /** Codex's id, if an earlier record has it: the client gave up on that turn, and Codex carried it on. */
  sharedId?: string;
  /** `startup` stands for a process or thread that has not come up yet. */
  kind: 'turn' | 'startup';
  /** Only moments old, and about to be named by Codex or discarded. */
  provisional?: boolean;
  /** Codex has sent `turn/started`. */
  started?: boolean;
  group: string;
  threadId: string | null;
  parent?: { serial: number; id: string; rootId: string };
  nanoclaw: boolean;
  model?: string;
  codexVersion?: string;
  logAvailable: boolean;
  timeoutMs: number;

  startedAt: number;
  start: number;
  startup?: Interval;
  prompt: { input?: number; messages: number[]; echoed?: boolean };

  lastProgress: number;
  longestSilence: number;
  firstOutput?: number;
  firstError?: { at: number; source: (typeof ERROR_SOURCES)[number] };
  lastError?: Reason & { at: number };
  fatal?: Reason & { at: number };
  interruptAsked?: boolean;
  /** Codex has gone back to the model, whatever commands are still open. */
  backToModel?: boolean;

  /** A measure of the memory that the lists below take. */
  weight: number;
  attempts: Attempt[];
  faults: Fault[];
  items: Item[];
  steers: Steer[];
  stalls: Stall[];
  tokens: Tokens;

  /** How it ends unless Codex's last lines say otherwise. */
  ending?: Ending;
  end?: Ending;
  /** Facts are missing from the journal. */
  gap?: boolean;
  /** It outgrew the limits, and some detail was left out. */
  truncated?: boolean;
  /** It was presumed vanished, and then its journal spoke again. */
  revived?: boolean;
  /** A start-up that went well leaves no record. */
  discarded?: boolean;

  counted: { end?: true; firstOutput?: true; firstError?: true; tokens?: Tokens };
  told?: Told;
}

/** Someone is waiting for an answer that the model has not begun. */
export function isWaiting(steer: Steer): boolean {
  return steer.fate === 'pending' ? !steer.outputFollowed : steer.fate === 'rejected' && steer.queued === true;
}

export function isMissing({ fate }: { fate: Fate }): boolean {
  return fate === 'lost' || fate === 'unanswered';
}

export function isTool(item: Item): item is Item & { kind: ToolKind } {
  return item.kind !== 'approval' && item.kind !== 'compaction';
}

/** Whether Codex means this turn by that id. */
export function answersTo(turn: Turn, id: string): boolean {
  return (turn.sharedId ?? turn.id) === id;
}

export function isFailure(outcome: Outcome): boolean {
  return (FAILURES as readonly Outcome[]).includes(outcome);
}

/** The turn has ended, and the fate of every steer is known. */
export function isSettled(turn: Turn): boolean {
  return turn.end !== undefined && turn.steers.every((steer) => steer.fate !== 'pending');
}

/** A record whose id is about to change or go is not worth finding, unless it has ended or a notice names it. */
export function isListed(turn: Turn): boolean {
  return !turn.discarded && (!turn.provisional || turn.end !== undefined || turn.told !== undefined);
}

/** The turn's own "now": its end, or the run's clock while it is still running. */
export function lastMoment(turn: Turn, now: number): number {
  return (turn.end ?? turn.ending)?.at ?? now;
}
