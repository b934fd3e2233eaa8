import type { Clock } from '../clock.js';
import type { RunEvent } from '../core/turns/events.js';
import type { OpenTurn, Source } from '../core/turns/source.js';
import type { Consumer } from './consumer.js';
import { isStoreFault, type Troubles } from './troubles.js';

/** A consumer that has thrown has missed something, so it is reported for this long, even if it has worked since. */
const REPORTED_FOR_MS = 10 * 60_000;

/** Feeds the consumers, so that each fails alone and under its own name. */
export class Consumers {
  private readonly failedAt = new Map<Consumer, number>();

  constructor(
    private readonly all: Consumer[],
    private readonly troubles: Troubles,
    private readonly clock: Clock,
  ) {
    // What an earlier pipeline reported has to end too.
    for (const consumer of all) if (troubles.of(partOf(consumer))) this.failedAt.set(consumer, clock.monotonic());
  }

  consume(event: RunEvent, source: Source): void {
    this.each((consumer) => consumer.consume(event, source));
  }

  watch(open: OpenTurn[]): void {
    this.each((consumer) => consumer.watch?.(open));
    for (const [consumer, at] of this.failedAt) {
      if (this.clock.monotonic() - at < REPORTED_FOR_MS) continue;
      this.failedAt.delete(consumer);
      this.troubles.resolve(partOf(consumer));
    }
  }

  save(): void {
    this.each((consumer) => consumer.save?.());
  }

  private each(call: (consumer: Consumer) => void): void {
    for (const consumer of this.all) {
      try {
        call(consumer);
      } catch (error) {
        this.failed(consumer, error);
      }
    }
  }

  private failed(consumer: Consumer, error: unknown): void {
    // A full or damaged disk is no fault of the consumer's. The whole step is undone, and tried again.
    if (isStoreFault(error)) throw error;
    this.failedAt.set(consumer, this.clock.monotonic());
    this.troubles.failed(partOf(consumer), error);
  }
}

function partOf({ name }: Consumer): string {
  return `the ${name} consumer`;
}
