import type { Clock } from '../clock.js';
import type { RunEvent } from '../core/turns/events.js';
import { applyClockFact, applyFact, isLive, type ClockFact } from '../core/turns/fold.js';
import { weightOf } from '../core/turns/limits.js';
import { openTurns, startRun } from '../core/turns/run.js';
import type { OpenTurn, Source } from '../core/turns/source.js';
import type { AwakeClock } from '../ingest/awake-clock.js';
import { hidesTurns, type WatchedFile } from '../ingest/entries.js';
import { Pulse } from '../ingest/pulse.js';
import { isSuperseded } from '../ingest/succession.js';
import type { Fact, FactOf } from '../journal/facts.js';
import type { Database } from '../store/database.js';
import { createRun, findRun, liveRuns, loadRun, type StoredRun } from '../store/runs.js';
import type { SetAside } from './set-aside.js';

/** About 2,000 open turns, or five turns of the largest size. */
const MAX_WEIGHT_PER_GROUP = 101_000;

export interface TrackedRun extends StoredRun {
  source: Source;
  file?: WatchedFile;
  pulse: Pulse;
  weight: number;
}

export interface RunsOptions {
  stallAfterMs: number;
  clock: Clock;
  awake: AwakeClock;
  setAside: SetAside;
  deliver(event: RunEvent, tracked: TrackedRun): void;
}

/** The runs in memory: those that are live, and those being read. The others wait in the store. */
export class Runs {
  readonly changed = new Set<TrackedRun>();
  private readonly tracked = new Map<number, TrackedRun>();
  private readonly weights = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly options: RunsOptions,
  ) {
    for (const key of liveRuns(database)) {
      try {
        this.get(key);
      } catch (error) {
        // Reading its journal will fail in the same way, and that is where it is set aside.
        options.setAside.report(error);
      }
    }
  }

  /** Those that can be seen. Of one whose journal is set aside, refused or out of reach, nothing can be said. */
  all(): TrackedRun[] {
    return [...this.tracked.values()].filter((tracked) => !this.isHidden(tracked));
  }

  get(key: number): TrackedRun | undefined {
    const stored = this.tracked.has(key) ? undefined : loadRun(this.database, key, this.options.stallAfterMs);
    return stored ? this.track(stored) : this.tracked.get(key);
  }

  /** A run that is known, as in its next file or in a copy, carries on from the last fact that was applied. */
  begin(header: FactOf<'journal'>, file: WatchedFile): TrackedRun {
    const { scope } = file.group;
    const known = findRun(this.database, scope, header.run);
    if (known !== undefined) return this.get(known)!;
    const run = startRun(header, file.group.name(), this.options.stallAfterMs);
    const key = createRun(this.database, scope, header.run, file.folder);
    const tracked = this.track({ key, scope, folder: file.folder, run, heardAt: header.wall, skew: 0 });
    this.changed.add(tracked);
    return tracked;
  }

  /** Feeds facts to a run, within what is left of its group's memory. Returns how many of them were new. */
  apply(tracked: TrackedRun, facts: Fact[], wall: number): number {
    const { run } = tracked;
    run.room = MAX_WEIGHT_PER_GROUP - (this.weights.get(tracked.scope) ?? 0);
    // A run that vanished gave its memory back, and cannot return to a group that has since filled up.
    if (run.state.vanished && run.room < 0) {
      run.refused += facts.length;
      return 0;
    }
    let applied = 0;
    let lastWhole = run.state.n;
    try {
      for (const fact of facts) {
        fact.wall = Math.min(wall, fact.wall + tracked.skew);
        const events = applyFact(run, fact);
        if (!events) continue;
        applied++;
        lastWhole = fact.n;
        for (const event of events) this.options.deliver(event, tracked);
      }
    } finally {
      // The events so far have been counted, so the run is stored even if a rule has thrown. It will go on from the
      // fact at which that happened.
      run.state.n = lastWhole;
      if (applied > 0) this.changed.add(tracked);
    }
    this.weigh(tracked, weightOf(run));
    return applied;
  }

  /** The time on a run's own clock, if the run is in memory. No wall clock comes into it. */
  now(key: number): number | undefined {
    const tracked = this.tracked.get(key);
    if (!tracked) return undefined;
    return tracked.run.state.mono + (this.isHidden(tracked) ? 0 : tracked.pulse.quietFor);
  }

  openTurnsOf({ key, run, source, pulse: { alive } }: TrackedRun): OpenTurn[] {
    const now = this.now(key)!;
    return openTurns(run).flatMap((turn) => (turn.parent ? [] : { turn, source, now, alive }));
  }

  /** Adds the fact that only the service can give, to a run whose journal has stopped growing. */
  judge(tracked: TrackedRun): void {
    const { run, file, skew, pulse } = tracked;
    if (!isLive(run)) return;
    const superseded = file && isSuperseded(file, { state: run.state, skew, pulse });
    const fact: ClockFact | undefined = superseded ? { type: 'superseded' } : pulse.verdict();
    if (!fact) return;
    try {
      for (const event of applyClockFact(run, fact)) this.options.deliver(event, tracked);
      if (fact.type !== 'quiet' || run.changed.size > 0) this.changed.add(tracked);
    } catch (error) {
      this.options.setAside.add(tracked, file, error);
    }
  }

  /** Call it once the changes are stored. */
  releaseIdle(): void {
    this.changed.clear();
    for (const tracked of this.tracked.values()) {
      if (tracked.pulse.behind || isLive(tracked.run)) continue;
      this.weigh(tracked, 0);
      this.tracked.delete(tracked.key);
    }
  }

  private isHidden(tracked: TrackedRun): boolean {
    const { file } = tracked;
    const refused = file?.refused !== undefined && hidesTurns(file, this.options.clock.monotonic());
    return refused || file?.group.root.state === 'lost' || this.options.setAside.has(tracked);
  }

  private track(stored: StoredRun): TrackedRun {
    const source = { run: stored.key, groupId: stored.scope, folder: stored.folder };
    const pulse = new Pulse(this.options.awake, Math.abs(this.options.clock.wall() - stored.heardAt));
    const tracked = { source, pulse, weight: 0, ...stored };
    this.tracked.set(stored.key, tracked);
    this.weigh(tracked, weightOf(stored.run));
    return tracked;
  }

  private weigh(tracked: TrackedRun, weight: number): void {
    const total = (this.weights.get(tracked.scope) ?? 0) + weight - tracked.weight;
    tracked.weight = weight;
    if (total > 0) this.weights.set(tracked.scope, total);
    else this.weights.delete(tracked.scope);
  }
}
