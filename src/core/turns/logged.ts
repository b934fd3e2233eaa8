import type { FactOf } from '../../journal/facts.js';
import { callLogged } from './items.js';
import { requestAcknowledged, requestLeft, requestSent, requestWithdrawn, responseEnded } from './requests.js';
import { requestFailed, retryLogged, settleRetries } from './retries.js';
import { hasEvidence, latestTurnOn, LOG_LAG_MS, threadOf, touch, turnAt, type Run } from './run.js';
import { noticeStall } from './silence.js';
import { announceTokens } from './tokens.js';
import { answersTo, endOf, isOpen, type Turn } from './turn.js';

// The facts from Codex's log. It can trail stdout, so its lines also reach a turn that has just ended.

type LoggedFact = FactOf<
  | 'warmup'
  | 'request_left'
  | 'request_withdrawn'
  | 'request'
  | 'acknowledged'
  | 'response'
  | 'request_failed'
  | 'retry_logged'
  | 'tool_called'
  | 'tool_returned'
>;

/** Once the model has long been answering, the warm-up is over, whatever the log has failed to say. */
function isPastWarmup({ firstOutput, lastProgress, scratch: { reconnect } }: Turn, now: number): boolean {
  // A reconnect can start a new process, which warms up again.
  if (reconnect) return lastProgress > reconnect.at;
  return now - (firstOutput ?? now) > LOG_LAG_MS;
}

/**
 * All that the log said before the warm-up ended was about the warm-up. That holds on every version, while the
 * line that opens it does not: from 0.169 Codex connects first, and leaves that line out if connecting fails.
 */
function warmupEnded(turn: Turn, now: number): void {
  const { reconnect } = turn.scratch;
  if (reconnect) {
    turn.attempts = turn.attempts.filter(({ start }) => start < reconnect.at);
    return;
  }
  turn.startup = { start: turn.startup?.start ?? turn.start, end: now };
  turn.attempts = [];
  turn.faults = turn.faults.filter((fault) => fault.reported || fault.warned || fault.settledAt !== undefined);
  for (const fault of turn.faults) fault.logged = false;
}

/** Whether stdout has told of a response or a failure that the log has yet to. */
function isOwedLines({ faults, scratch: { started, tokenSums } }: Turn): boolean {
  const unloggedFault = faults.length > 0 && !faults.at(-1)!.logged;
  const unloggedResponse = tokenSums !== undefined && tokenSums.stdout.output > tokenSums.log.output;
  return started === true && (unloggedFault || unloggedResponse);
}

/** The turn that a log line is about. If the log has yet to catch up with a turn that has just ended, it is that one. */
function turnLoggedOn(run: Run, thread: string): Turn | undefined {
  const previous = turnAt(run, run.threads.get(thread)?.previous);
  const justEnded = previous && run.state.mono - (endOf(previous)?.at ?? -Infinity) <= LOG_LAG_MS;
  return justEnded && hasEvidence(run) && isOwedLines(previous) ? previous : latestTurnOn(run, thread);
}

function route(run: Run, turn: Turn, fact: LoggedFact): void {
  switch (fact.type) {
    case 'warmup':
      if (fact.done && !isPastWarmup(turn, run.state.mono)) warmupEnded(turn, run.state.mono);
      return;
    case 'request_left':
      return requestLeft(run, turn, fact);
    case 'request_withdrawn':
      return requestWithdrawn(turn);
    case 'request':
      return requestSent(run, turn, fact);
    case 'acknowledged':
      return requestAcknowledged(run, turn, fact);
    case 'response':
      return responseEnded(run, turn, fact);
    case 'request_failed':
      return requestFailed(run, turn, fact);
    case 'retry_logged':
      if (fact.turn === undefined || answersTo(turn, fact.turn)) retryLogged(run, turn, fact);
      return;
    case 'tool_called':
    case 'tool_returned':
      return callLogged(run, turn, fact);
  }
}

export function applyLogged(run: Run, fact: LoggedFact): void {
  const now = run.state.mono;
  if (fact.type === 'warmup') threadOf(run, fact.thread).warming = !fact.done;
  const turn = fact.type === 'retry_logged' ? turnAt(run, run.state.lastFailed) : turnLoggedOn(run, fact.thread);
  if (!turn || now - (endOf(turn)?.at ?? now) > LOG_LAG_MS) return;
  if (threadOf(run, turn.threadId!).warming && !isPastWarmup(turn, now)) return;
  noticeStall(run, turn, now);
  touch(run, turn);
  route(run, turn, fact);
  if (isOpen(turn)) return;
  settleRetries(run, turn);
  announceTokens(run, turn);
}
