import type { Clock } from '../../clock.js';
import type { EventOf, RateLimitEvent, TurnEvent } from '../../core/turns/events.js';
import type { Source } from '../../core/turns/source.js';
import { isFailure } from '../../core/turns/turn.js';
import type { Mark, Standing, Standings } from '../../store/standings.js';
import { HOUR_MS } from '../../time-units.js';
import { METRICS, OLD_AFTER_MS } from './catalogue.js';
import type { Metric } from './metric.js';
import { incidentKindOf, noticedAt } from './marks.js';
import type { Reading, Series } from './series.js';
import { completed, forgetFuture, later, mark, presume, retract, withPresumed } from './standing.js';

/** A rate limit that names no reset time is taken to have passed after this long. */
const ASSUMED_WINDOW_MS = 5 * HOUR_MS;

/** The gauges that say how things last stood in each group. They go by the time of an event, not of its reading. */
export class Gauges {
  constructor(
    private readonly series: Series,
    private readonly standings: Standings,
    private readonly clock: Clock,
  ) {}

  noteRateLimit({ time, limit }: RateLimitEvent, source: Source): void {
    const { rateLimits } = this.change(source);
    const used = Math.min(1, Math.max(0, limit.usedPercent / 100));
    const resetsAt = limit.resetsAt ?? Math.round((time + ASSUMED_WINDOW_MS) / 1000);
    rateLimits[limit.window] = later(rateLimits[limit.window], { time, value: { used, resetsAt } });
  }

  /** For the events of top-level turns. */
  note(event: TurnEvent, source: Source): void {
    if (event.type === 'ending_retracted') return retract(this.change(source), keyOf(event, source));
    if (event.type === 'turn_ended') this.noteEnding(event, source);
    const kind = incidentKindOf(event);
    if (kind) this.mark(event, source, { kind, time: noticedAt(event) });
  }

  /** The groups whose last turn, if it was within a day, ran without Codex's log. */
  groupsWithoutLog(): { id: string; name: string }[] {
    return this.series
      .shownGroups()
      .filter(({ place }) => this.lacksLog(this.standings.get(place)))
      .map(({ place, label }) => ({ id: place, name: label }));
  }

  show(): void {
    const current = this.current();
    const show = (metric: Metric, readingsOf: (standing: Standing) => Reading[]): void =>
      this.series.show(
        metric,
        current.flatMap(([place, standing]) =>
          readingsOf(standing).map(([labels, value]): Reading => [[place, ...labels], value]),
        ),
      );
    // The limits are the account's, so a group's reading gives way to any group's newer one.
    const newest: Standing['rateLimits'] = {};
    for (const [, { rateLimits }] of current)
      for (const [window, limit] of Object.entries(rateLimits)) newest[window] = later(newest[window], limit);
    // Codex reports its limits only during a turn, so nothing else would clear a window that has reset.
    const limits = ({ rateLimits }: Standing, field: 'used' | 'resetsAt'): Reading[] =>
      Object.entries(newest)
        .filter(([window]) => rateLimits[window] && this.isRecent(rateLimits[window]))
        .filter(([, limit]) => limit.value.resetsAt * 1000 > this.clock.wall())
        .map(([window, { value }]) => [[window], value[field]]);

    show(METRICS.consecutiveFailures, ({ failures }) => [[[], failures.length]]);
    show(METRICS.lastCompleted, ({ lastCompleted }) => [[[], lastCompleted / 1000]]);
    show(METRICS.lastIncident, ({ incidents }) =>
      Object.entries(incidents).map(([kind, time]) => [[kind], time / 1000]),
    );
    show(METRICS.rateLimitUsed, (standing) => limits(standing, 'used'));
    show(METRICS.rateLimitReset, (standing) => limits(standing, 'resetsAt'));
    show(METRICS.codexInfo, ({ version }) => (version ? [[[version.value], 1]] : []));
    show(METRICS.logMissing, (standing) => [[[], Number(this.lacksLog(standing))]]);
  }

  private noteEnding(event: EventOf<'turn_ended'>, source: Source): void {
    const { turn, ending, time } = event;
    const standing = this.change(source);
    if (ending.outcome === 'completed') completed(standing, time);
    // A scheduled task has a run of failures of its own.
    if (isFailure(ending.outcome) && turn.startedBy !== 'task') this.mark(event, source, { kind: 'failure', time });
    if (turn.kind === 'turn') standing.logMissing = later(standing.logMissing, { time, value: !turn.logAvailable });
    if (turn.codexVersion) standing.version = later(standing.version, { time, value: turn.codexVersion });
  }

  private mark(event: TurnEvent, source: Source, made: Mark): void {
    if (event.turn.life.stage === 'vanished') presume(this.change(source), keyOf(event, source), made);
    else mark(this.change(source), made);
  }

  private change({ groupId }: Source): Standing {
    const standing = this.standings.change(this.series.place(groupId));
    forgetFuture(standing, this.clock.wall());
    return standing;
  }

  private current(): [place: string, standing: Standing][] {
    return this.series.shownGroups().map(({ place }) => {
      const standing = this.standings.get(place);
      forgetFuture(standing, this.clock.wall());
      return [place, withPresumed(standing)];
    });
  }

  private lacksLog({ logMissing }: Standing): boolean {
    return logMissing?.value === true && this.isRecent(logMissing);
  }

  private isRecent({ time }: { time: number }): boolean {
    return this.clock.wall() - time < OLD_AFTER_MS;
  }
}

function keyOf({ turn }: TurnEvent, { run }: Source): string {
  return `${run}/${turn.serial}`;
}
