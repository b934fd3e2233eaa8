import type { Clock } from '../clock.js';
import type { Thresholds } from '../core/incidents/alerts.js';
import type { Condition } from '../core/incidents/conditions.js';
import type { Quoter } from '../core/messages/entry.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import type { Series } from '../outputs/metrics/series.js';
import { Composer } from '../outputs/notices/composer.js';
import { Courier } from '../outputs/notices/courier.js';
import type { Receiver } from '../outputs/notices/receivers.js';
import type { Database } from '../store/database.js';
import { Outbox } from '../store/outbox.js';
import type { BlindGroup } from './blindness.js';
import type { ExportState } from './export-state.js';
import { IncidentWatch } from './incident-watch.js';
import type { Troubles } from './troubles.js';

export interface NoticeOptions {
  receivers: Receiver[];
  thresholds: Thresholds;
  drills?: string;
  publicUrl(): string;
  clock: Clock;
}

/** What the notices need to know of the rest of the service, at the moment of asking. */
export interface Surroundings {
  readUp(): boolean;
  queuesRead(): boolean;
  blindGroups(): BlindGroup[];
  groupsWithoutLog(): { id: string }[];
  exportState: ExportState;
  quote(): Quoter | undefined;
}

/** Joins the incidents to their delivery. It outlives the pipeline, which is replaced when a step fails. */
export class Notices {
  private readonly outbox: Outbox;
  private readonly startedAt: number;
  private current!: { watch: IncidentWatch; series: Series };

  constructor(
    private readonly database: Database,
    private readonly troubles: Troubles,
    private readonly options: NoticeOptions,
    private readonly surroundings: Surroundings,
  ) {
    this.outbox = new Outbox(database);
    this.startedAt = options.clock.wall();
  }

  /** The consumer for a new pipeline. */
  consumer(series: Series): IncidentWatch {
    const { receivers, thresholds, drills, clock } = this.options;
    const watch = new IncidentWatch(this.database, clock, {
      receivers: receivers.map(({ name }) => name),
      thresholds,
      drills,
      startedAt: this.startedAt,
      readUp: () => this.surroundings.readUp(),
      queuesRead: () => this.surroundings.queuesRead(),
      conditions: () => this.conditions(),
      exportHasWorked: () => this.surroundings.exportState.hasWorked,
      dropped: (receiver, count) => series.add(METRICS.noticesDropped, [receiver], count),
    });
    this.current = { watch, series };
    return watch;
  }

  /** The job that delivers to one receiver. */
  courierJob(receiver: Receiver): () => Promise<number> {
    const { name } = receiver;
    const composer = new Composer(this.database, this.options.clock, {
      book: () => this.current.watch.book,
      publicUrl: () => this.options.publicUrl(),
      quote: () => this.surroundings.quote(),
    });
    const courier = new Courier(receiver, this.outbox, composer, this.options.clock, {
      sent: (notices) => {
        this.current.series.add(METRICS.noticesSent, [name], notices);
        this.troubles.resolve(name);
      },
      failed: (why) => {
        this.current.series.add(METRICS.noticeFailures, [name]);
        this.troubles.report(name, `a notice did not reach ${name} (${why}); it is kept and sent again`);
      },
      caughtUp: () => this.current.watch.caughtUp,
    });
    return () => courier.step();
  }

  backlogs(): { receiver: string; fingerprint: string; backlog: number }[] {
    return this.options.receivers.map(({ name, fingerprint }) => ({
      receiver: name,
      fingerprint,
      backlog: this.outbox.backlog(name),
    }));
  }

  showOpenIncidents(): void {
    const { watch, series } = this.current;
    const open = [...watch.book.incidents.values()].filter(({ closedAt }) => closedAt === null);
    series.show(
      METRICS.openIncidents,
      open.flatMap(({ kind, groups }) => groups.map(({ groupId }): [string[], number] => [[groupId, kind], 1])),
    );
  }

  private conditions(): Condition[] {
    const blind = this.surroundings
      .blindGroups()
      .map(({ groupId, why, remedy }): Condition => ({ kind: 'group_blind', groupId, detail: { why, remedy } }));
    const withoutLog = this.surroundings
      .groupsWithoutLog()
      .map(({ id }): Condition => ({ kind: 'log_missing', groupId: id }));
    const why = this.surroundings.exportState.trouble;
    return [...blind, ...withoutLog, ...(why ? [{ kind: 'export_backlog', detail: { why } } as const] : [])];
  }
}
