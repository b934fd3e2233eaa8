import { Block, DURATION, HEADS, KIND, OPEN, SLOTS } from './block.js';

/** A block with the range of its values, by which a query can often judge all of its turns at once. */
export class BoundedBlock extends Block {
  readonly size: number = 0;
  readonly firstStart: number = Infinity;
  readonly lastStart: number = -Infinity;
  /** Infinite while one of its turns is open. */
  readonly longest: number = 0;
  /** Over all three kinds of id. */
  readonly lowestHead: number = Infinity;
  readonly highestHead: number = -Infinity;

  constructor(number: number, bytes: Uint8Array) {
    super(number, bytes);
    const { words, startedAt } = this;
    for (let slot = 0; slot < SLOTS; slot++) {
      if (words[KIND + slot] === 0) continue;
      const duration = words[DURATION + slot]!;
      const turn = words[HEADS.turn + slot]!;
      const thread = words[HEADS.thread + slot]!;
      const trace = words[HEADS.trace + slot]!;
      this.size++;
      this.firstStart = Math.min(this.firstStart, startedAt[slot]!);
      this.lastStart = Math.max(this.lastStart, startedAt[slot]!);
      this.longest = Math.max(this.longest, duration === OPEN ? Infinity : duration);
      this.lowestHead = Math.min(this.lowestHead, turn, thread, trace);
      this.highestHead = Math.max(this.highestHead, turn, thread, trace);
    }
  }
}
