import type { FactOf, Reason } from '../../journal/facts.js';
import { causeOf, takeSubagentError } from './causes.js';
import { leaveUnfinished, openItems } from './open-items.js';
import { fateOf, replied } from './replies.js';
import { clientHadError, errorReported, settleRetries, shareWithWaiting } from './retries.js';
import { changeOpenTurns, emit, hasEvidence, noteRescue, openTurns, touch, turnAt, type Run } from './run.js';
import { currentStall, noticeStall } from './silence.js';
import { decideSteers, loseQueue, reopenSteers } from './steers.js';
import { announceTokens } from './tokens.js';
import { isFailure, isRunning, isSettled, type Ending, type Turn } from './turn.js';
import { awaitedBy } from './wait.js';
import { warnOfEnding } from './warnings.js';

const TIMER_TOLERANCE_MS = 2000;
/** Ended turns stay a few seconds for late lines. A burst of turns must not pile them up. */
const MAX_LINGERING = 16;

type Verdict = Ending['outcome'];

function withCause(
  { at, outcome }: Pick<Ending, 'at' | 'outcome'>,
  { cause, status, upgrade, detail }: Reason,
): Ending {
  return { at, outcome, cause, status, onUpgrade: upgrade, detail };
}

function endingFor(run: Run, turn: Turn, verdict: Verdict, at: number = run.state.mono): Ending {
  noticeStall(run, turn, at);
  const { fatal, interruptAsked } = turn.scratch;
  const asked = interruptAsked && verdict !== 'completed' && verdict !== 'timeout';
  const outcome = fatal ? 'failed' : asked ? 'interrupted' : verdict;
  return isFailure(outcome)
    ? withCause({ at, outcome }, causeOf(run, turn, outcome, at))
    : { at, outcome, cause: null };
}

function stoppingAs({ life }: Turn): Ending | undefined {
  return life.stage === 'stopping' ? life.ending : undefined;
}

function decidePrompt(run: Run, turn: Turn, { outcome, at }: Ending): void {
  // Older versions of Codex tell of a call without an item only when it returns, and this one never did.
  if (hasEvidence(run) && outcome !== 'completed' && turn.wait.phase === 'tool') replied(turn, 'work', turn.wait.since);
  if (turn.prompt.fate !== 'pending') return;
  turn.prompt.fate = fateOf(run, turn, turn.prompt, outcome);
  if (turn.prompt.fate === 'requeued' && !turn.scratch.revived) noteRescue(run, turn, 'requeued', at);
}

function finish(run: Run, turn: Turn, ending: Ending, stage: 'ended' | 'vanished'): void {
  const { at, outcome } = ending;
  const stall = currentStall(turn);
  for (const child of awaitedBy(run, turn))
    for (const fault of child.faults)
      if (fault.settledAt === undefined && !fault.fatal) shareWithWaiting(run, child, fault, turn);
  turn.life = { stage, ending };
  touch(run, turn);
  decidePrompt(run, turn, ending);
  // The client can answer a refused resume with a new thread. So a start-up's error counts only once it has ended.
  if (turn.kind === 'startup' && turn.firstError && !turn.scratch.revived)
    emit(run, turn, { type: 'first_error', source: turn.firstError.source }, turn.firstError.at);
  if (outcome === 'timeout' || outcome === 'crashed')
    clientHadError(run, turn, outcome === 'timeout' ? 'timeout' : 'exit', at);
  settleRetries(run, turn);
  announceTokens(run, turn);
  leaveUnfinished(run, turn, at);
  warnOfEnding(run, turn, ending);
  if (stall) emit(run, turn, { type: 'stall_ended', stall }, at);
  emit(run, turn, { type: 'turn_ended', ending, again: turn.scratch.revived === true }, at);
}

function end(run: Run, turn: Turn, ending: Ending, lastChance: boolean): void {
  const { state } = run;
  finish(run, turn, ending, 'ended');
  decideSteers(run, turn, lastChance);
  if (state.ended.push(turn.serial) <= MAX_LINGERING) return;
  const oldest = turnAt(run, state.ended.shift());
  if (oldest && isSettled(oldest) && oldest.serial !== state.latest) run.turns.delete(oldest.serial);
}

export function endNow(run: Run, turn: Turn, verdict: Verdict): void {
  end(run, turn, stoppingAs(turn) ?? endingFor(run, turn, verdict), false);
}

export function turnCompleted(run: Run, turn: Turn, fact: FactOf<'turn_completed'>): void {
  const { result, detail } = fact;
  const expected = stoppingAs(turn)?.outcome;
  // `turn/completed` can be read after Codex's exit, and then it was no crash. It can also be read after the client
  // has stopped Codex, and then it overrules that ending only if the turn succeeded.
  if (expected === 'crashed' || (expected === 'abandoned' && result === 'completed')) turn.life = { stage: 'running' };
  if (result === 'failed' && !turn.scratch.fatal && isRunning(turn))
    errorReported(run, turn, { ...fact, willRetry: false });
  const ending = stoppingAs(turn) ?? endingFor(run, turn, result);
  ending.detail ??= detail;
  end(run, turn, ending, false);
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
    stop(run, turn, inherited ? { inferred: above.inferred, ...endingFor(run, turn, above.outcome) } : decide(turn));
  }
}

export function clientStopped(run: Run): void {
  const { state } = run;
  if (state.stopped) return;
  state.stopped = true;
  stopAll(run, (turn) => {
    const onTheTimer = Math.abs(state.mono - (turn.deadline ?? Infinity)) <= TIMER_TOLERANCE_MS;
    // The NanoClaw shim sees the verdict itself, and has no need to guess.
    if (onTheTimer && state.shim !== 'nanoclaw' && !turn.scratch.interruptAsked && !turn.scratch.fatal) {
      return { inferred: true, ...endingFor(run, turn, 'timeout') };
    }
    const ending = endingFor(run, turn, 'abandoned');
    const error = ending.outcome === 'abandoned' ? takeSubagentError(run, turn) : undefined;
    return error ? withCause(ending, error) : ending;
  });
}

export function clientDecided(run: Run, { verdict, thread }: FactOf<'verdict'>): void {
  const timedOut = openTurns(run).find((turn) => isRunning(turn) && (thread ? turn.threadId === thread : !turn.parent));
  if (verdict === 'timeout' && timedOut) stop(run, timedOut, endingFor(run, timedOut, 'timeout'));
  if (verdict === 'abort') changeOpenTurns(run, (turn) => (turn.scratch.interruptAsked = true));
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
    const ending = { superseded, ...endingFor(run, turn, 'vanished') };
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
