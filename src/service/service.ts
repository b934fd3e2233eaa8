import type { Logger } from 'pino';
import { Courier } from '../outputs/notices/courier.js';
import type { Thresholds } from '../core/incidents/alerts.js';
import { Notifier } from '../outputs/notices/notifier.js';
import type { Receiver } from '../outputs/notices/receivers.js';
import { beat, BlindAlarm } from '../outputs/notices/self-watch.js';
import type { Quoter } from '../core/messages/entry.js';
import type { Clock } from '../clock.js';
import { POLL_MS } from '../ingest/tailer.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import type { MetricsPage } from '../outputs/metrics/exposition.js';
import { coverageOf } from '../nanoclaw/coverage.js';
import { NanoClaw } from '../nanoclaw/tree.js';
import { Database, explainStoreError } from '../store/database.js';
import { ExportQueue } from '../store/export-queue.js';
import { Lookup } from '../store/lookup.js';
import { Waiting } from '../store/messages/waiting.js';
import { Outbox } from '../store/outbox.js';
import { prune } from '../store/retention.js';
import type { Backend } from '../outputs/tracing/backend.js';
import { SpanExport } from '../outputs/tracing/export.js';
import { errorsOf, healthOf, showStatus, type Health, type Status } from './health.js';
import { Pipeline } from './pipeline.js';
import { Troubles } from './troubles.js';

const RETRY_STORE_MS = 2000;
const PRUNE_EVERY_MS = 3600_000;
const COVERAGE_EVERY_MS = 15_000;
const BEHIND_AFTER_MS = 5000;

export interface ServiceOptions {
  data: string;
  journals: string[];
  nanoclaw: string[];
  thresholds: Thresholds;
  retentionDays: number;
  receivers: Receiver[];
  backend?: Backend;
  heartbeatUrl?: string;
  publicUrl(): string;
  clock: Clock;
  log: Logger;
}

/** One step of a recurring job. It returns how many milliseconds to pause before the next. */
export type Job = () => number | Promise<number>;

/** Everything that `turnwatch serve` does, but for listening and for the timers that drive its jobs. */
export class Service {
  readonly lookup: Lookup;
  readonly waiting: Waiting;
  /** Undefined unless the operator asked for quotes. */
  readonly quote: Quoter | undefined;
  readonly jobs: Record<string, Job>;
  private readonly database: Database;
  private readonly outbox: Outbox;
  private readonly exportQueue: ExportQueue | undefined;
  private readonly troubles: Troubles;
  private readonly nanoclaws: NanoClaw[];
  private readonly started: { wall: number; monotonic: number };
  private pipeline: Pipeline;
  private spoiled = false;
  private lastPoll: number | undefined;
  private behindSince: number | undefined;
  private pruning: Iterator<void> | undefined;
  private unwatched: string[] = [];

  constructor(private readonly options: ServiceOptions) {
    const { clock, backend, receivers, heartbeatUrl } = options;
    this.started = { wall: clock.wall(), monotonic: clock.monotonic() };
    this.database = Database.openForWriting(options.data);
    this.lookup = new Lookup(this.database, clock);
    this.waiting = new Waiting(this.database, clock);
    this.outbox = new Outbox(this.database);
    this.troubles = new Troubles(options.log, clock);
    this.nanoclaws = options.nanoclaw.map((root) => new NanoClaw(root));
    this.exportQueue = backend && new ExportQueue(this.database);
    this.pipeline = this.newPipeline();
    this.jobs = { prune: () => this.prune(), read: () => this.read() };
    if (this.nanoclaws.length > 0) this.jobs.coverage = () => this.checkCoverage();
    if (backend) this.jobs.export = this.exportJob(backend);
    for (const receiver of receivers) {
      const alarm = new BlindAlarm(receiver, () => errorsOf(this.pipeline, this.troubles), clock);
      this.jobs[receiver.name] = this.courierJob(receiver);
      this.jobs[`${receiver.name} alarm`] = () => alarm.step();
    }
    if (heartbeatUrl) this.jobs.heartbeat = () => this.heartbeat(heartbeatUrl);
  }

  /** Runs one step of a job. A job that throws is tried again. */
  async step(name: string): Promise<number> {
    try {
      const pause = await this.jobs[name]!();
      // A step with more to do may not yet have reached the write that fails.
      if (pause > 0) this.troubles.resolve(`the ${name} job`);
      return pause;
    } catch (error) {
      // SQLite's errors and the file system's have a code. Any other is a bug.
      const { code, errcode } = error as { code?: unknown; errcode?: unknown };
      const message =
        (code ?? errcode) ? explainStoreError(error, this.options.data) : `the ${name} job failed: ${String(error)}`;
      this.troubles.report(`the ${name} job`, message, 'error', { err: error });
      return RETRY_STORE_MS;
    }
  }

  health(): Health {
    return healthOf(this.status());
  }

  metrics(accept: string): Promise<MetricsPage> {
    showStatus(this.status());
    return this.pipeline.exposition.render(accept);
  }

  close(): void {
    try {
      if (!this.spoiled) this.pipeline.flush();
    } finally {
      this.database.close();
    }
  }

