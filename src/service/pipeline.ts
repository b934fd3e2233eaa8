import type { Clock } from '../clock.js';
import type { OpenTurn } from '../core/turns/source.js';
import { AwakeClock } from '../ingest/awake-clock.js';
import type { Refusal } from '../ingest/refusals.js';
import { POLL_MS, Tailer, type Root } from '../ingest/tailer.js';
import { METRICS } from '../outputs/metrics/catalogue.js';
import { Metrics } from '../outputs/metrics/metrics.js';
import type { Series } from '../outputs/metrics/series.js';
import { deleteCursor } from '../store/cursors.js';
import type { Database } from '../store/database.js';
import { ForgottenTurns } from '../store/forgotten.js';
import { saveRun } from '../store/runs.js';
import { saveTurns, type StoredTurn } from '../store/turns.js';
import type { Consumer } from './consumer.js';
import { Consumers } from './consumers.js';
import { Feed } from './feed.js';
import { Roster } from './roster.js';
import { Runs, type TrackedRun } from './runs.js';
import type { SetAside } from './set-aside.js';
import type { Troubles } from './troubles.js';

/** Reading gives way to requests after this long. Storing what was read takes about half as long again. */
const SLICE_MS = 20;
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
  troubles: Troubles;
  setAside: SetAside;
}

/**
 * Journals in; turns, totals and notices out, each step in one transaction. What it holds in memory mirrors the
 * store, so after a step has failed it must be replaced by a new one.
 */
export class Pipeline {
  readonly series: Series;
  readonly metrics: Metrics;
  readonly tailer: Tailer;
  readonly runs: Runs;
  private readonly consumers: Consumers;
  private readonly forgotten: ForgottenTurns;
  private readonly awake: AwakeClock;
  private readonly roster: Roster;
  private polledAt = -Infinity;
  private readEverything = false;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly options: PipelineOptions,
  ) {
    const { stallAfterMs, troubles, setAside } = options;
    const awake = (this.awake = new AwakeClock(clock));
    this.forgotten = new ForgottenTurns(database, clock);
    this.metrics = new Metrics(database, clock);
    const series = (this.series = this.metrics.series);
    // The metrics save last, because the others can add to a counter as they save.
    this.consumers = new Consumers([...options.consumers(series), this.metrics], troubles, clock);
    this.runs = new Runs(database, {
      stallAfterMs,
      clock,
      awake,
      setAside,
      deliver: (event, tracked) => {
        if (!event.turn || !this.forgotten.has(tracked, event.turn)) this.consumers.consume(event, tracked.source);
      },
    });
    const refused = (group: string, reason: Refusal, path: string, count: number = 1): void => {
      series.add(METRICS.refusals, [reason], count);
      troubles.refuse(group, reason, path);
    };
    const feed = new Feed(database, this.runs, setAside, clock, {
      refused,
      applied: (facts) => series.add(METRICS.facts, [], facts),
      grew: (file) => this.tailer.grew(file),
      caughtUp: () => this.readEverything || this.caughtUp,
    });
    this.roster = new Roster(database, (group) => {
      if (group.expectsJournals) series.place(group.scope);
    });
    this.tailer = new Tailer(
      options.roots,
      {
        refused,
        read: (file) => feed.read(file),
        gone: (file) => deleteCursor(database, file.path),
        groupsChanged: () => this.roster.changed(),
      },
      clock,
    );
  }

  /** All that happened while the service was down has been read and judged. */
  get caughtUp(): boolean {
    if (this.awake.now() > CATCH_UP_WITHIN_MS) return true;
    return this.readEverything && this.runs.all().every(({ pulse }) => pulse.alive);
  }

  /** The open top-level turns, each with the time on its run's clock. */
  openTurns(): OpenTurn[] {
    return this.runs.all().flatMap((tracked) => this.runs.openTurnsOf(tracked));
  }

  /** Polls if it is time to, reads for one slice, and stores the results. Returns whether more is waiting. */
  step(): boolean {
    this.awake.step();
    const began = this.clock.monotonic();
    const more = this.database.batched(began, () => {
      const polling = began - this.polledAt >= POLL_MS * 0.9;
      if (polling) this.poll(began);
      let worked = this.tailer.work();
      while (worked && this.clock.monotonic() - began < SLICE_MS) worked = this.tailer.work();
      this.readEverything ||= !worked;
      if (polling) this.watchClocks();
      this.metrics.stepped(worked);
      if (this.storeRuns()) this.database.showSoon();
      this.consumers.save();
      return worked;
    });
    this.runs.releaseIdle();
    return more;
  }

  /** Stores totals that changed outside a step. */
  flush(): void {
    this.database.transaction(() => this.metrics.save());
  }

  private poll(now: number): void {
    this.polledAt = now;
    this.tailer.poll(this.runs.all().flatMap(({ file }) => file ?? []));
    this.roster.update(this.tailer, now);
  }

  private watchClocks(): void {
    // Just after a start, a run's newest facts may still be in a file that has not been found yet.
    const allFound = this.readEverything || this.caughtUp;
    const read = (): TrackedRun[] => this.runs.all().filter(({ file }) => allFound || file);
    for (const tracked of read()) this.runs.judge(tracked);
    this.consumers.watch(read().flatMap((tracked) => this.runs.openTurnsOf(tracked)));
  }

  /** Returns whether a turn has begun or ended, or changed in another way that a filter can see. */
  private storeRuns(): boolean {
    const { database, forgotten, runs } = this;
    let storing: TrackedRun | undefined;
    function* changedTurns(): Generator<StoredTurn> {
      for (storing of runs.changed) {
        for (const turn of storing.run.changed)
          if (!forgotten.has(storing, turn)) yield { run: storing.key, groupId: storing.scope, turn };
        storing.run.changed.clear();
        saveRun(database, storing);
      }
      storing = undefined;
    }
    try {
      const exportAfter = this.options.exporting ? this.clock.monotonic() + EXPORT_DELAY_MS : 0;
      return saveTurns(database, changedTurns(), exportAfter);
    } catch (error) {
      // The step is undone. The next pipeline does it again without the run that cannot be stored.
      if (storing) this.options.setAside.add(storing, undefined, error);
      throw error;
    }
  }
}
