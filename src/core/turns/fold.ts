import type { Fact } from '../../journal/facts.js';
import { applyLogged, applyToOpenTurn, clientReplied } from './activity.js';
import { clientDecided, clientStopped, codexExited, revive, settle, settleAll, vanish } from './ending.js';
import { settleRetries } from './retries.js';
import { openTurns, type Run } from './run.js';
import { noticeStall, progress } from './silence.js';
import { inputAnswered, inputSent, turnStarted } from './starting.js';
import { processExited, startupAnswered, startupBegan } from './startup.js';
import { followUpQueued } from './steers.js';
import { isSettled, type Turn } from './turn.js';

const SWEEP_EVERY_MS = 250;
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
    case 'rescue_rules':
    case 'rescued':
    case 'turn_resumed':
    case 'rescue_gave_up':
    case 'deadline':
    case 'error_passed':
    case 'follow_up_held':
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
