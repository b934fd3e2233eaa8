import type { Fact } from '../../journal/facts.js';
import { applyLogged, applyToOpenTurn, clientReplied } from './activity.js';
import { clientDecided, clientStopped, codexExited, revive, settle, settleAll, vanish } from './ending.js';
import type { RunEvent } from './events.js';
import { settleRetries } from './retries.js';
import { openTurns, touch, type Run } from './run.js';
import { noticeStall, progress } from './silence.js';
import { inputAnswered, inputSent, turnStarted } from './starting.js';
import { processExited, startupAnswered, startupBegan } from './startup.js';
import { followUpQueued } from './steers.js';
import { endingOf, isOpen, isSettled, type Turn } from './turn.js';
import { updateWait } from './wait.js';

const SWEEP_EVERY_MS = 250;
const PROVISIONAL_MS = 2000;
/** How long a turn that has ended, or is about to, listens for late lines. */
export const LINGER_MS = 5000;
export const VANISH_AFTER_MS = 60_000;

/**
 * What only the service can know of a journal: that it has not grown for LINGER_MS, or for VANISH_AFTER_MS, or that a
 * newer one has begun in its session.
 */
export type ClockFact = { type: 'quiet' | 'vanished' | 'superseded' };

const NOTHING: readonly RunEvent[] = [];

function conclude(run: Run): readonly RunEvent[] {
  for (const turn of run.touched) {
    run.changed.add(turn);
    updateWait(run, turn);
  }
  run.touched.length = 0;
  return run.events.length > 0 ? run.events.splice(0) : NOTHING;
}

export function applyClockFact(run: Run, { type }: ClockFact): readonly RunEvent[] {
  if (type === 'quiet') settleAll(run);
  else vanish(run, type === 'superseded');
  return conclude(run);
}

/**
 * Applies one fact to a run, in place, and gives what happened. It gives undefined for a fact that was applied before,
 * as after a rollback.
 */
export function applyFact(run: Run, fact: Fact): readonly RunEvent[] | undefined {
  const { state } = run;
  if (fact.n <= state.n) return undefined;
  if (state.vanished) revive(run);
  if (fact.n > state.n + 1) changeOpenTurns(run, (turn) => (turn.gap = true));
  state.n = fact.n;
  state.wall = fact.wall;
  state.mono = Math.max(state.mono, fact.mono);
  // Progress is held back for up to a second, so it must be applied before any silence is judged.
  if (fact.type !== 'progress' && state.mono - state.sweptAt >= SWEEP_EVERY_MS) sweep(run);
  route(run, fact);
  return conclude(run);
}

/** Whether time alone can still change one of the run's turns. */
export function isLive(run: Run): boolean {
  for (const turn of run.turns.values()) if (!isSettled(turn)) return true;
  return run.state.stopped === true && run.state.queue.length > 0 && run.turns.has(run.state.latest ?? 0);
}

function changeOpenTurns(run: Run, change: (turn: Turn) => void): void {
  for (const turn of openTurns(run)) {
    change(turn);
    touch(run, turn);
  }
}

/** Does what the passing of time does. */
function sweep(run: Run): void {
  const now = (run.state.sweptAt = run.state.mono);
  for (const turn of run.turns.values()) {
    noticeStall(run, turn, now);
    if (turn.life.stage === 'provisional' && now - turn.start >= PROVISIONAL_MS) {
      turn.life = { stage: 'running' };
      touch(run, turn);
    }
    if (isOpen(turn)) settleRetries(run, turn);
    const since = (endingOf(turn) ?? turn.scratch.fatal)?.at;
    if (since === undefined || now - since < LINGER_MS - SWEEP_EVERY_MS * 2) continue;
    settle(run, turn);
    if (!isOpen(turn) && turn.serial !== run.state.latest) run.turns.delete(turn.serial);
  }
}

function route(run: Run, fact: Fact): void {
  const { state } = run;
  switch (fact.type) {
    case 'journal':
    case 'disabled':
    case 'heartbeat':
    case 'rescue_rules':
    case 'rescued':
    case 'turn_resumed':
    case 'rescue_gave_up':
    case 'deadline':
    case 'error_passed':
    case 'follow_up_held':
    case 'frames':
    case 'request_left':
    case 'request_withdrawn':
    case 'acknowledged':
    case 'frame':
    case 'message':
    case 'tool_called':
    case 'tool_returned':
    case 'hook_started':
    case 'hook_completed':
    case 'review_started':
    case 'review_completed':
    case 'safety_check':
    case 'rerouted':
    case 'mcp_server':
    case 'code_mode_unavailable':
    case 'client_result':
    case 'startup_error':
      return;
    case 'rate_limit':
      run.events.push({ type: 'rate_limit', limit: fact, at: state.mono, time: fact.wall });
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
      return processExited(run, fact);
    case 'closed':
      state.closed = true;
      codexExited(run);
      return settleAll(run);
    case 'warmup':
    case 'request':
    case 'response':
    case 'request_failed':
    case 'retry_logged':
      return applyLogged(run, fact);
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
      return applyToOpenTurn(run, fact);
  }
}
