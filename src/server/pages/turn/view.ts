import type { FoundTurn, Lookup } from '../../../store/lookup.js';
import { traceOf } from '../../../tracing/trace.js';
import { waterfallOf, type Waterfall } from '../../../tracing/waterfall.js';
import type { TurnRecord } from '../../../turns/record.js';
import { isSettled } from '../../../turns/turn.js';
import { isStalled } from '../marks.js';

export interface TurnView {
  record: TurnRecord;
  waterfall: Waterfall;
  before?: TurnRecord;
  after?: TurnRecord;
  /** The page can still change. */
  live: boolean;
}

export function turnView(lookup: Lookup, found: FoundTurn): TurnView {
  const family = lookup.withSubagents(found);
  return {
    record: found.record,
    waterfall: waterfallOf(traceOf(family)),
    before: lookup.neighbour(found, 'before')?.record,
    after: lookup.neighbour(found, 'after')?.record,
    // A turn that vanished is corrected if its journal speaks again.
    live: family.some(({ turn }) => !isSettled(turn) || turn.end?.presumed),
  };
}

/**
 * From the first fault until the client's first error, in seconds from the turn's start. A client that has had no
 * error is still blind, unless the turn got over the fault.
 */
export function blindStretch(record: TurnRecord): { from: number; to: number } | undefined {
  const from = record.timeToFirstFaultSeconds;
  const to = record.timeToFirstErrorSeconds ?? (record.failure || isStalled(record) ? record.durationSeconds : null);
  if (from === null || to === null) return undefined;
  // The log has a reported failure a moment before the client does, which is not blindness.
  return record.retries.some(({ hidden, atSeconds }) => hidden && atSeconds < to) ? { from, to } : undefined;
}
