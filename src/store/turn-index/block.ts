// No set of B-trees serves every mix of a dozen filters and two orders. So the store keeps 28 bytes about each turn in
// packed columns, and a query reads them all: a few milliseconds for a million turns, whatever it asks.

/** As many as fit on one of SQLite's pages. The turn with key K has slot K % SLOTS of block floor(K / SLOTS). */
export const SLOTS = 128;
/** The duration of a turn that has not ended. */
export const OPEN = -1;
/** How many hex digits of each id a block holds. */
export const HEAD_DIGITS = 7;
export const NO_HEAD = -1;

// Where each column begins in `Block.words`.
export const KIND = 0;
export const DURATION = SLOTS;
export const HEADS = { turn: 2 * SLOTS, thread: 3 * SLOTS, trace: 4 * SLOTS };
const WORDS = 5 * SLOTS;

export type IdField = keyof typeof HEADS;

export interface Entry {
  /** The key of its facets. 0 is an empty slot. */
  kind: number;
  startedAt: number;
  duration: number;
  heads: Record<IdField, number>;
}

export const EMPTY: Entry = { kind: 0, startedAt: 0, duration: 0, heads: { turn: 0, thread: 0, trace: 0 } };

/** The first digits of an id as a number, if they are hex. */
export function headOf(id: string | null): number {
  return id !== null && /^[0-9a-f]{7}/i.test(id) ? parseInt(id.slice(0, HEAD_DIGITS), 16) : NO_HEAD;
}

export class Block {
  readonly startedAt: Float64Array;
  readonly words: Int32Array;

  constructor(
    readonly number: number,
    readonly bytes: Uint8Array = new Uint8Array(SLOTS * 8 + WORDS * 4),
  ) {
    this.startedAt = new Float64Array(bytes.buffer, bytes.byteOffset, SLOTS);
    this.words = new Int32Array(bytes.buffer, bytes.byteOffset + SLOTS * 8, WORDS);
  }

  get isEmpty(): boolean {
    return this.words.subarray(KIND, KIND + SLOTS).every((kind) => kind === 0);
  }

  /** Returns whether that changed anything. */
  set(slot: number, { kind, startedAt, duration, heads }: Entry): boolean {
    const { words } = this;
    const same =
      this.startedAt[slot] === startedAt &&
      words[KIND + slot] === kind &&
      words[DURATION + slot] === duration &&
      words[HEADS.turn + slot] === heads.turn &&
      words[HEADS.thread + slot] === heads.thread &&
      words[HEADS.trace + slot] === heads.trace;
    this.startedAt[slot] = startedAt;
    words[KIND + slot] = kind;
    words[DURATION + slot] = duration;
    words[HEADS.turn + slot] = heads.turn;
    words[HEADS.thread + slot] = heads.thread;
    words[HEADS.trace + slot] = heads.trace;
    return !same;
  }
}
