import { DURATION, OPEN, SLOTS } from './block.js';
import type { BoundedBlock } from './bounded-block.js';
import type { Mirror } from './mirror.js';
import { Scan, type Selection } from './scan.js';

export interface Order {
  by: 'newest' | 'duration';
  /** The wall time, up to which an open turn has lasted. */
  now: number;
  /** The key of the turn after which to begin. */
  after?: number;
  limit: number;
}

/** A turn's place in an order: the greatest value first, then the latest start, then the greatest key. */
interface Place {
  value: number;
  start: number;
  key: number;
}

const FIRST: Place = { value: Infinity, start: Infinity, key: Infinity };
const LAST: Place = { value: -Infinity, start: -Infinity, key: -Infinity };

function compare(value: number, start: number, key: number, other: Place): number {
  if (value !== other.value) return value > other.value ? -1 : 1;
  if (start !== other.start) return start > other.start ? -1 : 1;
  return other.key - key;
}

function valueOf({ words, startedAt }: BoundedBlock, slot: number, { by, now }: Order): number {
  if (by === 'newest') return startedAt[slot]!;
  const duration = words[DURATION + slot]!;
  return duration === OPEN ? Math.max(0, now - startedAt[slot]!) : duration;
}

function placeOf(mirror: Mirror, key: number, order: Order): Place {
  const block = mirror.blocks.get(Math.floor(key / SLOTS));
  return block ? { value: valueOf(block, key % SLOTS, order), start: block.startedAt[key % SLOTS]!, key } : LAST;
}

/** The keys of the first turns in that order, and how many match in all, those before `order.after` included. */
export function rank(mirror: Mirror, selection: Selection, order: Order): { keys: number[]; total: number } {
  const scan = new Scan(mirror, selection);
  const after = order.after === undefined ? FIRST : placeOf(mirror, order.after, order);
  const bestIn = (block: BoundedBlock): number => (order.by === 'newest' ? block.lastStart : block.longest);
  // With the most promising blocks first, the page soon fills, and the others need only be counted.
  const blocks = scan.blocks().sort((a, b) => bestIn(b) - bestIn(a) || b.lastStart - a.lastStart);
  let best: Place[] = [];
  let toBeat = LAST;
  let total = 0;
  const trim = (): void => {
    best = best.sort((a, b) => compare(a.value, a.start, a.key, b)).slice(0, order.limit);
    toBeat = best[order.limit - 1] ?? LAST;
  };
  for (const block of blocks) {
    const isOnEarlierPages = order.by === 'newest' && block.firstStart > after.start;
    if (isOnEarlierPages || compare(bestIn(block), block.lastStart, Infinity, toBeat) > 0) {
      total += scan.count(block);
      continue;
    }
    const count = scan.match(block);
    total += count;
    for (let at = 0; at < count; at++) {
      const slot = scan.slots[at]!;
      const value = valueOf(block, slot, order);
      if (value < toBeat.value || value > after.value) continue;
      const start = block.startedAt[slot]!;
      const key = block.number * SLOTS + slot;
      if (compare(value, start, key, toBeat) < 0 && compare(value, start, key, after) > 0)
        best.push({ value, start, key });
    }
    if (best.length >= 2 * order.limit) trim();
  }
  trim();
  return { keys: best.map(({ key }) => key), total };
}
