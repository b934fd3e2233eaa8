import type { FactOf } from '../journal/facts.js';
import type { WatchedFile } from '../ingest/group-watch.js';
import type { Database } from '../store/database.js';
import { createRun, findRun, liveRuns, loadRun, type StoredRun } from '../store/runs.js';
import { applyClockFact, isLive, LINGER_MS, VANISH_AFTER_MS } from '../core/turns/fold.js';
import type { RunEvent } from '../core/turns/events.js';
import type { Source } from '../core/turns/source.js';
import { startRun, weightOf } from '../core/turns/run.js';

/** About 2,000 open turns, or five turns of the largest size. */
const MAX_WEIGHT_PER_GROUP = 101_000;
/** Long enough for two heartbeats, which is all the proof that a journal long silent is given time for. */
const GRACE_MS = 12_000;

export interface TrackedRun extends StoredRun {
  source: Source;
  file?: WatchedFile;
  /** The service's awake time when the journal last grew. */
  heardAwake: number;
  /** How old that growth already was when the service read it. */
  ageWhenHeard: number;
  /** More of its journal is waiting to be read. */
  behind: boolean;
  quieted: boolean;
  weight: number;
}

/** The runs in memory: those that are live, and those read in this poll. The others wait in the store. */
export class Runs {
  private readonly tracked = new Map<number, TrackedRun>();
  private readonly weights = new Map<string, number>();
  readonly changed = new Set<TrackedRun>();

  constructor(
    private readonly database: Database,
    private readonly stallAfterMs: number,
    /** Milliseconds for which the service has been polling. It stands still while the host sleeps. */
    private readonly awake: () => number,
    wall: number,
    readonly deliver: (events: readonly RunEvent[], tracked: TrackedRun) => void,
  ) {
    for (const key of liveRuns(database)) {
      const tracked = this.get(key)!;
      tracked.ageWhenHeard = wall - tracked.heardAt;
    }
  }

  all(): Iterable<TrackedRun> {
    return this.tracked.values();
  }

  get(key: number): TrackedRun | undefined {
    const stored = this.tracked.has(key) ? undefined : loadRun(this.database, key, this.stallAfterMs);
    return stored ? this.track(stored) : this.tracked.get(key);
  }

  /** A run that is known, as after a rollback or a copy, carries on from the last fact that was applied. */
  begin(header: FactOf<'journal'>, file: WatchedFile): TrackedRun {
    const { scope } = file.group;
    const known = findRun(this.database, scope, header.run);
    if (known !== undefined) return this.get(known)!;
    const key = createRun(this.database, scope, header.run, file.folder);
    const tracked = this.track({
      key,
      scope,
      folder: file.folder,
      run: startRun(header, file.group.name(), this.stallAfterMs),
      heardAt: 0,
      skew: 0,
    });
    this.changed.add(tracked);
    return tracked;
  }

  /** Gives a run what is left of its group's memory, for the facts that `apply` feeds it. */
  withRoom(tracked: TrackedRun, apply: () => void): void {
    tracked.run.room = MAX_WEIGHT_PER_GROUP - (this.weights.get(tracked.scope) ?? 0);
    apply();
    this.weigh(tracked, weightOf(tracked.run));
  }

  heard(tracked: TrackedRun, wall: number, modified: number): void {
    const age = Math.max(0, wall - modified);
    Object.assign(tracked, {
      heardAt: Math.round(wall - age),
      heardAwake: this.awake(),
      ageWhenHeard: age,
      quieted: false,
    });
    this.changed.add(tracked);
  }

  /** The time on the run's own clock. No wall clock comes into it, so neither a jump nor a skew can. */
  now(tracked: TrackedRun): number {
    return tracked.run.state.mono + (tracked.behind ? 0 : Math.round(this.awake() - tracked.heardAwake));
  }

  /** False for a journal that had been silent for a while when it was read, until it speaks again. */
  isAlive(tracked: TrackedRun): boolean {
    return tracked.ageWhenHeard < GRACE_MS && !tracked.behind;
  }

  /** Adds the facts that only a clock can give, to journals that have stopped growing. */
  judgeSilentJournals(isRead: (tracked: TrackedRun) => boolean): void {
    for (const tracked of this.tracked.values()) {
      const quiet = this.awake() - tracked.heardAwake;
      if (quiet < LINGER_MS || tracked.behind || !isRead(tracked) || !isLive(tracked.run)) continue;
      const vanished = quiet >= GRACE_MS && quiet + tracked.ageWhenHeard >= VANISH_AFTER_MS;
      if (tracked.quieted && !vanished) continue;
      this.deliver(applyClockFact(tracked.run, { type: vanished ? 'vanished' : 'quiet' }), tracked);
      tracked.quieted = true;
      if (vanished || tracked.run.changed.size > 0) this.changed.add(tracked);
    }
  }

  /** Call it once the changes are stored. */
  releaseIdle(): void {
    this.changed.clear();
    for (const tracked of this.tracked.values()) {
      if (isLive(tracked.run)) continue;
      this.weigh(tracked, 0);
      this.tracked.delete(tracked.key);
    }
  }

  private track(stored: StoredRun): TrackedRun {
    const source = { run: stored.key, groupId: stored.scope, folder: stored.folder };
    const tracked = {
      ...stored,
      source,
      heardAwake: this.awake(),
      ageWhenHeard: 0,
      behind: false,
      quieted: false,
      weight: 0,
    };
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
