import { Announcer } from '../outputs/notices/announcer.js';
import { BlindAlarm } from '../outputs/notices/self-watch.js';
import type { Quoter } from '../core/messages/entry.js';
import type { MetricsPage } from '../outputs/metrics/exposition.js';
import { NanoClaw } from '../nanoclaw/tree.js';
import { Database } from '../store/database.js';
import { ExportQueue } from '../store/export-queue.js';
import { Groups } from '../store/groups.js';
import { Lookup } from '../store/lookup.js';
import { Waiting } from '../store/messages/waiting.js';
import { Trends } from '../store/trends/trends.js';
import { IncidentLog } from '../store/incidents.js';
import { blindedByRefusals, type BlindGroup } from './blindness.js';
import { CoverageWatch } from './coverage-watch.js';
import { exportJob } from './export-job.js';
import { ExportState } from './export-state.js';
import { digestJob } from './digest.js';
import { faultsOf, healthOf, type Health, type Status } from './health.js';
import { heartbeatJob } from './heartbeat-job.js';
import type { Job } from './job.js';
import { Ledger } from './ledger.js';
import { ledgerWarnings } from './ledger-status.js';
import { MountWatch } from './mount-watch.js';
import { Notices } from './notices.js';
import { rootsOf, type ServiceOptions } from './options.js';
import { Pipeline } from './pipeline.js';
import { QueueJobs } from './queue-jobs.js';
import { Reading } from './reading.js';
import { SetAside } from './set-aside.js';
import { showStatus } from './status-metrics.js';
import { rollUpJob, trendsConsumer } from './trends.js';
import { Troubles } from './troubles.js';
import { upkeepJobs } from './upkeep.js';

export type { ServiceOptions };

const RETRY_JOB_MS = 2000;

/** Everything that `turnwatch serve` does, but for listening and for the timers that drive its jobs. */
export class Service {
  readonly lookup: Lookup;
  readonly waiting: Waiting;
  readonly incidents: IncidentLog;
  readonly announcer: Announcer;
  readonly trends: Trends;
  readonly retentionDays: number;
  readonly queues: QueueJobs;
  /** Undefined unless the operator asked for quotes. */
  readonly quote: Quoter | undefined;
  readonly jobs: Record<string, Job>;
  private readonly database: Database;
  private readonly notices: Notices;
  private readonly exportQueue: ExportQueue | undefined;
  private readonly troubles: Troubles;
  private readonly nanoclaws: NanoClaw[];
  private readonly started: { wall: number; monotonic: number };
  private readonly setAside: SetAside;
  private readonly reading: Reading;
  private readonly coverage: CoverageWatch;
  private readonly mounts: MountWatch;

  constructor(private readonly options: ServiceOptions) {
    const { clock, backend, receivers, heartbeatUrl } = options;
    this.started = { wall: clock.wall(), monotonic: clock.monotonic() };
    this.database = Database.openForWriting(options.data, (news) => options.log.info(news));
    this.lookup = new Lookup(this.database, clock, (run) => this.pipeline.runs.now(run));
    this.waiting = new Waiting(this.database, clock);
    this.incidents = new IncidentLog(this.database);
    this.announcer = new Announcer(this.database, clock, receivers);
    this.trends = new Trends(this.database);
    this.retentionDays = options.retentionDays;
    this.troubles = new Troubles(options.log, clock, options.data);
    this.nanoclaws = options.nanoclaw.map((root) => new NanoClaw(root));
    this.exportQueue = backend && new ExportQueue(this.database);
    this.queues = new QueueJobs(this.nanoclaws, this.database, clock, options.queueReader);
    this.quote = options.quoteMessages ? this.queues.quote : undefined;
    this.setAside = new SetAside(options.log);
    const readUp = (): boolean => this.pipeline.caughtUp && !this.reading.behind;
    const exportState = new ExportState(clock);
    this.notices = new Notices(this.database, this.troubles, options, {
      readUp,
      queuesRead: () => this.queues.caughtUp,
      blindGroups: () => this.blindGroups(),
      groupsWithoutLog: () => this.pipeline.metrics.groupsWithoutLog(),
      exportState,
      quote: () => this.quote,
    });
    this.reading = new Reading(() => this.newPipeline(), clock);
    this.coverage = new CoverageWatch(this.nanoclaws, this.database, clock);
    this.mounts = new MountWatch([...options.nanoclaw, ...options.journals], options.onStaleMount);
    this.jobs = {
      ...upkeepJobs(this.database, this.lookup.index, options),
      read: () => this.reading.step(),
      ...this.queues.jobs,
      coverage: () => this.coverage.step(),
      mounts: () => this.mounts.step(),
      trends: rollUpJob(this.database, clock),
    };
    if (backend)
      this.jobs.export = exportJob(
        this.exportQueue!,
        this.lookup,
        backend,
        clock,
        this.troubles,
        exportState,
        () => this.pipeline.series,
      );
    for (const receiver of receivers) {
      const alarm = new BlindAlarm(receiver, () => this.faults(), clock);
      this.jobs[receiver.name] = this.notices.courierJob(receiver);
      this.jobs[`${receiver.name} alarm`] = () => alarm.step();
    }
    if (options.digest)
      this.jobs.digest = digestJob({ ...options, trends: this.trends, announcer: this.announcer, caughtUp: readUp });
    if (heartbeatUrl) this.jobs.heartbeat = heartbeatJob(heartbeatUrl, receivers, this.troubles, () => this.seesAll());
  }

