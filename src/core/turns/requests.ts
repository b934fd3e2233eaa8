import type { FactOf } from '../../journal/facts.js';
import { endSafetyCheck, endStaleHolds } from './holds.js';
import { lastLoggedFault } from './retries.js';
import { addEntry } from './limits.js';
import { emit, hasEvidence, LOG_LAG_MS, openTurns, touch, type Run } from './run.js';
import { madeProgress } from './silence.js';
import { tokensReported } from './tokens.js';
import { isOpen, type Attempt, type Turn } from './turn.js';
import { requestInFlight } from './wait.js';

// Requests to the model, as Codex's log tells of them.

/** What the log says is progress, unless it trails an error that stdout has already reported. */
function loggedProgress(run: Run, turn: Turn, at: number): void {
  const fault = turn.faults.at(-1);
  const overtaken = fault && !fault.logged && run.state.mono - fault.at <= LOG_LAG_MS;
  if (hasEvidence(run) && isOpen(turn) && !overtaken) madeProgress(run, turn, at);
}

function beginAttempt(run: Run, turn: Turn, attempt: Attempt): void {
  const previous = turn.attempts.at(-1);
  const fault = lastLoggedFault(turn);
  if (fault && !fault.fatal) fault.retried = true;
  if (previous) previous.end ??= attempt.start;
  // A request that follows a completed response carries the results of its tools.
  if (previous?.tokens) loggedProgress(run, turn, attempt.start);
  // If the request before was never acknowledged either, the wait for an acknowledgement counts from that one.
  const stillDead = previous?.acknowledged === null && !previous.tokens && (!fault || fault.cause === 'idle_timeout');
  if (!stillDead) turn.scratch.unacknowledgedSince = attempt.start;
  turn.scratch.backToModel = true;
  endStaleHolds(run, turn);
  addEntry(run, turn, turn.attempts, attempt);
}

export function requestLeft(run: Run, turn: Turn, { transport }: FactOf<'request_left'>): void {
  beginAttempt(run, turn, { start: run.state.mono, transport, acknowledged: null, unlogged: true });
}

export function requestWithdrawn(turn: Turn): void {
  if (!turn.attempts.at(-1)?.unlogged) return;
  turn.attempts.pop();
  turn.scratch.backToModel = !turn.attempts.at(-1)?.tokens;
}

/** The HTTP client repeats a request by itself before Codex hears of a failure. That is still the same attempt. */
function innerRepeat(turn: Turn, attempt: Attempt): void {
  const fault = lastLoggedFault(turn);
  attempt.end = undefined;
  turn.scratch.backToModel = true;
  if (!fault || fault !== turn.faults.at(-1) || fault.retried || fault.fatal) return;
  turn.faults.pop();
  attempt.fault = undefined;
}

export function requestSent(run: Run, turn: Turn, { inner, sent, transport }: FactOf<'request'>): void {
  const previous = turn.attempts.at(-1);
  if (previous && inner) return innerRepeat(turn, previous);
  if (previous?.unlogged && previous.end === undefined) {
    previous.unlogged = undefined;
    previous.transport = transport;
    return;
  }
  const start = Math.min(run.state.mono, Math.max(sent, previous?.end ?? previous?.start ?? turn.start));
  beginAttempt(run, turn, { start, transport, acknowledged: run.state.framesVisible ? null : undefined });
}

export function requestAcknowledged(run: Run, turn: Turn, { ambiguous }: FactOf<'acknowledged'>): void {
  const attempt = requestInFlight(turn);
  if (!attempt || typeof attempt.acknowledged === 'number') return;
  if (turn.rescue) turn.rescue.gaveUp = undefined;
  attempt.acknowledged = attempt.lastFrame = ambiguous ? undefined : run.state.mono;
  if (!ambiguous) emit(run, turn, { type: 'request_acknowledged', attempt });
}

/** A frame names no thread, so it counts for every request that has been acknowledged. */
export function frameCame(run: Run, { at }: FactOf<'frame'>): void {
  for (const turn of openTurns(run)) {
    const attempt = requestInFlight(turn);
    if (attempt?.lastFrame === undefined || attempt.transport === 'http') continue;
    attempt.lastFrame = Math.max(attempt.lastFrame, Math.min(at, run.state.mono));
    touch(run, turn);
  }
}

export function responseEnded(run: Run, turn: Turn, { tokens }: FactOf<'response'>): void {
  const attempt = requestInFlight(turn);
  if (!attempt) return;
  const { input, output, cached, reasoning } = tokens;
  attempt.end = run.state.mono;
  attempt.tokens = { input, output, cached, reasoning };
  turn.scratch.backToModel = false;
  if (hasEvidence(run)) tokensReported(turn, 'log', tokens);
  loggedProgress(run, turn, attempt.end);
  endSafetyCheck(run, turn);
}
