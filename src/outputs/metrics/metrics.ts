import type { Clock } from '../../clock.js';
import type { RunEvent } from '../../core/turns/events.js';
import type { OpenTurn, Source } from '../../core/turns/source.js';
import type { Database } from '../../store/database.js';
import { Groups } from '../../store/groups.js';
import { Standings } from '../../store/standings.js';
import { Totals } from '../../store/totals.js';
import { Counters } from './counters.js';
import { Exposition, type MetricsPage } from './exposition.js';
import { Gauges } from './gauges.js';
import { showOpenTurns } from './open-turns.js';
import { Series } from './series.js';

/** One group's endless journals may keep another's totals off the page for no longer than this. */
const LONGEST_HISTORY_READ_MS = 600_000;

/** The consumer that turns events into series. What it holds in memory mirrors the store. */
export class Metrics {
  readonly name = 'metrics';
  readonly series: Series;
  private readonly totals: Totals;
  private readonly standings: Standings;
  private readonly counters: Counters;
  private readonly gauges: Gauges;
  private readonly exposition: Exposition;
  private readingSince: number | undefined;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.totals = new Totals(database);
    this.standings = new Standings(database);
    this.series = new Series(this.totals, new Groups(database));
    this.counters = new Counters(this.series);
    this.gauges = new Gauges(this.series, this.standings, clock);
    this.exposition = new Exposition(this.series);
  }

  consume(given: RunEvent, source: Source): void {
    // A turn is dated when it begins, so a clock that jumps back after that puts its events in the future.
    const event = given.time > this.clock.wall() ? { ...given, time: this.clock.wall() } : given;
    if (event.type === 'rate_limit') return this.gauges.noteRateLimit(event, source);
    this.counters.count(source.groupId, event);
    if (!event.turn.parent) this.gauges.note(event, source);
  }

  /** Call it at the end of each step, with whether more journals wait to be read. */
  stepped(more: boolean): void {
    const now = this.clock.monotonic();
    this.readingSince = more ? (this.readingSince ?? now) : undefined;
    if (this.readingSince !== undefined && now - this.readingSince < LONGEST_HISTORY_READ_MS) return;
    this.readingSince = undefined;
    // If this were rolled back, as on a full disk, the group's totals would stay off the page until there was room.
    if (this.series.historyIsRead()) this.database.commitSoon();
  }

  save(): void {
    this.totals.save();
    this.standings.save();
  }

  groupsWithoutLog(): { id: string; name: string }[] {
    return this.gauges.groupsWithoutLog();
  }

  render(accept: string, open: OpenTurn[]): Promise<MetricsPage> {
    showOpenTurns(this.series, open, this.clock.wall());
    this.gauges.show();
    return this.exposition.render(accept);
  }
}
