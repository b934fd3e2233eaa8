import type { Clock } from '../clock.js';
import type { Refusal } from '../ingest/refusals.js';
import { POLL_MS, Tailer, type Root } from '../ingest/tailer.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import { Metrics } from '../outputs/metrics/metrics.js';
import type { Series } from '../outputs/metrics/series.js';
import { deleteCursor } from '../store/cursors.js';
import type { Database } from '../store/database.js';
import { ForgottenTurns } from '../store/forgotten.js';
import { Groups } from '../store/groups.js';
import { saveRun } from '../store/runs.js';
import { saveTurns, type StoredTurn } from '../store/turns.js';
import { openTurns } from '../core/turns/run.js';
import type { OpenTurn } from '../core/turns/source.js';
import type { Consumer } from './consumer.js';
import { Ingest } from './ingest.js';
import { Runs, type TrackedRun } from './runs.js';

/** Reading gives way to requests after this long. Storing what was read takes about as long again. */
const SLICE_MS = 10;
/** A longer gap between two steps is the host sleeping, or the service being held up. It proves nothing about a turn. */
const LONGEST_COUNTED_GAP_MS = 2000;
/** After this the service counts as caught up regardless, so that one group's endless files hold up no summary. */
const CATCH_UP_WITHIN_MS = 20_000;
/** Codex's log can trail the end of a turn. */
const EXPORT_DELAY_MS = 1000;

export interface PipelineOptions {
  roots: Root[];
  stallAfterMs: number;
  exporting: boolean;
  /** Makes the consumers other than the metrics. They are made anew with each pipeline. */
  consumers(series: Series): Consumer[];
  refused(group: string, reason: Refusal, path: string): void;
}

/**
 * Journals in; turns, totals and notices out, each step in one transaction. What it holds in memory mirrors the
 * store, so after a step has failed it must be replaced by a new one.
 */
export class Pipeline {
  readonly series: Series;
  readonly metrics: Metrics;
  readonly tailer: Tailer;
  private readonly runs: Runs;
  private readonly consumers: Consumer[];
  private readonly forgotten: ForgottenTurns;
  private awake = 0;
  private steppedAt: number;
  private polledAt = -Infinity;
  private readEverything = false;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly options: PipelineOptions,
  ) {
    this.steppedAt = clock.monotonic();
    this.forgotten = new ForgottenTurns(database, clock);
    this.metrics = new Metrics(database, clock);
    const series = (this.series = this.metrics.series);
    // The metrics save last, because the others can add to a counter as they save.
    this.consumers = [...options.consumers(series), this.metrics];
    this.runs = new Runs(
      database,
      options.stallAfterMs,
      () => this.awakeNow(),
      clock.wall(),
      (events, tracked) => {
        for (const event of events) {
          if (event.turn && this.forgotten.has(tracked, event.turn)) continue;
          for (const consumer of this.consumers) consumer.consume(event, tracked.source);
        }
      },
    );
    const refused = (group: string, reason: Refusal, path: string, count: number = 1): void => {
      series.add(METRICS.refusals, [reason], count);
      options.refused(group, reason, path);
    };
    const ingest = new Ingest(database, this.runs, series, clock, {
      refused,
      grew: (file) => this.tailer.grew(file),
      caughtUp: () => this.readEverything || this.caughtUp,
    });
    this.tailer = new Tailer(
      options.roots,
      {
        refused,
        read: (file) => ingest.read(file),
        gone: (file) => {
          this.tailer.forget(file);
          deleteCursor(database, file.path);
        },
        // NanoClaw has a folder for every group, whether or not it runs on Codex.
        groupFound: (group, root) => {
          new Groups(database).see(group.scope, group.name());
          if (!root.nanoclaw) series.place(group.scope);
        },
      },
      clock,
    );
  }

  /** All that happened while the service was down has been read and judged. */
  get caughtUp(): boolean {
    if (this.awake > CATCH_UP_WITHIN_MS) return true;
    return this.readEverything && [...this.runs.all()].every((tracked) => this.runs.isAlive(tracked));
  }

  /** The open top-level turns, each with the time on its run's clock. */
  openTurns(): OpenTurn[] {
    return [...this.runs.all()].flatMap((tracked) => this.openTurnsOf(tracked));
  }

  /** Polls if it is time to, reads for one slice, and stores the results. Returns whether more is waiting. */
  step(): boolean {
    this.awake = this.awakeNow();
    const began = (this.steppedAt = this.clock.monotonic());
    const more = this.database.batched(began, () => {
      const polling = began - this.polledAt >= POLL_MS * 0.9;
      if (polling) {
        this.polledAt = began;
        this.tailer.poll([...this.runs.all()].flatMap(({ file }) => file ?? []));
      }
      let worked = this.tailer.work();
      while (worked && this.clock.monotonic() - began < SLICE_MS) worked = this.tailer.work();
      this.readEverything ||= !worked;
      if (polling) this.watchClocks();
      this.metrics.stepped(worked);
      this.store();
      return worked;
    });
    this.runs.releaseIdle();
    return more;
  }

  /** Stores totals that changed outside a step. */
  flush(): void {
    this.database.transaction(() => this.metrics.save());
  }

  private awakeNow(): number {
    return this.awake + Math.min(this.clock.monotonic() - this.steppedAt, LONGEST_COUNTED_GAP_MS);
  }

  private watchClocks(): void {
    // Just after a start, a run's newest facts may still be in a file that has not been found yet.
    const isRead = (tracked: { file?: unknown }): boolean =>
      this.readEverything || this.caughtUp || tracked.file !== undefined;
    this.runs.judgeSilentJournals(isRead);
    const open = [...this.runs.all()].filter(isRead).flatMap((tracked) => this.openTurnsOf(tracked));
    for (const consumer of this.consumers) consumer.watch?.(open);
  }

  private openTurnsOf(tracked: TrackedRun): OpenTurn[] {
    const [now, alive] = [this.runs.now(tracked), this.runs.isAlive(tracked)];
    return openTurns(tracked.run).flatMap((turn) => (turn.parent ? [] : { turn, source: tracked.source, now, alive }));
  }

  private store(): void {
    const { exporting } = this.options;
    const exportAfter = exporting ? this.clock.monotonic() + EXPORT_DELAY_MS : 0;
    const turns: StoredTurn[] = [];
    for (const tracked of this.runs.changed) {
      for (const turn of tracked.run.changed)
        if (!this.forgotten.has(tracked, turn)) turns.push({ run: tracked.key, groupId: tracked.scope, turn });
      tracked.run.changed.clear();
      saveRun(this.database, tracked);
    }
    if (saveTurns(this.database, turns, exportAfter)) this.database.commitSoon();
    for (const consumer of this.consumers) consumer.save?.();
  }
}
