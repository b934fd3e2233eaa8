import type { Clock } from '../../clock.js';
import type { Outbox } from '../../store/outbox.js';
import { recordOf } from '../../core/turns/record.js';
import type { RunEvent } from '../../core/turns/events.js';
import type { OpenTurn, Source } from '../../core/turns/source.js';
import type { Turn } from '../../core/turns/turn.js';
import type { Database } from '../../store/database.js';
import { loadTold, saveTold } from '../../store/told.js';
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
  dropped(receiver: string, count: number): void;
}

/** Turns what happens to turns into notices in the outbox. Call it inside the transaction that stores the turn. */
export class Notifier {
  readonly name = 'notices';
  private readonly posted = new Set<string>();
  private readonly changed = new Map<Turn, OpenTurn>();

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly clock: Clock,
    private readonly options: NotifierOptions,
  ) {}

  consume({ type, turn, at }: RunEvent, source: Source): void {
    const telling = ['turn_settled', 'stall_ended', 'ending_retracted', 'startup_succeeded'].includes(type);
    if (turn && telling) this.changed.set(turn, { turn, source, now: at, alive: false });
  }

  watch(open: OpenTurn[]): void {
    for (const one of open) this.consider(one);
  }

  private consider({ turn, source, now, alive }: OpenTurn): void {
    const { receivers, thresholds, startedAt } = this.options;
    if (turn.parent || receivers.length === 0) return;
    const told = loadTold(this.database, source.run, turn.serial);
    const wall = this.clock.wall();
    // If the wall clock has jumped back to before the start, nothing can be dated against it.
    const watchingSince = wall < startedAt ? -Infinity : turn.start + startedAt - turn.startedAt;
    const news = newsOf(turn, told, { now, watchingSince, alive }, thresholds);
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
    if (news.length > 0) saveTold(this.database, source.run, turn.serial, told);
  }

  /** Tells of what has changed, and keeps the outbox within its limit. */
  save(): void {
    for (const changed of this.changed.values()) this.consider(changed);
    this.changed.clear();
    for (const group of this.posted)
      for (const { name } of this.options.receivers) this.options.dropped(name, this.outbox.trim(name, group));
    this.posted.clear();
  }
}
