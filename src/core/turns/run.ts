import type { FactOf } from '../../journal/facts.js';
import type { Detail, RescueKind } from '../../journal/format.js';
import type { RunEvent, TurnChange } from './events.js';
import { addEntry } from './limits.js';
import { isOpen, wallTimeOf, type Steer, type Turn } from './turn.js';

/** Codex's log and its stdout are never further apart than this. */
export const LOG_LAG_MS = 1000;
const MAX_IDLE_THREADS = 512;

export interface Thread {
  /** The serials of its latest turn, and of the one before. */
  turn?: number;
  previous?: number;
  /** The id that Codex last gave a turn on it. */
  lastId?: string;
  /** The client started or used it, so it is no sub-agent's. */
  ownedByClient?: boolean;
  /** The serial of the turn that spawned it. */
  parent?: number;
  warming?: boolean;
  model?: string;
  /** The MCP servers that are starting or have failed, and code mode if it is unavailable. */
  missingTools?: string[];
  /** It was begun because another could not be resumed, and has had no turn yet. */
  historyLost?: boolean;
  /** The client has asked for a compaction or review, which Codex will start once the running turn has ended. */
  promptlessNext?: boolean;
}

/** What is known of one app-server process, apart from its turns. It is plain data. */
export interface RunState {
  id: string;
  group: string;
  /** The format of its journal. */
  format: number;
  shim: FactOf<'journal'>['shim'];
  turnTimeoutMs: number;
  /** A drill's own threshold for a stall. */
  stallAfterMs?: number;
  /** The stamp of the last fact. */
  n: number;
  wall: number;
  mono: number;
  sweptAt: number;
  serials: number;
  nanoclaw: boolean;
  codexVersion?: string;
  logAvailable: boolean;
  /** The log shows frames, so a request with no acknowledgement has really had none. */
  framesVisible?: boolean;
  rescueRules?: RescueKind[];
  /** As on a thread, but for all of them. */
  missingTools?: string[];
  /** Why Codex said that it could not start. */
  startupDetail?: Detail;
  resumeRefused?: boolean;
  /** When the last start-up began and ended, until a turn takes it as its own. */
  startedUp?: { start: number; end: number };
  /** The prompt that the next turn will carry. */
  promptMessages: number[];
  promptIsTask?: boolean;
  /** Follow-ups in the client's memory while no turn is open to hold them. */
  queue: Steer[];
  /** The serial of the latest top-level turn. */
  latest?: number;
  /** The serials of the last few turns to end. */
  ended: number[];
  /** The serial of the turn whose failure Codex logged last. Its retry lines name no thread. */
  lastFailed?: number;
  stopped?: boolean;
  closed?: boolean;
  vanished?: boolean;
}

export interface Run {
  state: RunState;
  threads: Map<string, Thread>;
  /** The open turns, and those that a late fact could still concern. */
  turns: Map<number, Turn>;
  /** Turns that changed since the caller last cleared this. */
  changed: Set<Turn>;
  /** The turns that the current fact has changed, and the events that it has given. */
  touched: Turn[];
  events: RunEvent[];
  stallAfterMs: number;
  /** How much more weight the run may take on. The caller sets it, to bound memory. */
  room: number;
  /** Facts dropped for want of room, since the caller last cleared this. */
  refused: number;
}

export function startRun(header: FactOf<'journal'>, group: string, stallAfterMs: number): Run {
  const { run: id, version: format, shim, turnTimeoutMs, n, wall, mono } = header;
  const state: RunState = {
    id,
    group,
    format,
    shim,
    turnTimeoutMs,
    stallAfterMs: header.stallAfterMs,
    n,
    wall,
    mono,
    nanoclaw: shim === 'nanoclaw',
    sweptAt: mono,
    serials: 0,
    logAvailable: false,
    promptMessages: [],
    queue: [],
    ended: [],
  };
  return resumeRun(state, [], [], stallAfterMs);
}

export function resumeRun(state: RunState, threads: [string, Thread][], turns: Turn[], stallAfterMs: number): Run {
  const bySerial = new Map(turns.toSorted((a, b) => a.serial - b.serial).map((turn) => [turn.serial, turn]));
  return {
    state,
    threads: new Map(threads),
    turns: bySerial,
    changed: new Set(),
    touched: [],
    events: [],
    stallAfterMs: Math.min(stallAfterMs, state.stallAfterMs ?? Infinity),
    room: Infinity,
    refused: 0,
  };
}

/** Format 1 lacks the evidence for the rules that came with format 2, so its turns keep the verdicts that they had. */
export function hasEvidence(run: Run): boolean {
  return run.state.format >= 2;
}

/** Notes that the current fact has changed the turn. */
export function touch(run: Run, turn: Turn): void {
  if (run.touched.at(-1) !== turn) run.touched.push(turn);
}

export function emit(run: Run, turn: Turn, change: TurnChange, at: number = run.state.mono): void {
  run.events.push(Object.assign(change, { turn, at, time: wallTimeOf(turn, at) }));
}

export function threadOf(run: Run, id: string): Thread {
  let thread = run.threads.get(id);
  if (thread) return thread;
  if (run.threads.size >= MAX_IDLE_THREADS + 2 * run.turns.size) {
    for (const [old, { turn }] of run.threads) if (!turnAt(run, turn)) run.threads.delete(old);
  }
  run.threads.set(id, (thread = {}));
  return thread;
}

export function turnAt(run: Run, serial: number | undefined): Turn | undefined {
  return serial === undefined ? undefined : run.turns.get(serial);
}

export function latestTurnOn(run: Run, thread: string): Turn | undefined {
  return turnAt(run, run.threads.get(thread)?.turn);
}

export function openTurns(run: Run): Turn[] {
  return [...run.turns.values()].filter(isOpen);
}

export function changeOpenTurns(run: Run, change: (turn: Turn) => void): void {
  for (const turn of openTurns(run)) {
    change(turn);
    touch(run, turn);
  }
}

export function noteRescue(run: Run, turn: Turn, kind: RescueKind, at: number = run.state.mono): void {
  const rescue = addEntry(run, turn, turn.rescues, { kind, at });
  touch(run, turn);
  if (rescue) emit(run, turn, { type: 'rescued', rescue }, at);
}
