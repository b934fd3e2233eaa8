import { MAX_FAILURES_IN_A_ROW, type Latest, type Mark, type Standing } from '../../store/standings.js';
import { OLD_AFTER_MS } from './catalogue.js';

// Journals are read in no fixed order. Each change here gives the same standing in whatever order the changes come.

/** More vanished turns than this are not waited for, and the oldest are taken to be dead. */
const MAX_PRESUMED_MARKS = 200;
/** An event's time can be a little ahead of the host's clock without that clock having jumped. */
const TOLERATED_LEAD_MS = 120_000;

export function completed(standing: Standing, time: number): void {
  standing.lastCompleted = Math.max(standing.lastCompleted, time);
  standing.failures = standing.failures.filter((failure) => failure >= standing.lastCompleted);
}

export function mark(standing: Standing, { kind, time }: Mark): void {
  if (kind !== 'failure') standing.incidents[kind] = Math.max(standing.incidents[kind] ?? 0, time);
  else if (time >= standing.lastCompleted)
    standing.failures = [...standing.failures, time].sort((a, b) => a - b).slice(-MAX_FAILURES_IN_A_ROW);
}

/** Notes what is true only if that turn has really vanished. */
export function presume(standing: Standing, turn: string, presumed: Mark): void {
  standing.presumed.push({ ...presumed, turn });
  if (standing.presumed.length > MAX_PRESUMED_MARKS) mark(standing, standing.presumed.shift()!);
}

export function retract(standing: Standing, turn: string): void {
  standing.presumed = standing.presumed.filter((presumed) => presumed.turn !== turn);
}

/** The standing if every turn that seems to have vanished has. */
export function withPresumed(standing: Standing): Standing {
  const assumed = { ...standing, incidents: { ...standing.incidents } };
  for (const presumed of standing.presumed) mark(assumed, presumed);
  return assumed;
}

/** Of two values with the same time, the greater wins, so that not even a tie depends on the order. */
export function later<T>(known: Latest<T> | undefined, heard: Latest<T>): Latest<T> {
  if (known?.time !== heard.time) return known && known.time > heard.time ? known : heard;
  return JSON.stringify(known.value) > JSON.stringify(heard.value) ? known : heard;
}

/**
 * A time in the future was noted before the host's clock jumped back. Left alone, it would outrank every real event
 * and keep its alert firing. Its true time is unknown, so it becomes one that is too old to fire anything.
 */
export function forgetFuture(standing: Standing, now: number): void {
  const mended = (time: number): number => (time > now + TOLERATED_LEAD_MS ? now - OLD_AFTER_MS : time);
  const { incidents, presumed, rateLimits, version, logMissing } = standing;
  standing.lastCompleted = mended(standing.lastCompleted);
  standing.failures = standing.failures.map(mended);
  for (const [kind, time] of Object.entries(incidents)) incidents[kind] = mended(time);
  for (const dated of [...presumed, ...Object.values(rateLimits), version, logMissing])
    if (dated) dated.time = mended(dated.time);
}
