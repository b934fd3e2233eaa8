import { LINGER_MS, VANISH_AFTER_MS, type ClockFact } from '../core/turns/fold.js';
import type { AwakeClock } from './awake-clock.js';

/** A live shim writes at least two heartbeats in this time. */
const TWO_HEARTBEATS_MS = 12_000;

/**
 * Whether one run's shim is alive, and for how long it has been quiet. A journal that is seen to grow is alive, whatever
 * any clock or file time says. Dates matter only for facts that were already there when the service first looked, and
 * only until the next heartbeat.
 */
export class Pulse {
  /** More of the journal is waiting to be read. */
  behind = false;
  /** When the journal last grew, by the awake clock. */
  heardAt: number;
  private quietSaid = false;

  constructor(
    private readonly awake: AwakeClock,
    /** How old the last fact claimed to be when it was read. It is 0 for a fact that was seen to arrive. */
    private age: number,
  ) {
    this.heardAt = awake.now();
  }

  /** How long the run's clock has gone on since its last fact. */
  get quietFor(): number {
    return this.behind ? 0 : Math.round(this.awake.now() - this.heardAt);
  }

  /** False for a journal that may have been dead when it was found, until it speaks. */
  get alive(): boolean {
    return this.age < TWO_HEARTBEATS_MS && !this.behind;
  }

  heard(age: number): void {
    this.heardAt = this.awake.now();
    this.age = age;
    this.quietSaid = false;
  }

  /** The fact that the passing of time now adds, if any. */
  verdict(): ClockFact | undefined {
    const { quietFor } = this;
    if (quietFor >= TWO_HEARTBEATS_MS && quietFor + this.age >= VANISH_AFTER_MS) return { type: 'vanished' };
    if (quietFor < LINGER_MS || this.quietSaid) return undefined;
    this.quietSaid = true;
    return { type: 'quiet' };
  }
}
