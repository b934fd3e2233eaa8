import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';

// At a few turns a day a rate is a tiny fraction, so panels show counts. `round` undoes `increase`'s extrapolation.

export const TARGETS = 'job=~"$job", instance=~"$instance"';
export const RANGE = '$__range';
/** One bar and one scrape, so that an event between two bars is counted in one of them. */
export const BAR = '$__rate_interval';
type Window = typeof RANGE | typeof BAR;

/** The series of a metric that the dashboard's variables choose. */
export function selected(metric: Metric, matcher?: string, suffix: string = ''): string {
  const matchers = [TARGETS, 'group' in metric.labels && 'group=~"$group"', matcher].filter(Boolean);
  return `${metric.name}${suffix}{${matchers.join(', ')}}`;
}

export function count(metric: Metric, window: Window, { by, where }: { by?: string; where?: string } = {}): string {
  return `sum${by ? ` by (${by}) ` : ''}(round(increase(${selected(metric, where)}[${window}])))`;
}

/** Zero where there is no series yet, in place of "No data". */
export function orZero(expr: string): string {
  return `(${expr}) or on () vector(0)`;
}

/** Only the label values that occurred, or else a single zero. */
export function occurred(expr: string, label: string): string {
  return `(${expr} > 0) or on () label_replace(vector(0), "${label}", "none", "", "")`;
}

function buckets(histogram: Metric, window: Window): string {
  return `sum by (le) (increase(${selected(histogram, undefined, '_bucket')}[${window}]))`;
}

/** Exact for a lone turn, where a quantile is not. It counts by the buckets, because they carry the exemplars. */
export function mean(histogram: Metric, window: Window): string {
  const total = `sum(increase(${selected(histogram, undefined, '_sum')}[${window}]))`;
  return orZero(`${total} / (max(${buckets(histogram, window)}) > 0)`);
}

export function quantile(share: number, histogram: Metric, window: Window): string {
  return orZero(`histogram_quantile(${share}, ${buckets(histogram, window)}) >= 0`);
}

/** Keeps the series of targets that are or were turnwatch: every job has `up` and `process_*`. */
export function ofTurnwatch(expr: string): string {
  return `${expr} and on (job, instance) last_over_time(${selected(METRICS.buildInfo)}[${RANGE}])`;
}

export const UP = ofTurnwatch(`up{${TARGETS}}`);

/** The empty alternative keeps the alerts that have no group. */
export const FIRING = `ALERTS{${TARGETS}, group=~"$group|", alertstate="firing", alertname=~"Codex.+|NanoClaw.+|Turnwatch.+"}`;
