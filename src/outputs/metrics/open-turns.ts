import { keepsFollowUpWaiting, silenceOf } from '../../core/turns/silence.js';
import { isWaiting, type Turn } from '../../core/turns/turn.js';
import { METRICS, type Metric } from './catalogue.js';
import type { Series } from './series.js';

/** Works out the gauges about open turns, as of this moment. Each `now` is on that turn's run's clock. */
export function showOpenTurns(series: Series, open: { turn: Turn; now: number }[]): void {
  const show = (
    metric: Metric,
    combine: (a: number, b: number) => number,
    valueOf: (turn: Turn, silence: number) => number,
  ): void => {
    const values = new Map<string, [string[], number]>();
    for (const { turn, now } of open) {
      const labels = [series.group(turn.group), ...('phase' in metric.labels ? [turn.wait.phase] : [])];
      const key = labels.join('\t');
      values.set(key, [
        labels,
        combine(values.get(key)?.[1] ?? 0, valueOf(turn, Math.round(silenceOf(turn, now)) / 1000)),
      ]);
    }
    series.show(metric, [...values.values()]);
  };
  const sum = (a: number, b: number): number => a + b;
  show(METRICS.silence, Math.max, (_, silence) => silence);
  show(METRICS.openTurns, sum, () => 1);
  show(METRICS.pendingSteers, sum, (turn) => turn.steers.filter(isWaiting).length);
  show(METRICS.pendingSteerSilence, Math.max, (turn, silence) => (keepsFollowUpWaiting(turn) ? silence : 0));
}
