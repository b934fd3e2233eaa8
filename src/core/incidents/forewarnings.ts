import { DAY_MS } from '../../time-units.js';
import { ALERTS } from './alerts.js';
import type { Book, LimitReading } from './book.js';
import type { Condition } from './conditions.js';
import { groupMemory } from './endings.js';
import type { TurnBrief } from './incident.js';
import { firstInADay, tellOnce } from './one-offs.js';

// Signs of trouble that has not cost an answer yet.

/** Counts a turn that had a hidden retry and no other trouble. One that failed has been told of as a failure. */
export function retriedUnseen(book: Book, turn: TurnBrief): void {
  const { groupId, time } = turn;
  if (turn.drill || book.isOld(time)) return;
  const { hiddenRetriesPerDay } = book.settings;
  const memory = groupMemory(book, groupId);
  memory.retriedAt = [...memory.retriedAt, time]
    .filter((retriedAt) => book.since(retriedAt) < DAY_MS)
    .sort((a, b) => a - b)
    .slice(-hiddenRetriesPerDay);
  if (memory.retriedAt.length >= hiddenRetriesPerDay && firstInADay(book, `hidden_retries/${groupId}`))
    tellOnce(book, { kind: 'hidden_retries', alert: ALERTS.hiddenRetries, groupId, time, turn });
}

/** The limits are the account's, so the newest reading of a window holds for all groups. */
export function limitRead(book: Book, window: string, reading: LimitReading): void {
  const known = book.memories.limits.get(window)?.time ?? 0;
  if (!book.isOld(reading.time) && (reading.time >= known || known > book.now))
    book.memories.limits.set(window, reading);
}

/** The fullest window that has not reset yet. Of two that are equally full, it is the one that resets last. */
export function fullestLimit(book: Book): LimitReading | undefined {
  return [...book.memories.limits.entries()]
    .map(([, reading]) => reading)
    .filter(({ time, resetsAt }) => (resetsAt ?? time + DAY_MS) > book.now)
    .sort((a, b) => b.usedPercent - a.usedPercent || (b.resetsAt ?? 0) - (a.resetsAt ?? 0))[0];
}

/** The limit is the account's, so all groups share one incident. It is no news once the limit has been reached. */
export function headroomLow(book: Book): Condition[] {
  const fullest = fullestLimit(book);
  if (!fullest || fullest.usedPercent < 100 - book.settings.headroomPercent) return [];
  if (book.openOn({ key: 'usage_limit' }) && !book.openOn({ key: 'headroom_low/' })) return [];
  return [{ kind: 'headroom_low', since: fullest.time }];
}
