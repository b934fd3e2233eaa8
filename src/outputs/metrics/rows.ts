import type { LabelValues, Metric } from './metric.js';
import type { Series, ShownGroup } from './series.js';

/** One combination of a metric's labels. */
export interface Row {
  /** The values as `Series` keeps them. */
  stored: string[];
  labels: Record<string, string>;
}

/**
 * A new group's totals are left out until its journals have been read. Otherwise Prometheus would watch them climb,
 * and take weeks of history for a burst of turns and fresh failures.
 */
function isShown(metric: Metric, { isNew }: ShownGroup): boolean {
  return !isNew || (metric.type === 'gauge' && !metric.fromHistory);
}

/** Every combination, so that a series exists at zero before its first event. */
export function rowsOf(metric: Metric, series: Series, groups: ShownGroup[]): Row[] {
  const byGroup = 'group' in metric.labels;
  const seen = Object.values(metric.labels).includes('seen') ? series.seen(metric) : [];
  const valuesOf = (allowed: Exclude<LabelValues, 'group'>, index: number, row: Row): readonly string[] => {
    if (allowed !== 'seen') return allowed;
    const own = byGroup ? seen.filter(([place]) => place === row.stored[0]) : seen;
    return [...new Set([...(metric.always ?? []), ...own.map((labels) => labels[index]!)])].sort();
  };
  let rows: Row[] = [{ stored: [], labels: {} }];
  for (const [index, [name, allowed]] of Object.entries(metric.labels).entries()) {
    rows =
      allowed === 'group'
        ? groups
            .filter((group) => isShown(metric, group))
            .map(({ place, label }) => ({ stored: [place], labels: { group: label } }))
        : rows.flatMap((row) =>
            valuesOf(allowed, index, row).map((value) => ({
              stored: [...row.stored, value],
              labels: { ...row.labels, [name]: value },
            })),
          );
  }
  return rows;
}
