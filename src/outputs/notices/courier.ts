import type { Clock } from '../../clock.js';
import { LONGEST_HOLD_MS, type Letter, type Outbox } from '../../store/outbox.js';
import type { Notice } from './notice.js';
import type { Receiver } from './receivers.js';
import { summarise, type Occasion } from './summary.js';

const IDLE_MS = 250;
/** Telegram and Slack both ask for a message a second at most, and bear a short burst. */
const BURST = 4;
const REFILL_MS = 1000;
const LATE_AFTER_MS = 120_000;
const LONGEST_PAUSE_MS = 60_000;
const LONGEST_ASKED_PAUSE_MS = 3600_000;

export interface CourierEvents {
  sent(notices: number): void;
  failed(why: string): void;
  /** Whether all that happened while the service was down is known, so that it can go in one summary. */
  caughtUp(): boolean;
  publicUrl(): string;
}

/** Delivers one receiver's notices in order. When more are due than may be sent, they go as one summary. */
export class Courier {
  private allowance = BURST;
  private refilledAt: number;
  private failures = 0;
  private delivered: Letter[] = [];

  constructor(
    private readonly receiver: Receiver,
    private readonly outbox: Outbox,
    private readonly clock: Clock,
    private readonly events: CourierEvents,
  ) {
    this.refilledAt = clock.monotonic();
  }

  /** Sends one message if any is due, and returns how long to pause before the next. */
  async step(): Promise<number> {
    this.removeDelivered();
    const now = this.clock.monotonic();
    this.allowance = Math.min(BURST, this.allowance + (now - this.refilledAt) / REFILL_MS);
    this.refilledAt = now;
    if (this.allowance < 1) return (1 - this.allowance) * REFILL_MS;

    const { letters, occasion } = this.nextLetters();
    if (letters.length === 0) return IDLE_MS;
    this.allowance--;
    const notices = letters.map(({ body }) => JSON.parse(body) as Notice);
    const failure = await this.receiver.send(summarise(notices, occasion, this.events.publicUrl()));
    if (!failure) {
      this.delivered = letters;
      this.failures = 0;
      this.removeDelivered();
      return 0;
    }
    this.events.failed(failure.why);
    // If the receiver keeps objecting to this message itself, the ones behind it get their chance.
    if (++this.failures >= 3 && (failure.status === 400 || failure.status === 413))
      this.outbox.hold(letters, this.clock.wall() + LONGEST_HOLD_MS / 10);
    return Math.min(
      LONGEST_ASKED_PAUSE_MS,
      failure.retryAfterMs ?? Math.min(LONGEST_PAUSE_MS, 500 * 2 ** this.failures),
    );
  }

  private nextLetters(): { letters: Letter[]; occasion: Occasion } {
    const now = this.clock.wall();
    const due = this.outbox.due(this.receiver.name, now, false);
    if (due.length === 0)
      return {
        letters: this.events.caughtUp() ? this.outbox.due(this.receiver.name, now, true) : [],
        occasion: 'missed',
      };
    const repeats = due.filter(({ notBefore }) => notBefore > 0);
    const fresh = due.filter(({ notBefore }) => notBefore === 0);
    if (fresh.length === 0) return { letters: repeats, occasion: 'repeats' };
    // Sent one by one, an old "300 s left" would read as news.
    if (now - fresh[0]!.madeAt > LATE_AFTER_MS) return { letters: fresh, occasion: 'late' };
    return { letters: fresh.length <= this.allowance ? fresh.slice(0, 1) : fresh, occasion: 'many' };
  }

  /** On a full disk this throws, and nothing more is sent until it has worked. Else the notice would go out for ever. */
  private removeDelivered(): void {
    if (this.delivered.length === 0) return;
    this.outbox.remove(this.delivered);
    this.events.sent(this.delivered.splice(0).length);
  }
}
