import { DAY_MS } from '../../time-units.js';
import { METRICS, type IncidentKind } from '../metrics/catalogue.js';
import type { Metric } from '../metrics/metric.js';
import type { RuleSettings } from './settings.js';

// Conditions aggregate with `without`, so that an alert keeps the labels that a fleet puts on its targets.

const DAY_SECONDS = DAY_MS / 1000;
/** A stall outlasts the alerts that it inhibits, which would otherwise be sent as it resolves. */
const STALL_HOLD_FACTOR = 4 / 3;

export function anyOf(...conditions: string[]): string {
  return conditions.join('\nor\n');
}

function nested(condition: string): string {
  return `(\n${condition.replace(/^/gm, '  ')}\n)`;
}

function incidents(...kinds: IncidentKind[]): string {
  return `${METRICS.lastIncident.name}{kind${kinds.length > 1 ? '=~' : '='}"${kinds.join('|')}"}`;
}

/** The PromQL that more than one rule shares. */
export class Conditions {
  constructor(private readonly settings: RuleSettings) {}

  /** A failed scrape ends a series at once. This reads past the gap, so that a restart neither resolves nor refires. */
  latest(series: Metric | string): string {
    return `last_over_time(${typeof series === 'string' ? series : series.name}[${this.settings.holdSeconds}s])`;
  }

  /** Fires for `seconds` after an event of one of these kinds, as one alert. */
  happened(kinds: IncidentKind[], seconds?: number): string {
    return `max without (kind) ${nested(this.eachHappened(kinds, seconds))}`;
  }

  /**
   * The same, with an alert for each kind. The first clause needs no earlier sample, so it sees the first event ever.
   * The second sees an event that turnwatch read late, after an outage of up to an hour, or on a host whose clock is
   * behind. It still leaves out an event that is over a day old.
   */
  eachHappened(kinds: IncidentKind[], seconds: number = this.settings.holdSeconds): string {
    const series = incidents(...kinds);
    const latest = `last_over_time(${series}[${seconds}s])`;
    return anyOf(
      `${latest} > time() - ${seconds}`,
      `${latest} > last_over_time(${series}[1h] offset ${seconds}s) > time() - ${DAY_SECONDS}`,
    );
  }

  /** The gauge shows a stall that lasts, and the timestamp one that ended between two scrapes. */
  stalled(phases: string, kind: IncidentKind): string {
    const { silentAfterSeconds, holdSeconds } = this.settings;
    // The service sets the timestamp by its own threshold. If that is lower, it says nothing about this one.
    const ended = [
      this.happened([kind], Math.ceil(holdSeconds * STALL_HOLD_FACTOR)),
      `unless on (job, instance) last_over_time(${METRICS.silentAfter.name}[${holdSeconds * 2}s]) < ${silentAfterSeconds}`,
    ].join('\n');
    return anyOf(
      `max without (phase) (${this.latest(`${METRICS.silence.name}{${phases}}`)}) > ${silentAfterSeconds}`,
      nested(ended),
    );
  }

  /** Fires for a day after such an event, and keeps the label `kind`. */
  forADay(...kinds: IncidentKind[]): string {
    return `${this.latest(incidents(...kinds))} > time() - ${DAY_SECONDS}`;
  }

  /** Bounds an alert that waits for a good turn, since a retired group never has one. */
  withinADay(...kinds: IncidentKind[]): string {
    return `max without (kind) (${this.forADay(...kinds)})`;
  }

  /** Fires from such a failure until a turn completes, however few turns there are. */
  unmended(kind: IncidentKind): string {
    return `${this.withinADay(kind)} > ${this.latest(METRICS.lastCompleted)}`;
  }

  /** `changes` cannot see the value that a series is born with, so that one counts if it is itself from today. */
  timesInADay(kind: IncidentKind): string {
    const day = `${incidents(kind)}[1d]`;
    return `max without (kind) ${nested(`changes(${day})\n+ (min_over_time(${day}) > bool time() - ${DAY_SECONDS})`)}`;
  }

  /** Fires for an hour after a counter rose, or was born above zero, which `increase` does not see. */
  rose(counter: string, without: string = ''): string {
    const born = `${this.latest(counter)} > 0 unless last_over_time(${counter}[1h] offset 1h)`;
    return `sum without (${without}) ${nested(anyOf(`increase(${counter}[1h]) > 0`, born))}`;
  }
}
