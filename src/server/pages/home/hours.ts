import type { Lookup } from '../../../store/lookup.js';
import type { Outcome } from '../../../core/turns/turn.js';
import { HOUR_MS } from '../../../time-units.js';

const HOURS = 24;

export interface Hour {
  start: number;
  counts: Partial<Record<Outcome, number>>;
}

/** This hour and the 23 before it. */
export function hoursUntil(lookup: Lookup, now: number, group?: string): Hour[] {
  const since = (Math.floor(now / HOUR_MS) - HOURS + 1) * HOUR_MS;
  const hours = Array.from({ length: HOURS }, (_, index): Hour => ({ start: since + index * HOUR_MS, counts: {} }));
  for (const { stretch, outcome, count } of lookup.countOutcomes(since, HOUR_MS, group)) {
    // A container's clock can be ahead of ours.
    const { counts } = hours[Math.min(stretch, HOURS - 1)]!;
    counts[outcome] = (counts[outcome] ?? 0) + count;
  }
  return hours;
}
