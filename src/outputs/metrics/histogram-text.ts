import type { Metric } from './metric.js';
import type { Row } from './rows.js';
import type { Series } from './series.js';

function quoted(value: string): string {
  return `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/**
 * A histogram's lines. prom-client's own can be filled only by observing each value again, and dates each exemplar
 * by its own clock, so it cannot show one that was stored.
 */
export function histogramText(metric: Metric, rows: Row[], series: Series, withExemplars: boolean): string {
  const { name, help, buckets = [] } = metric;
  const edges = [...buckets.map(String), '+Inf'];
  const lines = [`# HELP ${name} ${help}`, `# TYPE ${name} histogram`];
  for (const { stored, labels } of rows) {
    const pairs = Object.entries(labels)
      .map(([label, value]) => `${label}=${quoted(value)}`)
      .join(',');
    let count = 0;
    for (const edge of edges) {
      const bucket = [...stored, edge];
      const own = series.get(metric, bucket);
      const exemplar = withExemplars && own > 0 ? series.exemplar(metric, bucket) : undefined;
      const tail = exemplar ? ` # {trace_id=${quoted(exemplar.traceId)}} ${exemplar.value} ${exemplar.at / 1000}` : '';
      lines.push(`${name}_bucket{le="${edge}",${pairs}} ${(count += own)}${tail}`);
    }
    const sum = Math.round(series.get(metric, [...stored, 'sum']) * 1000) / 1000;
    lines.push(`${name}_sum{${pairs}} ${sum}`, `${name}_count{${pairs}} ${count}`);
  }
  return lines.join('\n');
}
