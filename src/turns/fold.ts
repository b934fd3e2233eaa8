import type { Fact, FactOf } from '../journal/facts.js';
import {
  clientDecided,
  clientStopped,
  codexExited,
  revive,
  settle,
  settleAll,
  turnCompleted,
  vanish,
} from './ending.js';
import {
  errorReported,
  fallbackWarned,
  requestFailed,
  requestSent,
  responseEnded,
  retryLogged,
  settleRetries,
  warmupEnded,
} from './retries.js';
import { addEntry, latestTurnOn, openTurns, threadOf, turnAt, type Run } from './run.js';
import { noticeStall, progress } from './silence.js';
import {
  inputAnswered,
  inputSent,
  startupAnswered,
  startupBegan,
  startupFailed,
  subagentNamed,
  turnStarted,
} from './starting.js';
import { followUpQueued } from './steers.js';
import { isSettled, type Turn } from './turn.js';

const SWEEP_EVERY_MS = 250;
const LOG_LAG_MS = 1000;
const PROVISIONAL_MS = 2000;
/** How long a turn that has ended, or is about to, listens for late lines. */
export const LINGER_MS = 5000;
export const VANISH_AFTER_MS = 60_000;

/** What the service adds when a journal stops growing: `quiet` after LINGER_MS, `vanished` after VANISH_AFTER_MS. */
export type ClockFact = { type: 'quiet' } | { type: 'vanished' };

export function applyClockFact(run: Run, fact: ClockFact): void {
  if (fact.type === 'quiet') settleAll(run);
  else vanish(run);
}

/** Applies one fact to a run, in place. Returns false for a fact that was applied before, as after a rollback. */
export function applyFact(run: Run, fact: Fact): boolean {
  const { state } = run;
  if (fact.n <= state.n) return false;
  if (state.vanished) revive(run);
  if (fact.n > state.n + 1) changeOpenTurns(run, (turn) => (turn.gap = true));
  state.n = fact.n;
  state.wall = fact.wall;
  state.mono = Math.max(state.mono, fact.mono);
  // Progress is held back for up to a second, so it must be applied before any silence is judged.
  if (fact.type !== 'progress' && state.mono - state.sweptAt >= SWEEP_EVERY_MS) sweep(run);
  route(run, fact);
  return true;
}

/** Whether time alone can still change one of the run's turns. */
export function isLive(run: Run): boolean {
  for (const turn of run.turns.values()) if (!isSettled(turn)) return true;
  return run.state.stopped === true && run.state.queue.length > 0 && run.turns.has(run.state.latest ?? 0);
}

function changeOpenTurns(run: Run, change: (turn: Turn) => void): void {
  for (const turn of openTurns(run)) {
    change(turn);
    run.changed.add(turn);
  }
}

/** Does what the passing of time does. */
function sweep(run: Run): void {
  const now = (run.state.sweptAt = run.state.mono);
  for (const turn of run.turns.values()) {
    noticeStall(run, turn, now);
    if (turn.provisional && now - turn.start >= PROVISIONAL_MS) {
      delete turn.provisional;
      run.changed.add(turn);
    }
    if (!turn.end && settleRetries(turn, now)) run.changed.add(turn);
    const since = (turn.end ?? turn.ending ?? turn.fatal)?.at;
    if (since === undefined || now - since < LINGER_MS - SWEEP_EVERY_MS * 2) continue;
    settle(run, turn);
    if (turn.end && turn.serial !== run.state.latest) run.turns.delete(turn.serial);
  }
}

function route(run: Run, fact: Fact): void {
  const { state } = run;
  switch (fact.type) {
    case 'journal':
    case 'disabled':
    case 'heartbeat':
    case 'rate_limit':
      return;
    case 'codex':
      state.codexVersion = fact.version;
      return changeOpenTurns(run, (turn) => (turn.codexVersion = fact.version));
    case 'log':
      state.logAvailable = true;
      return changeOpenTurns(run, (turn) => (turn.logAvailable = true));
    case 'prompt':
      state.promptMessages = fact.messages;
      return;
    case 'startup':
      state.nanoclaw ||= fact.nanoclaw === true;
      startupBegan(run);
      return;
    case 'startup_done':
      return startupAnswered(run, fact);
    case 'follow_up':
      return followUpQueued(run, fact);
    case 'input':
      return inputSent(run, fact);
    case 'input_accepted':
    case 'input_rejected':
      return inputAnswered(run, fact);
    case 'turn_started':
      return turnStarted(run, fact);
    case 'progress':
      return progress(run, fact);
    case 'client_replied':
      return clientReplied(run, fact.request);
    case 'verdict':
      return clientDecided(run, fact);
    case 'stop':
      return clientStopped(run);
    case 'exit':
      return exited(run, fact);
    case 'closed':
      state.closed = true;
      codexExited(run);
      return settleAll(run);
    case 'warmup':
    case 'request':
    case 'response':
    case 'request_failed':
    case 'retry_logged':
      return routeLogged(run, fact);
    case 'interrupt':
    case 'echo':
    case 'item_started':
    case 'item_completed':
    case 'subagent':
    case 'client_asked':
    case 'error':
    case 'fallback_warning':
    case 'tokens':
    case 'turn_completed':
      return routeToOpenTurn(run, fact);
  }
}

