// What a rollup adds up: counts, and a histogram for each part of a turn's time. All of it is one row of whole numbers,
// so that any two rollups can be summed. The order here is part of the database's format.

export const COUNTS = [
  'turns',
  /** The turns that owed an answer: they had a prompt, and their sender did not call them off. */
  'asked',
  'answered',
  'failures',
  'lostMessages',
  'unansweredMessages',
  'rescues',
  'rescuedTurns',
  'inputTokens',
  'cachedTokens',
  'outputTokens',
  'reasoningTokens',
] as const;
export type Count = (typeof COUNTS)[number];

export const PARTS = ['turn', 'startup', 'acknowledgement', 'model', 'tools', 'hooks', 'retries'] as const;
export type Part = (typeof PARTS)[number];

/** Room for counts that a later release adds. */
const FIRST_PART_SLOT = 32;
/** Six buckets for each doubling keep a percentile within 6% of the truth, from 8 ms to over four hours. */
const BUCKETS = 128;
const BUCKETS_PER_DOUBLING = 6;
const SHORTEST_MS = 8;
const SLOTS = 1024;

/** Only the slots that are not zero, each as its value times SLOTS plus its index. */
export type Packed = Float64Array | readonly number[];

function slotOf(part: Part, ms: number): number {
  const bucket = Math.round(Math.log2(Math.max(1, ms / SHORTEST_MS)) * BUCKETS_PER_DOUBLING);
  return FIRST_PART_SLOT + PARTS.indexOf(part) * BUCKETS + Math.min(BUCKETS - 1, bucket);
}

/** The measures of one turn. A part that it did not have is left out. */
export function packTurn(counts: Record<Count, number>, times: Partial<Record<Part, number>>): number[] {
  const packed: number[] = [];
  for (const [slot, count] of COUNTS.entries()) if (counts[count] > 0) packed.push(counts[count] * SLOTS + slot);
  for (const part of PARTS) if (times[part] !== undefined) packed.push(SLOTS + slotOf(part, times[part]));
  return packed;
}

/** The packed measures that take these away again. */
export function negated(packed: Packed): number[] {
  return Array.from(packed, (entry) => 2 * (entry % SLOTS) - entry);
}

/** A sum of measures. */
export class Measures {
  private readonly slots = new Float64Array(SLOTS);

  add(packed: Packed): this {
    for (let index = 0; index < packed.length; index++) {
      const value = Math.floor(packed[index]! / SLOTS);
      this.slots[packed[index]! - value * SLOTS]! += value;
    }
    return this;
  }

  addSum({ slots }: Measures): void {
    for (let slot = 0; slot < SLOTS; slot++) this.slots[slot]! += slots[slot]!;
  }

  clear(): void {
    this.slots.fill(0);
  }

  pack(): Float64Array {
    const packed: number[] = [];
    for (let slot = 0; slot < SLOTS; slot++) if (this.slots[slot] !== 0) packed.push(this.slots[slot]! * SLOTS + slot);
    return Float64Array.from(packed);
  }

  count(count: Count): number {
    return this.slots[COUNTS.indexOf(count)]!;
  }

  /** Over the turns that had that part at all. */
  times(part: Part): { turns: number; medianSeconds: number | null; p95Seconds: number | null } {
    const first = slotOf(part, 0);
    let turns = 0;
    for (let bucket = 0; bucket < BUCKETS; bucket++) turns += this.slots[first + bucket]!;
    const percentile = (share: number): number | null => {
      let bucket = 0;
      for (let below = this.slots[first]!; below < turns * share; below += this.slots[first + bucket]!) bucket++;
      return turns > 0 ? Number(((SHORTEST_MS * 2 ** (bucket / BUCKETS_PER_DOUBLING)) / 1000).toPrecision(3)) : null;
    };
    return { turns, medianSeconds: percentile(0.5), p95Seconds: percentile(0.95) };
  }
}
