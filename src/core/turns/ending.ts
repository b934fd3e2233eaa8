import type { FactOf, Reason } from '../../journal/facts.js';
import { errorReported } from './retries.js';
import { openTurns, turnAt, type Run } from './run.js';
import { awaitedBy, noticeStall, phaseOf, silenceOf } from './silence.js';
import { decideSteers, loseQueue, reopenSteers } from './steers.js';
import { isFailure, isSettled, type Ending, type Turn } from './turn.js';

const TIMER_TOLERANCE_MS = 2000;
const STOPPED_OVER_ERROR_MS = 2000;
const SILENCE_IS_A_CAUSE_MS = 60_000;
/** Ended turns stay a few seconds for late lines. A burst of turns must not pile them up. */
const MAX_LINGERING = 16;

type Verdict = Ending['outcome'];

function causeOf(run: Run, turn: Turn, outcome: Verdict, at: number): Reason {
  if (turn.kind === 'startup') return { cause: 'startup' };
  if (turn.fatal) return turn.fatal;
  const faults = [turn, ...awaitedBy(run, turn)].flatMap((waited) => waited.faults.at(-1) ?? []);
  const last = faults.sort((a, b) => a.at - b.at).at(-1);
  if (last && last.at >= turn.lastProgress) return last;
  // The log's line about a failure can overtake the failed attempt's last output. The error on stdout cannot.
  if (turn.lastError && turn.lastError.at >= turn.lastProgress) return turn.lastError;
  if (silenceOf(turn, at) >= SILENCE_IS_A_CAUSE_MS) return { cause: 'silence' };
  return { cause: outcome === 'timeout' ? 'busy' : 'other' };
}

function endingFor(run: Run, turn: Turn, verdict: Verdict, at: number = run.state.mono): Ending {
  noticeStall(run, turn, at);
  const asked = turn.interruptAsked && verdict !== 'completed' && verdict !== 'timeout' && verdict !== 'failed';
  const outcome = turn.fatal ? 'failed' : asked ? 'interrupted' : verdict;
  const { cause, status } = isFailure(outcome) ? causeOf(run, turn, outcome, at) : { cause: null, status: undefined };
  return { at, outcome, cause, status, phase: phaseOf(turn) };
}

function finish(run: Run, turn: Turn, end: Ending, lastChance: boolean): void {
  turn.end = end;
  delete turn.ending;
  if (end.outcome === 'timeout') turn.firstError ??= { at: end.at, source: 'timeout' };
  if (end.outcome === 'crashed') turn.firstError ??= { at: end.at, source: 'exit' };
  if (run.state.startup === turn.serial && !end.presumed) delete run.state.startup;
  decideSteers(run, turn, lastChance);
  run.changed.add(turn);
  if (end.presumed || run.state.ended.push(turn.serial) <= MAX_LINGERING) return;
  const oldest = turnAt(run, run.state.ended.shift());
  if (oldest && isSettled(oldest) && oldest.serial !== run.state.latest) run.turns.delete(oldest.serial);
}

export function endNow(run: Run, turn: Turn, verdict: Verdict): void {
  finish(run, turn, turn.ending ?? endingFor(run, turn, verdict), false);
}

export function turnCompleted(run: Run, turn: Turn, fact: FactOf<'turn_completed'>): void {
  const { result, cause, status } = fact;
  // Codex's last word can still be in the pipe when it exits. Once the client has stopped it, only success counts.
  const overtaken =
    turn.ending?.outcome === 'crashed' || (result === 'completed' && turn.ending?.outcome === 'abandoned');
  if (overtaken) delete turn.ending;
  if (result === 'failed' && !turn.fatal && !turn.ending) errorReported(run, turn, { cause, status, willRetry: false });
  endNow(run, turn, result);
}

/** Each open turn gets its ending now, but keeps listening: an echo can still be in the pipe. */
function beginEnding(run: Run, decide: (turn: Turn) => Ending): void {
  for (const turn of openTurns(run)) {
    if (turn.ending) continue;
    const above = turnAt(run, turn.parent?.serial)?.ending;
    const inherited = above?.outcome === 'timeout' || above?.outcome === 'interrupted';
    turn.ending = inherited ? { ...endingFor(run, turn, above.outcome), inferred: above.inferred } : decide(turn);
    run.changed.add(turn);
  }
}

/** NanoClaw does not look at an error's thread, so it stops a parent over its sub-agent's error. */
function takeSubagentError(run: Run, turn: Turn): Reason | undefined {
  const now = run.state.mono;
  const errors = [...run.turns.values()]
    .filter(({ parent }) => parent?.serial === turn.serial || parent?.rootId === turn.id)
    .flatMap(({ lastError }) => (lastError && now - lastError.at <= STOPPED_OVER_ERROR_MS ? lastError : []));
  const error = errors.sort((a, b) => a.at - b.at).at(-1);
  if (error) turn.firstError ??= { at: error.at, source: 'notification' };
  return error;
}

export function clientStopped(run: Run): void {
  const { state } = run;
  if (state.stopped) return;
  state.stopped = true;
  beginEnding(run, (turn) => {
    const onTheTimer = Math.abs(state.mono - turn.start - turn.timeoutMs) <= TIMER_TOLERANCE_MS;
    // The NanoClaw shim sees the verdict itself, and has no need to guess.
    if (onTheTimer && state.shim !== 'nanoclaw' && !turn.parent && !turn.interruptAsked && !turn.fatal) {
      return { ...endingFor(run, turn, 'timeout'), inferred: true };
    }
    const ending = endingFor(run, turn, 'abandoned');
    const error = ending.outcome === 'abandoned' ? takeSubagentError(run, turn) : undefined;
    return error ? { ...ending, cause: error.cause, status: error.status } : ending;
  });
}

export function clientDecided(run: Run, { verdict, thread }: FactOf<'verdict'>): void {
  const timedOut = openTurns(run).find((turn) => !turn.ending && (thread ? turn.threadId === thread : !turn.parent));
  if (verdict === 'timeout' && timedOut) {
    timedOut.ending = endingFor(run, timedOut, 'timeout');
    run.changed.add(timedOut);
  }
  if (verdict !== 'abort') return;
  for (const turn of openTurns(run)) {
    turn.interruptAsked = true;
    run.changed.add(turn);
  }
}

export function codexExited(run: Run): void {
  run.state.stopped = true;
  beginEnding(run, (turn) => endingFor(run, turn, 'crashed'));
}

/** Ends a turn that is only waiting for late lines, or for the client's reaction to a failed start-up. */
export function settle(run: Run, turn: Turn): void {
  if (turn.ending) finish(run, turn, turn.ending, true);
  else if (!turn.end && turn.kind === 'startup' && turn.fatal)
    finish(run, turn, endingFor(run, turn, 'failed', turn.fatal.at), true);
  else decideSteers(run, turn, true);
}

export function settleAll(run: Run): void {
  for (const turn of run.turns.values()) settle(run, turn);
  if (run.state.stopped) loseQueue(run);
}

export function vanish(run: Run): void {
  settleAll(run);
  run.state.vanished = true;
  for (const turn of openTurns(run)) finish(run, turn, { ...endingFor(run, turn, 'vanished'), presumed: true }, true);
}

export function revive(run: Run): void {
  run.state.vanished = false;
  for (const turn of run.turns.values()) {
    if (!turn.end?.presumed) continue;
    delete turn.end;
    turn.revived = true;
    reopenSteers(turn);
    run.changed.add(turn);
  }
}
