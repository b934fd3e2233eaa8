import type { Metric } from './catalogue.js';
import type { Series } from './series.js';

/** A sample as prom-client renders it. */
export interface Sample {
  metricName?: string;
  labels?: Record<string, string>;
  /** prom-client formats these once for all the samples that share the object. */
  sharedLabels: Record<string, string>;
  value: number;
  exemplar?: { labelSet: Record<string, string>; value: number; timestamp: number };
}

/** Every combination of a metric's labels, so that a series exists at zero before its first event. */
function labelValuesOf(metric: Metric, series: Series, group: string): string[][] {
  const seen = (index: number): string[] =>
    series.seen(metric).flatMap((labels) => (!group || labels[0] === group ? labels[index]! : []));
  return Object.values(metric.labels).reduce<string[][]>(
    (combinations, allowed, index) => {
      const values =
        allowed === 'group'
          ? [group]
          : allowed === 'seen'
            ? [...new Set([...(metric.always ?? []), ...seen(index)])].sort()
            : allowed;
      return combinations.flatMap((combination) => values.map((value) => [...combination, value]));
    },
    [[]],
  );
}

/** One group's samples of a metric. For a metric with no `group` label, the group is ''. */
export function samplesOf(metric: Metric, series: Series, group: string): Sample[] {
  const names = Object.keys(metric.labels);
  return labelValuesOf(metric, series, group).flatMap((values): Sample[] => {
    const sharedLabels = Object.fromEntries(names.map((name, index) => [name, values[index]!]));
    if (!metric.buckets) return [{ sharedLabels, value: series.get(metric, values) }];
    let count = 0;
    const buckets = [...metric.buckets.map(String), '+Inf'].map((le): Sample => {
      const found = series.exemplar(metric, [...values, le]);
      const exemplar = found && {
        labelSet: { trace_id: found.traceId },
        value: found.value,
        timestamp: found.at / 1000,
      };
      count += series.get(metric, [...values, le]);
      return { metricName: `${metric.name}_bucket`, labels: { le }, sharedLabels, value: count, exemplar };
    });
    const sum = Math.round(series.get(metric, [...values, 'sum']) * 1000) / 1000;
    return [
      ...buckets,
      { metricName: `${metric.name}_sum`, sharedLabels, value: sum },
      { metricName: `${metric.name}_count`, sharedLabels, value: count },
    ];
  });
}