function exited(run: Run, fact: FactOf<'exit'>): void {
  const diedUnused = run.state.serials === 0 && !run.state.stopped && fact.code !== 0;
  const startup = turnAt(run, run.state.startup?.serial) ?? (diedUnused ? startupBegan(run) : undefined);
  if (startup && !fact.spawned) startupFailed(run, startup, 'exit');
  codexExited(run);
}

function clientReplied(run: Run, request: number): void {
  for (const turn of openTurns(run)) {
    const item = turn.items.findLast(({ kind, id }) => kind === 'approval' && id === String(request));
    if (!item) continue;
    noticeStall(run, turn, run.state.mono);
    item.end = run.state.mono;
    run.changed.add(turn);
  }
}

/** The log can trail stdout, so its lines also reach a turn that has just ended. */
function routeLogged(
  run: Run,
  fact: FactOf<'warmup' | 'request' | 'response' | 'request_failed' | 'retry_logged'>,
): void {
  const now = run.state.mono;
  if (fact.type === 'warmup') threadOf(run, fact.thread).warming = !fact.done;
  const turn = fact.type === 'retry_logged' ? turnAt(run, run.state.lastFailed) : latestTurnOn(run, fact.thread);
  if (!turn || now - (turn.end?.at ?? now) > LOG_LAG_MS) return;
  // Once the model has long been answering, the warm-up is over, whatever the log has failed to say.
  const answering = now - (turn.firstOutput ?? now) > LOG_LAG_MS;
  if (threadOf(run, turn.threadId!).warming && !answering) return;
  noticeStall(run, turn, now);
  run.changed.add(turn);
  switch (fact.type) {
    case 'warmup':
      if (!fact.done || answering) return;
      turn.startup = { start: turn.startup?.start ?? turn.start, end: now };
      return warmupEnded(turn);
    case 'request':
      return requestSent(run, turn, fact);
    case 'response':
      return responseEnded(run, turn, fact);
    case 'request_failed':
      return requestFailed(run, turn, fact);
    case 'retry_logged':
      if ((fact.turn ?? turn.id) === turn.id) retryLogged(run, turn, fact);
  }
}

type TurnFact = FactOf<
  | 'interrupt'
  | 'echo'
  | 'item_started'
  | 'item_completed'
  | 'subagent'
  | 'client_asked'
  | 'error'
  | 'fallback_warning'
  | 'tokens'
  | 'turn_completed'
>;

function routeToOpenTurn(run: Run, fact: TurnFact): void {
  const now = run.state.mono;
  const turn = latestTurnOn(run, fact.thread);
  if (!turn || turn.end || (fact.type !== 'client_asked' && fact.type !== 'fallback_warning' && fact.turn !== turn.id))
    return;
  noticeStall(run, turn, now);
  run.changed.add(turn);
  switch (fact.type) {
    case 'interrupt':
      turn.interruptAsked = true;
      return;
    case 'echo': {
      const steer = fact.input === undefined ? undefined : turn.steers.findLast(({ input }) => input === fact.input);
      (steer ?? turn.prompt).echoed = true;
      return;
    }
    case 'item_started':
      turn.backToModel = false;
      addEntry(run, turn, turn.items, {
        start: now,
        id: fact.item,
        kind: fact.kind,
        name: fact.name,
        waitsFor: fact.waitsFor,
      });
      return;
    case 'item_completed': {
      const item = turn.items.findLast(({ id, end }) => id === fact.item && end === undefined);
      if (item) Object.assign(item, { end: now, failed: fact.failed });
      return;
    }
    case 'subagent':
      return subagentNamed(run, turn, fact.child);
    case 'client_asked':
      addEntry(run, turn, turn.items, { start: now, id: String(fact.request), kind: 'approval', name: 'approval' });
      return;
    case 'error':
      // A client that has stopped Codex no longer hears it.
      if (!turn.ending || turn.ending.outcome === 'crashed') errorReported(run, turn, fact);
      return;
    case 'fallback_warning':
      return fallbackWarned(run, turn, fact);
    case 'tokens':
      for (const kind of ['input', 'output', 'cached', 'reasoning'] as const) turn.tokens[kind] += fact.tokens[kind];
      // Codex reports usage once a response's tools have returned or yielded. This shows it even without the log.
      turn.backToModel = true;
      return;
    case 'turn_completed':
      return turnCompleted(run, turn, fact);
  }
}
