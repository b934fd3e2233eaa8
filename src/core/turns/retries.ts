import type { FactOf, Reason } from '../../journal/facts.js';
import type { Cause } from '../../journal/format.js';
import { addEntry, emit, touch, type Run } from './run.js';
import { confirmStall } from './silence.js';
import { endOf, isOpen, type ErrorSource, type Fault, type Turn } from './turn.js';

// One failure is reported up to four times: twice in the log, and as an error or a warning on stdout. Each stream
// keeps its own order, but either can be up to 200 ms ahead. Whichever report comes first makes the fault, and the
// others join it.

const REPORTS_WITHIN_MS = 1000;
const VAGUE = new Set<Cause>(['other', 'disconnected']);

/** A turn's end settles its retries early. Their late reports must still find them, or they would count again. */
function takesReports(turn: Turn, { settledAt }: Fault): boolean {
  return settledAt === undefined || settledAt > (endOf(turn)?.at ?? Infinity);
}

function recentFaults(turn: Turn): Fault[] {
  return turn.faults.slice(-8).filter((fault) => takesReports(turn, fault));
}

function lastLoggedFault(turn: Turn): Fault | undefined {
  const index = turn.attempts.at(-1)?.fault;
  return index === undefined ? undefined : turn.faults[index];
}

function join(run: Run, turn: Turn, existing: Fault | undefined, { cause, status }: Reason): Fault | undefined {
  const fault = existing ?? addEntry(run, turn, turn.faults, { at: run.state.mono, cause, status });
  if (fault && isOpen(turn) && fault.settledAt === undefined) {
    if (VAGUE.has(fault.cause) && cause !== 'other') fault.cause = cause;
    fault.status ??= status;
    // The HTTP client's inner repeats can go on for seconds. The attempt failed when the last of them did.
    if (run.state.mono - fault.at > REPORTS_WITHIN_MS) fault.at = run.state.mono;
  }
  if (cause === 'idle_timeout') confirmStall(run, turn);
  turn.scratch.backToModel = true;
  return fault;
}

export function requestSent(run: Run, turn: Turn, fact: FactOf<'request'>): void {
  const previous = turn.attempts.at(-1);
  const fault = lastLoggedFault(turn);
  turn.scratch.backToModel = true;
  if (fact.inner && previous) {
    delete previous.end;
    if (fault && fault === turn.faults.at(-1) && !fault.retried && !fault.fatal) {
      turn.faults.pop();
      delete previous.fault;
    }
    return;
  }
  if (fault && !fault.fatal) fault.retried = true;
  const start = Math.min(run.state.mono, Math.max(fact.sent, previous?.end ?? previous?.start ?? turn.start));
  if (previous) previous.end ??= start;
  addEntry(run, turn, turn.attempts, { start, transport: fact.transport });
}

export function responseEnded(run: Run, turn: Turn, { tokens }: FactOf<'response'>): void {
  const attempt = turn.attempts.at(-1);
  if (!attempt || attempt.end !== undefined) return;
  attempt.end = run.state.mono;
  attempt.tokens = { input: tokens.input, output: tokens.output, cached: tokens.cached, reasoning: tokens.reasoning };
  turn.scratch.backToModel = false;
}

export function requestFailed(run: Run, turn: Turn, fact: FactOf<'request_failed'>): void {
  const now = run.state.mono;
  const last = turn.attempts.at(-1);
  const known = lastLoggedFault(turn);
  const sameAttempt = last && (last.end === undefined || (known && !known.retried && !known.fatal));
  const attempt = sameAttempt ? last : addEntry(run, turn, turn.attempts, { start: now });
  const earlier = (sameAttempt ? known : undefined) ?? recentFaults(turn).find((fault) => !fault.logged);
  const fault = attempt && join(run, turn, earlier, fact);
  if (!attempt || !fault) return;
  fault.logged = true;
  attempt.end = now;
  attempt.fault = turn.faults.lastIndexOf(fault);
  run.state.lastFailed = turn.serial;
}

export function retryLogged(run: Run, turn: Turn, { number, fallback }: FactOf<'retry_logged'>): void {
  const fault = lastLoggedFault(turn);
  if (!fault || fault.fatal || !takesReports(turn, fault)) return;
  if (fault.reported && isOpen(turn) && number !== undefined && number < (fault.number ?? 0)) {
    // stdout ran ahead, and its error is about the next failure.
    const { cause, status } = fault;
    addEntry(run, turn, turn.faults, {
      at: run.state.mono,
      cause,
      status,
      number: fault.number,
      retried: true,
      reported: true,
    });
    fault.reported = false;
  }
  fault.retried = true;
  fault.number = number;
  fault.fallback ||= fallback;
}

export function fallbackWarned(run: Run, turn: Turn, fact: FactOf<'fallback_warning'>): void {
  const candidates = recentFaults(turn).filter((fault) => fault.logged && !fault.warned && !fault.reported);
  const earlier = candidates.find((fault) => fault.fallback) ?? candidates.findLast((fault) => !fault.retried);
  const fault = join(run, turn, earlier, fact);
  if (fault) Object.assign(fault, { retried: true, fallback: true, warned: true });
}

export function errorReported(run: Run, turn: Turn, fact: Reason & { willRetry: boolean; number?: number }): void {
  const { willRetry, number } = fact;
  const candidates = recentFaults(turn).filter((fault) => fault.logged && !fault.reported && !fault.fallback);
  // After a fatal error 0.138 goes on with a pending steer, and the log of that request can overtake the error.
  const steerIsNext = turn.steers.some((steer) => steer.accepted && !steer.echoed);
  const earlier = willRetry
    ? (candidates.findLast((fault) => fault.number === number) ?? candidates.findLast((fault) => !fault.number))
    : candidates.findLast((fault) => !fault.retried || (steerIsNext && !fault.number));
  const fault = join(run, turn, earlier, fact);
  if (fault)
    Object.assign(fault, { reported: true, retried: willRetry, fatal: !willRetry, number: number ?? fault.number });

  const at = run.state.mono;
  const { cause, status } = VAGUE.has(fact.cause) && fault ? fault : fact;
  turn.scratch.lastError = { at, cause, status };
  if (!willRetry) turn.scratch.fatal ??= turn.scratch.lastError;
  clientHadError(run, turn, 'notification', at);
}

export function clientHadError(run: Run, turn: Turn, source: ErrorSource, at: number): void {
  if (turn.firstError) return;
  turn.firstError = { at, source };
  emit(run, turn, { type: 'first_error', source }, at);
}

/**
 * All that the log said before the warm-up ended was about the warm-up. That holds on every version, while the
 * line that opens it does not: from 0.169 Codex connects first, and leaves that line out if connecting fails.
 */
export function warmupEnded(turn: Turn, now: number): void {
  turn.startup = { start: turn.startup?.start ?? turn.start, end: now };
  turn.attempts = [];
  turn.faults = turn.faults.filter((fault) => fault.reported || fault.warned || fault.settledAt !== undefined);
  for (const fault of turn.faults) fault.logged = false;
}

/** Gives the event for each retry whose reports are all in, or whose turn has ended. */
export function settleRetries(run: Run, turn: Turn): void {
  const now = run.state.mono;
  const end = endOf(turn);
  for (const fault of end ? turn.faults : recentFaults(turn)) {
    if (!fault.retried || fault.settledAt !== undefined || (!end && now - fault.at <= REPORTS_WITHIN_MS)) continue;
    fault.settledAt = end ? Math.max(now, end.at + 1) : now;
    touch(run, turn);
    emit(run, turn, { type: 'retried', fault }, fault.at);
  }
}
