import type { FactOf, Reason } from '../../journal/facts.js';
import { leaveUnfinished } from './items.js';
import { fateOf } from './replies.js';
import { clientHadError, errorReported, settleRetries } from './retries.js';
import { emit, openTurns, touch, turnAt, type Run } from './run.js';
import { currentStall, noticeStall, silenceOf } from './silence.js';
import { decideSteers, loseQueue, reopenSteers } from './steers.js';
import { isFailure, isRunning, isSettled, type Ending, type Turn } from './turn.js';
import { awaitedBy, openItems } from './wait.js';

const TIMER_TOLERANCE_MS = 2000;
const STOPPED_OVER_ERROR_MS = 2000;
const SILENCE_IS_A_CAUSE_MS = 60_000;
/** Ended turns stay a few seconds for late lines. A burst of turns must not pile them up. */
const MAX_LINGERING = 16;

type Verdict = Ending['outcome'];

function causeOf(run: Run, turn: Turn, outcome: Verdict, at: number): Reason {
  if (turn.kind === 'startup') return { cause: 'startup' };
  const { fatal, lastError } = turn.scratch;
  if (fatal) return fatal;
  const faults = [turn, ...awaitedBy(run, turn)].flatMap((waited) => waited.faults.at(-1) ?? []);
  const last = faults.sort((a, b) => a.at - b.at).at(-1);
  if (last && last.at >= turn.lastProgress) return last;
  // The log's line about a failure can overtake the failed attempt's last output. The error on stdout cannot.
  if (lastError && lastError.at >= turn.lastProgress) return lastError;
  if (silenceOf(turn, at) >= SILENCE_IS_A_CAUSE_MS) return { cause: 'silence' };
  return { cause: outcome === 'timeout' ? 'busy' : 'other' };
}

function endingFor(run: Run, turn: Turn, verdict: Verdict, at: number = run.state.mono): Ending {
  noticeStall(run, turn, at);
  const { fatal, interruptAsked } = turn.scratch;
  const asked = interruptAsked && verdict !== 'completed' && verdict !== 'timeout' && verdict !== 'failed';
  const outcome = fatal ? 'failed' : asked ? 'interrupted' : verdict;
  const { cause, status } = isFailure(outcome) ? causeOf(run, turn, outcome, at) : { cause: null, status: undefined };
  return { at, outcome, cause, status };
}

function stoppingAs({ life }: Turn): Ending | undefined {
  return life.stage === 'stopping' ? life.ending : undefined;
}

function finish(run: Run, turn: Turn, ending: Ending, stage: 'ended' | 'vanished'): void {
  const { at, outcome } = ending;
  const stall = currentStall(turn);
  turn.life = { stage, ending };
  touch(run, turn);
  if (turn.prompt.fate === 'pending') turn.prompt.fate = fateOf(turn, turn.prompt, outcome);
  // A start-up that has failed can still be saved by the client's next step, so its error is given only now.
  if (turn.kind === 'startup' && turn.firstError && !turn.scratch.revived)
    emit(run, turn, { type: 'first_error', source: turn.firstError.source }, turn.firstError.at);
  if (outcome === 'timeout' || outcome === 'crashed')
    clientHadError(run, turn, outcome === 'timeout' ? 'timeout' : 'exit', at);
  settleRetries(run, turn);
  leaveUnfinished(run, turn, at);
  if (stall) emit(run, turn, { type: 'stall_ended', stall }, at);
  emit(run, turn, { type: 'turn_ended', ending, again: turn.scratch.revived === true }, at);
}

function end(run: Run, turn: Turn, ending: Ending, lastChance: boolean): void {
  const { state } = run;
  finish(run, turn, ending, 'ended');
  if (state.startup === turn.serial) delete state.startup;
  decideSteers(run, turn, lastChance);
  if (state.ended.push(turn.serial) <= MAX_LINGERING) return;
  const oldest = turnAt(run, state.ended.shift());
  if (oldest && isSettled(oldest) && oldest.serial !== state.latest) run.turns.delete(oldest.serial);
}

export function endNow(run: Run, turn: Turn, verdict: Verdict): void {
  end(run, turn, stoppingAs(turn) ?? endingFor(run, turn, verdict), false);
}

export function turnCompleted(run: Run, turn: Turn, fact: FactOf<'turn_completed'>): void {
  const { result, cause, status } = fact;
  const expected = stoppingAs(turn)?.outcome;
  // Codex's last word can still be in the pipe when it exits. Once the client has stopped it, only success counts.
  if (expected === 'crashed' || (expected === 'abandoned' && result === 'completed')) turn.life = { stage: 'running' };
  if (result === 'failed' && !turn.scratch.fatal && isRunning(turn))
    errorReported(run, turn, { cause, status, willRetry: false });
  endNow(run, turn, result);
}

