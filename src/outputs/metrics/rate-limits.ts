import type { FactOf } from '../../journal/facts.js';
import { METRICS } from './catalogue.js';
import type { Series } from './series.js';

/** A rate limit that names no reset time is taken to have passed after this long. */
const ASSUMED_WINDOW_MS = 5 * 3600_000;

export function tallyRateLimit(
  series: Series,
  group: string,
  { window, usedPercent, resetsAt, wall }: FactOf<'rate_limit'>,
): void {
  const labels = [series.group(group), window];
  series.set(METRICS.rateLimitUsed, labels, Math.min(1, Math.max(0, usedPercent / 100)));
  series.set(METRICS.rateLimitReset, labels, resetsAt ?? Math.round((wall + ASSUMED_WINDOW_MS) / 1000));
}

/** Codex reports its limits only during a turn, so a window that has reset must be cleared from here. */
export function expireRateLimits(series: Series, now: number): void {
  for (const labels of series.seen(METRICS.rateLimitReset)) {
    if (series.get(METRICS.rateLimitReset, labels) * 1000 > now) continue;
    series.set(METRICS.rateLimitUsed, labels, 0);
    series.set(METRICS.rateLimitReset, labels, 0);
  }
}
