import { randomUUID } from 'node:crypto';
import type { Clock } from '../../clock.js';
import { sentence } from '../../core/explain/wording.js';
import type { Receiver, Thread } from './receivers.js';
import { aboutTurnwatch } from './summary.js';

const CHECK_EVERY_MS = 1000;
const BLIND_AFTER_MS = 30_000;

/** Tells a receiver when turnwatch itself is blind, and when it sees again. It needs no store, which may be the fault. */
export class BlindAlarm {
  private blindSince: number | undefined;
  private told = false;
  private incidentId = randomUUID();
  private readonly thread: Thread = { first: undefined, begin: (first) => void (this.thread.first = first) };

  constructor(
    private readonly receiver: Receiver,
    private readonly errors: () => string[],
    private readonly clock: Clock,
  ) {}

  async step(): Promise<number> {
    const [errors, now] = [this.errors(), this.clock.monotonic()];
    this.blindSince = errors.length > 0 ? (this.blindSince ?? now) : undefined;
    const blind = now - (this.blindSince ?? now) >= BLIND_AFTER_MS;
    if (this.told ? errors.length > 0 : !blind) return CHECK_EVERY_MS;
    const message = blind
      ? aboutTurnwatch('blind', 'turnwatch cannot watch your turns', errors.map(sentence).join('\n'), this.incidentId)
      : aboutTurnwatch(
          'seeing',
          'turnwatch is watching again',
          'It is catching up on what it missed.',
          this.incidentId,
        );
    const failure = await this.receiver.send(message, this.thread);
    if (!failure) this.told = blind;
    if (!failure && !blind) [this.incidentId, this.thread.first] = [randomUUID(), undefined];
    return failure ? (failure.retryAfterMs ?? BLIND_AFTER_MS) : CHECK_EVERY_MS;
  }
}
