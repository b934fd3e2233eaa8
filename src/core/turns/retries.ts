import type { FactOf, Reason } from '../../journal/facts.js';
import type { Cause } from '../../journal/format.js';
import { addEntry } from './limits.js';
import { emit, hasEvidence, touch, type Run } from './run.js';
import { endSafetyCheck } from './holds.js';
import { confirmStall } from './silence.js';
import { endOf, isOpen, type ErrorSource, type Fault, type Turn } from './turn.js';
import { withWaitingAncestors } from './wait.js';

// One failure is reported up to four times: twice in the log, and as an error or a warning on stdout. Each stream
// keeps its own order, but either can be up to 200 ms ahead. Whichever report comes first makes the fault, and the
// others join it.

const REPORTS_WITHIN_MS = 1000;
const VAGUE = new Set<Cause>(['other', 'disconnected']);

/**
 * Whether a report can still join this fault. One that was settled only because its turn ended has its `settledAt`
 * after that end, and still takes reports: a late one would otherwise count as a second fault.
 */
function takesReports(turn: Turn, { settledAt }: Fault): boolean {
  return settledAt === undefined || settledAt > (endOf(turn)?.at ?? Infinity);
}

function recentFaults(turn: Turn): Fault[] {
  return turn.faults.slice(-8).filter((fault) => takesReports(turn, fault));
}

export function lastLoggedFault(turn: Turn): Fault | undefined {
  const index = turn.attempts.at(-1)?.fault;
  return index === undefined ? undefined : turn.faults[index];
}

function reasonOf({ cause, status, upgrade, detail }: Reason): Reason {
  return { cause, status, upgrade, detail };
}

function join(run: Run, turn: Turn, existing: Fault | undefined, reason: Reason): Fault | undefined {
  const { cause } = reason;
  const fault = existing ?? addEntry(run, turn, turn.faults, { at: run.state.mono, ...reasonOf(reason) });
  if (fault && isOpen(turn) && fault.settledAt === undefined) {
    if (VAGUE.has(fault.cause) && cause !== 'other') fault.cause = cause;
    fault.status ??= reason.status;
    fault.upgrade ??= reason.upgrade;
    fault.detail ??= reason.detail;
    // The HTTP client's inner repeats can go on for seconds. The attempt failed when the last of them did.
    if (run.state.mono - fault.at > REPORTS_WITHIN_MS) fault.at = run.state.mono;
  }
  if (cause === 'idle_timeout') confirmStall(run, turn);
  turn.scratch.backToModel = true;
  endSafetyCheck(run, turn);
  return fault;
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
    const next = { at: run.state.mono, ...reasonOf(fault), number: fault.number, retried: true, reported: true };
    addEntry(run, turn, turn.faults, next);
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
  if (fault) {
    Object.assign(fault, { reported: true, retried: willRetry, fatal: !willRetry, number: number ?? fault.number });
    // Only stdout has Codex's variant, which outranks the status that the log goes by.
    if (!VAGUE.has(fact.cause) && !fault.upgrade && fault.settledAt === undefined) fault.cause = fact.cause;
    if (!willRetry) shareWithWaiting(run, turn, fault);
  }

  const at = run.state.mono;
  turn.scratch.lastError = { at, ...reasonOf(fault ?? fact) };
  if (!willRetry) turn.scratch.fatal ??= turn.scratch.lastError;
  const withheld = willRetry && turn.rescue?.rules.includes('retry_waited');
  if (!withheld) clientHadError(run, turn, 'notification', at);
}

export function clientHadError(run: Run, turn: Turn, source: ErrorSource, at: number): void {
  if (turn.firstError) return;
  turn.firstError = { at, source };
  emit(run, turn, { type: 'first_error', source }, at);
}

/** A turn that waits for a sub-agent is held up by that sub-agent's faults. */
export function shareWithWaiting(run: Run, turn: Turn, fault: Fault, only?: Turn): void {
  if (!turn.parent || !hasEvidence(run)) return;
  for (const waiting of withWaitingAncestors(run, turn).slice(1)) {
    if (waiting !== (only ?? waiting)) continue;
    addEntry(run, waiting, (waiting.subagentFaults ??= []), { ...fault });
    touch(run, waiting);
  }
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
    shareWithWaiting(run, turn, fault);
  }
}
