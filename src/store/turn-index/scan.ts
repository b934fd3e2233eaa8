import { DURATION, KIND, OPEN, SLOTS } from './block.js';
import type { BoundedBlock } from './bounded-block.js';
import type { Facets } from './facets.js';
import type { Mirror } from './mirror.js';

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
  /** 1 for each kind that is accepted, by its key. */
  private readonly wanted: Uint8Array;
  private wantedKinds = 0;
  /** The slots of `ids.keys`, by block. */
  private readonly named = new Map<number, number[]>();
  private readonly since: number;
  private readonly until: number;

  constructor(
    private readonly mirror: Mirror,
    private readonly selection: Selection,
  ) {
    this.since = selection.since ?? -Infinity;
    this.until = selection.until ?? Infinity;
    this.wanted = new Uint8Array(mirror.lastKind + 1);
    mirror.kinds.forEach((facets, kind) => (this.wantedKinds += this.wanted[kind] = Number(selection.accepts(facets))));
    for (const key of selection.ids?.keys ?? []) {
      const number = Math.floor(key / SLOTS);
      if (!this.named.get(number)?.push(key % SLOTS)) this.named.set(number, [key % SLOTS]);
    }
  }

  /** The blocks that can hold a match. */
  blocks(): BoundedBlock[] {
    if (this.wantedKinds === 0) return [];
    const { ids, startedWithin } = this.selection;
    const { low = Infinity, high = -Infinity } = ids?.heads ?? {};
    return [...this.mirror.blocks.values()].filter(
      (block) =>
        block.firstStart < this.until &&
        block.lastStart + (startedWithin ? 0 : block.longest) >= this.since &&
        (!ids || (block.lowestHead <= high && block.highestHead >= low) || this.named.has(block.number)),
    );
  }

  /** Fills `slots`, and returns how many there are. */
  match(block: BoundedBlock): number {
    let count = this.ofWantedKinds(block);
    if (!this.isAllInRange(block)) count = this.inRange(block, count);
    return this.allHaveTheId(block) ? count : this.withIds(block, count, this.selection.ids!);
  }

  /** What `match` would return, but faster. */
  count(block: BoundedBlock): number {
    if (!this.isAllInRange(block) || !this.allHaveTheId(block)) return this.match(block);
    if (this.wantedKinds === this.mirror.kinds.size) return block.size;
    const { wanted } = this;
    const { words } = block;
    let count = 0;
    for (let slot = 0; slot < SLOTS; slot++) count += wanted[words[KIND + slot]!]!;
    return count;
  }

  private isAllInRange({ firstStart, lastStart }: BoundedBlock): boolean {
    return firstStart >= this.since && lastStart < this.until;
  }

  private allHaveTheId({ lowestHead, highestHead }: BoundedBlock): boolean {
    const { ids } = this.selection;
    return !ids || (ids.heads !== undefined && lowestHead >= ids.heads.low && highestHead <= ids.heads.high);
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
    const named = this.named.get(number);
    let count = 0;
    for (let at = 0; at < among; at++) {
      const slot = slots[at]!;
      let matches = false;
      for (let column = 0; !matches && column < columns.length; column++) {
        const head = words[columns[column]! + slot]!;
        matches = head >= low && head <= high;
      }
      if (matches || named?.includes(slot)) slots[count++] = slot;
    }
    return count;
  }
}