  /** Runs one step of a job. A job that throws is tried again. */
  async step(name: string): Promise<number> {
    try {
      const pause = await this.jobs[name]!();
      // A step with more to do may not yet have reached the write that fails.
      if (pause > 0) this.troubles.resolve(`the ${name} job`);
      return pause;
    } catch (error) {
      this.troubles.failed(`the ${name} job`, error);
      return RETRY_JOB_MS;
    }
  }

  health(): Health {
    return healthOf(this.status());
  }

  /** The groups whose turns cannot be seen now. It reads nothing from the store. */
  blindGroups(): BlindGroup[] {
    const blind = [...this.queues.blind, ...this.coverage.blind, ...blindedByRefusals(this.pipeline.tailer)];
    // A group keeps the last reason in that list. Refusals come last, since one can be why no journal is found.
    return [...new Map(blind.map((group) => [group.groupId, group])).values()];
  }

  metrics(accept: string): Promise<MetricsPage> {
    // A counter that has been scraped must not go back if the service is killed.
    this.database.commitBatch();
    showStatus(this.status());
    this.notices.showOpenIncidents();
    return this.pipeline.metrics.render(accept, this.pipeline.openTurns());
  }

  close(): void {
    this.queues.close();
    try {
      this.reading.close();
    } finally {
      this.database.close();
    }
  }

  private get pipeline(): Pipeline {
    return this.reading.pipeline;
  }

  private faults(): string[] {
    return faultsOf(this.pipeline, this.troubles, this.mounts.stale);
  }

  private seesAll(): boolean {
    return this.reading.lastPollAt !== undefined && this.faults().length + this.blindGroups().length === 0;
  }

  private status(): Status {
    const { clock, thresholds } = this.options;
    const { pipeline, troubles } = this;
    return {
      pipeline,
      troubles,
      faults: this.faults(),
      blind: this.blindGroups(),
      waiting: this.waiting,
      ledgerWarnings: () =>
        ledgerWarnings(this.waiting, new Groups(this.database), thresholds.followUpAfterSeconds * 1000, clock.wall()),
      codexGroups: this.coverage.groups,
      now: clock.wall(),
      startedAt: this.started.wall,
      lastPollAt: this.reading.lastPollAt,
      behind: this.reading.behind,
      silentAfterSeconds: thresholds.silentAfterSeconds,
      exportQueue: this.exportQueue?.size(),
      notices: this.notices.backlogs(),
      storeBytes: this.database.sizeBytes,
    };
  }

  private newPipeline(): Pipeline {
    const { clock, thresholds, backend } = this.options;
    return new Pipeline(this.database, clock, {
      roots: rootsOf(this.nanoclaws, this.options),
      stallAfterMs: thresholds.silentAfterSeconds * 1000,
      exporting: backend !== undefined,
      consumers: (series) => [
        new Ledger(this.database, clock, (chat) => this.queues.sessionActive(chat)),
        this.notices.consumer(series),
        trendsConsumer(this.database),
      ],
      troubles: this.troubles,
      setAside: this.setAside,
    });
  }
}