  private status(): Status {
    const { clock, thresholds, receivers } = this.options;
    const { pipeline, troubles, unwatched } = this;
    return {
      pipeline,
      troubles,
      unwatched,
      now: clock.wall(),
      startedAt: this.started.wall,
      lastPollAt: this.lastPoll,
      behind: clock.monotonic() - (this.behindSince ?? Infinity) > BEHIND_AFTER_MS,
      silentAfterSeconds: thresholds.silentAfterSeconds,
      exportQueue: this.exportQueue?.size(),
      notices: receivers.map(({ name, fingerprint }) => ({
        receiver: name,
        fingerprint,
        backlog: this.outbox.backlog(name, clock.wall()),
      })),
      storeBytes: this.database.sizeBytes,
    };
  }

  private newPipeline(): Pipeline {
    const { clock, journals, thresholds, receivers, backend } = this.options;
    const publicUrl = (): string => this.options.publicUrl();
    return new Pipeline(this.database, clock, {
      roots: [
        ...this.nanoclaws.map((nanoclaw) => ({ path: nanoclaw.sessions, nanoclaw })),
        ...journals.map((path) => ({ path })),
      ],
      stallAfterMs: thresholds.silentAfterSeconds * 1000,
      exporting: backend !== undefined,
      consumers: (series) => [
        new Notifier(this.database, this.outbox, clock, {
          receivers,
          thresholds,
          publicUrl,
          startedAt: this.started.wall,
          dropped: (receiver, count) => series.add(METRICS.noticesDropped, [receiver], count),
        }),
      ],
      refused: (group, reason, path) => this.troubles.refuse(group, reason, path),
    });
  }

  /** After a failed step, what the pipeline holds is ahead of the store, and must never be stored. */
  private replacePipeline(): void {
    this.spoiled = true;
    this.pipeline = this.newPipeline();
    this.spoiled = false;
  }

  private read(): number {
    const { clock } = this.options;
    let more: boolean;
    try {
      if (this.spoiled) this.replacePipeline();
      more = this.pipeline.step();
    } catch (error) {
      this.replacePipeline();
      throw error;
    }
    if (!more || !this.troubles.of('the read job')) this.lastPoll = clock.wall();
    this.behindSince = more ? (this.behindSince ?? clock.monotonic()) : undefined;
    return more ? 0 : POLL_MS;
  }

  private prune(): number {
    const { clock, retentionDays } = this.options;
    // A wall clock that jumps ahead must not age everything at once.
    const now = Math.min(clock.wall(), this.started.wall + clock.monotonic() - this.started.monotonic);
    const pruning = this.pruning ?? prune(this.database, now - retentionDays * 86_400_000);
    this.pruning = undefined;
    if (pruning.next().done) return PRUNE_EVERY_MS;
    this.pruning = pruning;
    return 0;
  }

  private async checkCoverage(): Promise<number> {
    const { clock } = this.options;
    const began = clock.monotonic();
    const groups = (await Promise.all(this.nanoclaws.map((nanoclaw) => coverageOf(nanoclaw, clock.wall())))).flat();
    for (const { name } of groups) this.pipeline.series.group(name);
    this.unwatched = groups
      .filter(({ state }) => state === 'unwatched' || state === 'switched_off')
      .map(({ name }) => name);
    return Math.max(COVERAGE_EVERY_MS, Math.min(300_000, (clock.monotonic() - began) * 500));
  }

  private exportJob(backend: Backend): Job {
    const spanExport = new SpanExport(this.exportQueue!, this.lookup, backend, this.options.clock, {
      exported: (turns) => this.pipeline.series.add(METRICS.exported, [], turns),
      rejected: (spans) => this.pipeline.series.add(METRICS.exportRejected, [], spans),
      failed: (message) => {
        this.pipeline.series.add(METRICS.exportFailures, []);
        this.troubles.report('export', message);
      },
      recovered: () => this.troubles.resolve('export'),
    });
    return () => spanExport.step();
  }

  private courierJob(receiver: Receiver): Job {
    const { name } = receiver;
    const courier = new Courier(receiver, this.outbox, this.options.clock, {
      sent: (notices) => {
        this.pipeline.series.add(METRICS.noticesSent, [name], notices);
        this.troubles.resolve(name);
      },
      failed: (why) => {
        this.pipeline.series.add(METRICS.noticeFailures, [name]);
        this.troubles.report(name, `a notice did not reach ${name} (${why}); it is kept and sent again`);
      },
      caughtUp: () => this.pipeline.caughtUp,
      publicUrl: () => this.options.publicUrl(),
    });
    return () => courier.step();
  }

  /** A service that cannot deliver its notices is as good as dead, so that stops the heartbeat too. */
  private heartbeat(url: string): Promise<number> {
    const { troubles, options } = this;
    const mute = options.receivers.length > 0 && options.receivers.every(({ name }) => troubles.of(name));
    const reading = this.lastPoll !== undefined && errorsOf(this.pipeline, troubles).length === 0;
    return beat(url, reading && !mute, (failure) => {
      if (failure) troubles.report('heartbeat', `the heartbeat URL could not be reached (${failure.why})`);
      else troubles.resolve('heartbeat');
    });
  }
}