/** The turn gets its ending now, but keeps listening: an echo can still be in the pipe. */
function stop(run: Run, turn: Turn, ending: Ending): void {
  turn.life = { stage: 'stopping', ending };
  touch(run, turn);
}

function stopAll(run: Run, decide: (turn: Turn) => Ending): void {
  for (const turn of openTurns(run).filter(isRunning)) {
    const parent = turnAt(run, turn.parent?.serial);
    const above = parent && stoppingAs(parent);
    const inherited = above?.outcome === 'timeout' || above?.outcome === 'interrupted';
    stop(run, turn, inherited ? { ...endingFor(run, turn, above.outcome), inferred: above.inferred } : decide(turn));
  }
}

/** NanoClaw does not look at an error's thread, so it stops a parent over its sub-agent's error. */
function takeSubagentError(run: Run, turn: Turn): Reason | undefined {
  const now = run.state.mono;
  const errors = [...run.turns.values()]
    .filter(({ parent }) => parent?.serial === turn.serial || parent?.rootId === turn.id)
    .flatMap(({ scratch: { lastError } }) =>
      lastError && now - lastError.at <= STOPPED_OVER_ERROR_MS ? lastError : [],
    );
  const error = errors.sort((a, b) => a.at - b.at).at(-1);
  if (error) clientHadError(run, turn, 'notification', error.at);
  return error;
}

export function clientStopped(run: Run): void {
  const { state } = run;
  if (state.stopped) return;
  state.stopped = true;
  stopAll(run, (turn) => {
    const onTheTimer = Math.abs(state.mono - (turn.deadline ?? Infinity)) <= TIMER_TOLERANCE_MS;
    // The NanoClaw shim sees the verdict itself, and has no need to guess.
    if (onTheTimer && state.shim !== 'nanoclaw' && !turn.scratch.interruptAsked && !turn.scratch.fatal) {
      return { ...endingFor(run, turn, 'timeout'), inferred: true };
    }
    const ending = endingFor(run, turn, 'abandoned');
    const error = ending.outcome === 'abandoned' ? takeSubagentError(run, turn) : undefined;
    return error ? { ...ending, cause: error.cause, status: error.status } : ending;
  });
}

export function clientDecided(run: Run, { verdict, thread }: FactOf<'verdict'>): void {
  const timedOut = openTurns(run).find((turn) => isRunning(turn) && (thread ? turn.threadId === thread : !turn.parent));
  if (verdict === 'timeout' && timedOut) stop(run, timedOut, endingFor(run, timedOut, 'timeout'));
  if (verdict !== 'abort') return;
  for (const turn of openTurns(run)) {
    turn.scratch.interruptAsked = true;
    touch(run, turn);
  }
}

export function codexExited(run: Run): void {
  run.state.stopped = true;
  stopAll(run, (turn) => endingFor(run, turn, 'crashed'));
}

/** Ends a turn that is only waiting for late lines, or for the client's reaction to a failed start-up. */
export function settle(run: Run, turn: Turn): void {
  const [ending, { fatal }] = [stoppingAs(turn), turn.scratch];
  if (ending) end(run, turn, ending, true);
  else if (fatal && turn.kind === 'startup' && isRunning(turn))
    end(run, turn, endingFor(run, turn, 'failed', fatal.at), true);
  else decideSteers(run, turn, true);
}

export function settleAll(run: Run): void {
  for (const turn of run.turns.values()) settle(run, turn);
  if (run.state.stopped) loseQueue(run);
}

export function vanish(run: Run, superseded: boolean): void {
  settleAll(run);
  run.state.vanished = true;
  for (const turn of openTurns(run)) {
    const ending = { ...endingFor(run, turn, 'vanished'), superseded };
    finish(run, turn, ending, 'vanished');
    decideSteers(run, turn, true);
    emit(run, turn, { type: 'turn_settled', ending }, ending.at);
  }
}

export function revive(run: Run): void {
  run.state.vanished = false;
  for (const turn of run.turns.values()) {
    if (turn.life.stage !== 'vanished') continue;
    emit(run, turn, { type: 'ending_retracted', ending: turn.life.ending });
    turn.life = { stage: 'running' };
    turn.scratch.revived = true;
    if (turn.prompt.fate !== 'none') turn.prompt.fate = 'pending';
    for (const item of openItems(turn)) item.reopened = true;
    reopenSteers(turn);
    touch(run, turn);
  }
}
