// What more than one part of the pages reads off a turn's record.
import { lastingStall } from '../../core/explain/failure.js';
import { retriesOf } from '../../core/explain/particulars.js';
import type { TurnRecord } from '../../core/turns/record.js';
import type { Turn } from '../../core/turns/turn.js';

/** The silence that makes this turn a stall, given the service's threshold. */
export function stallSecondsOf({ stallAfterMs = Infinity }: Turn, silentAfterSeconds: number): number {
  return Math.min(stallAfterMs / 1000, silentAfterSeconds);
}

export function isStalled(record: TurnRecord): boolean {
  return record.outcome === 'open' && lastingStall(record) !== undefined;
}

export function hiddenRetries(record: TurnRecord): number {
  return retriesOf(record).filter((retry) => retry.hidden).length;
}

/** Hidden retries could not be seen, so that none must not read as healthy. */
export function lacksLog({ logAvailable, threadId }: TurnRecord): boolean {
  return !logAvailable && threadId !== null;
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
  return retriesOf(record).some(({ hidden, atSeconds }) => hidden && atSeconds < to) ? { from, to } : undefined;
}
