import type { Clock } from '../clock.js';

/** A longer gap between two steps is the host sleeping, or the service being held up. It proves nothing about a turn. */
const LONGEST_COUNTED_GAP_MS = 2000;

/** The milliseconds for which the service has been watching. It stands still while the host sleeps. */
export class AwakeClock {
  private counted = 0;
  private steppedAt: number;

  constructor(private readonly clock: Clock) {
    this.steppedAt = clock.monotonic();
  }

  now(): number {
    return this.counted + Math.min(this.clock.monotonic() - this.steppedAt, LONGEST_COUNTED_GAP_MS);
  }

  /** Call it as each step begins. */
  step(): void {
    this.counted = this.now();
    this.steppedAt = this.clock.monotonic();
  }
}
