import type { Clock } from '../../clock.js';
import { LANES, type Bundle, type Due, type Outbox } from '../../store/outbox.js';
import { HOUR_MS } from '../../time-units.js';
import type { Composer } from './composer.js';
import type { Failure, Receiver } from './receivers.js';

const IDLE_MS = 250;
/** Telegram and Slack both ask for a message a second at most, and bear a short burst. */
const BURST = 4;
const REFILL_MS = 1000;
/** Letters that have waited longer than this may have been overtaken by events. */
const FRESH_MS = 5000;
const LATE_AFTER_MS = 120_000;
const LONGEST_PAUSE_MS = 60_000;
const LONGEST_ASKED_PAUSE_MS = HOUR_MS;

export interface CourierEvents {
  sent(notices: number): void;
  failed(why: string): void;
  /** Whether all that happened while the service was not looking is known, so that it can go in one summary. */
  caughtUp(): boolean;
}

/** What one request carries: some letters of one incident, or else all that are due. */
interface Load {
  due: Due;
  only?: Bundle;
}

/**
 * Delivers one receiver's notices. While it keeps up they go one by one. When it falls behind, an incident's letters
 * go as one notice, and when more incidents are due than it may send, they go as one summary.
 */
export class Courier {
  private allowance = BURST;
  private refilledAt: number;
  private failures = 0;
  private delivered: (Load & { first?: string }) | undefined;

  constructor(
    private readonly receiver: Receiver,
    private readonly outbox: Outbox,
    private readonly composer: Composer,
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

    const load = this.nextLoad();
    if (!load) return IDLE_MS;
    this.allowance--;
    const failure = await this.send(load);
    if (!failure) {
      this.failures = 0;
      this.removeDelivered();
      return 0;
    }
    this.events.failed(failure.why);
    // If the receiver keeps objecting to this message itself, the ones behind it get their chance.
    if (++this.failures >= 3 && (failure.status === 400 || failure.status === 413))
      this.outbox.hold(load.due, load.only, this.clock.wall());
    return Math.min(
      LONGEST_ASKED_PAUSE_MS,
      failure.retryAfterMs ?? Math.min(LONGEST_PAUSE_MS, 500 * 2 ** this.failures),
    );
  }

  private nextLoad(): Load | undefined {
    const now = this.clock.wall();
    for (const lane of LANES) {
      const due =
        lane === 'missed' && !this.events.caughtUp() ? undefined : this.outbox.due(this.receiver.name, lane, now);
      if (due) return { due, only: this.choose(due) };
    }
    return undefined;
  }

  private choose(due: Due): Bundle | undefined {
    const { lane, bundles, incidents, count, now, postedAt } = due;
    const oldest = bundles.reduce((a, b) => (b.firstKey < a.firstKey ? b : a));
    if (lane === 'aside') return oldest;
    const [live, age] = [lane === 'live', now - postedAt];
    const first = { ...oldest, count: 1, lastKey: oldest.firstKey };
    if (live && age < FRESH_MS && count <= this.allowance && this.composer.standsAlone(due, first)) return first;
    return incidents === 1 || (live && age < LATE_AFTER_MS && incidents <= this.allowance) ? oldest : undefined;
  }

  private async send(load: Load): Promise<Failure | undefined> {
    const { due, only } = load;
    const occasion = due.lane === 'missed' ? 'missed' : due.now - due.postedAt < LATE_AFTER_MS ? 'many' : 'late';
    const message = await (only ? this.composer.notice(due, only) : this.composer.summary(due, occasion));
    let first: string | undefined;
    const thread = only && {
      first: this.outbox.threadOf(due.receiver, only.incident),
      begin: (sent: string) => void (first = sent),
    };
    const failure = await this.receiver.send(message, thread);
    if (!failure) this.delivered = { ...load, first };
    return failure;
  }

  /** On a full disk this throws, and nothing more is sent until it has worked. Else the notice would go out for ever. */
  private removeDelivered(): void {
    if (!this.delivered) return;
    const { due, only, first } = this.delivered;
    if (only && first) this.outbox.beginThread(due.receiver, only.incident, first, this.clock.wall());
    this.outbox.remove(due, only);
    this.delivered = undefined;
    this.events.sent((only ?? due).count);
  }
}
