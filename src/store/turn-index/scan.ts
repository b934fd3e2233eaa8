import { DURATION, KIND, OPEN, SLOTS } from './block.js';
import type { Facets } from './facets.js';
import type { BoundedBlock, Mirror } from './mirror.js';

/** Which turns have an id that begins a certain way. */
export interface IdMatch {
  /** Those with a head from `low` to `high` in one of these columns. */
  heads?: { columns: number[]; low: number; high: number };
  /** Those with these keys, as well. */
  keys: number[];
}

export interface Selection {
  accepts(facets: Facets): boolean;
  since?: number;
  until?: number;
  startedWithin?: boolean;
  ids?: IdMatch;
}

/** Goes through the index a block at a time. Each test narrows the list of slots that the one before has left. */
export class Scan {
  /** The matches in the block that was last given to `match`. */
  readonly slots = new Uint8Array(SLOTS + 1);
  private readonly wanted: Uint8Array;
  private readonly marks = new Map<number, Uint8Array>();
  private readonly since: number;
  private readonly until: number;

  constructor(
    private readonly mirror: Mirror,
    private readonly selection: Selection,
  ) {
    this.since = selection.since ?? -Infinity;
    this.until = selection.until ?? Infinity;
    this.wanted = new Uint8Array(mirror.lastKind + 1);
    mirror.kinds.forEach((facets, kind) => (this.wanted[kind] = Number(selection.accepts(facets))));
    for (const key of selection.ids?.keys ?? []) {
      const number = Math.floor(key / SLOTS);
      let marks = this.marks.get(number);
      if (!marks) this.marks.set(number, (marks = new Uint8Array(SLOTS)));
      marks[key % SLOTS] = 1;
    }
  }

  /** The blocks that can hold a match. */
  blocks(): BoundedBlock[] {
    const { ids, startedWithin } = this.selection;
    const { blocks } = this.mirror;
    const all = ids && !ids.heads ? [...this.marks.keys()].flatMap((at) => blocks.get(at) ?? []) : [...blocks.values()];
    return all.filter(
      (block) => block.firstStart < this.until && (startedWithin ? block.lastStart : block.lastEnd) >= this.since,
    );
  }

  /** Fills `slots`, and returns how many there are. */
  match(block: BoundedBlock): number {
    let count = this.ofWantedKinds(block);
    if (block.firstStart < this.since || block.lastStart >= this.until) count = this.inRange(block, count);
    return this.selection.ids ? this.withIds(block, count, this.selection.ids) : count;
  }

  private ofWantedKinds({ words }: BoundedBlock): number {
    const { slots, wanted } = this;
    let count = 0;
    // No branch here: on mixed turns the processor would guess it wrong half of the time.
    for (let slot = 0; slot < SLOTS; slot++) {
      slots[count] = slot;
      count += wanted[words[KIND + slot]!]!;
    }
    return count;
  }

  private inRange({ words, startedAt }: BoundedBlock, among: number): number {
    const { slots, since, until } = this;
    const overlapping = !this.selection.startedWithin;
    let count = 0;
    for (let at = 0; at < among; at++) {
      const slot = slots[at]!;
      const start = startedAt[slot]!;
      const duration = words[DURATION + slot]!;
      if (start >= until) continue;
      if (start >= since || (overlapping && (duration === OPEN || start + duration > since))) slots[count++] = slot;
    }
    return count;
  }

  private withIds({ number, words }: BoundedBlock, among: number, { heads }: IdMatch): number {
    const { slots } = this;
    const { columns, low, high } = heads ?? { columns: [], low: 0, high: 0 };
    const marks = this.marks.get(number);
    let count = 0;
    for (let at = 0; at < among; at++) {
      const slot = slots[at]!;
      let matches = marks !== undefined && marks[slot] === 1;
      for (let column = 0; !matches && column < columns.length; column++) {
        const head = words[columns[column]! + slot]!;
        matches = head >= low && head <= high;
      }
      if (matches) slots[count++] = slot;
    }
    return count;
  }
}
