import type { Clock } from '../../clock.js';
import type { Outbox } from '../../store/outbox.js';
import { recordOf } from '../../core/turns/record.js';
import type { Turn } from '../../core/turns/turn.js';
import type { Thresholds } from '../../core/incidents/alerts.js';
import { newsOf } from '../../core/incidents/news.js';
import { noticeFor } from './notice.js';
import type { Receiver } from './receivers.js';

export interface NotifierOptions {
  receivers: Pick<Receiver, 'name'>[];
  thresholds: Thresholds;
  /** When this service started. What ended before then was missed. */
  startedAt: number;
  publicUrl(): string;
}

/** Turns what happens to turns into notices in the outbox. Call it inside the transaction that stores the turn. */
export class Notifier {
  private readonly posted = new Set<string>();

  constructor(
    private readonly outbox: Outbox,
    private readonly clock: Clock,
    private readonly options: NotifierOptions,
  ) {}

  /** Returns whether it changed the turn. `alive` says that the turn's journal has been heard from lately. */
  consider(turn: Turn, now: number, alive: boolean): boolean {
    const { receivers, thresholds, startedAt } = this.options;
    if (turn.parent || receivers.length === 0) return false;
    const wall = this.clock.wall();
    // If the wall clock has jumped back to before the start, nothing can be dated against it.
    const watchingSince = wall < startedAt ? -Infinity : turn.start + startedAt - turn.startedAt;
    const news = newsOf(turn, { now, watchingSince, alive }, thresholds);
    for (const item of news) {
      const notice = noticeFor(item, recordOf(turn, now), thresholds, this.options.publicUrl());
      const missed = 'missed' in item && item.missed;
      // The end of an incident that was announced, and any lost message, are never held back.
      const mereRepeat = item.kind === 'ended' && !notice.closes && notice.messagesMissing === 0 && !missed;
      const notBefore = mereRepeat ? this.outbox.holdForRepeat(`${notice.group} ${notice.cause}`, wall) : 0;
      for (const { name } of receivers)
        this.outbox.post(name, notice.group, JSON.stringify(notice), {
          now: wall,
          notBefore,
          missed,
        });
      this.posted.add(notice.group);
    }
    return news.length > 0;
  }

  /** Keeps the outbox within its limit. */
  trim(dropped: (receiver: string, count: number) => void): void {
    for (const group of this.posted)
      for (const { name } of this.options.receivers) dropped(name, this.outbox.trim(name, group));
    this.posted.clear();
  }
}
