import { seriesKey } from '../../store/totals.js';
import type { Metric } from './metric.js';
import type { Row } from './rows.js';
import type { Series } from './series.js';

function quoted(value: string): string {
  return `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/**
 * The histograms' lines. prom-client's own can be filled only by observing each value again, and dates each exemplar
 * by its own clock, so it cannot show one that was stored.
 */
export class HistogramTexts {
  /** A turn changes only its own group's rows, so the others are kept. */
  private readonly kept = new Map<string, { version: number; text: string }>();

  constructor(
    private readonly series: Series,
    private readonly withExemplars: boolean,
  ) {}

  of(metric: Metric, rows: Row[]): string {
    const texts = rows.map((row) => {
      const key = seriesKey([metric.name, ...row.stored]);
      const version = this.series.groupVersion(row.stored[0]!);
      if (this.kept.get(key)?.version !== version) this.kept.set(key, { version, text: this.rowText(metric, row) });
      return this.kept.get(key)!.text;
    });
    return [`# HELP ${metric.name} ${metric.help}`, `# TYPE ${metric.name} histogram`, ...texts].join('\n');
  }

  private rowText(metric: Metric, { stored, labels }: Row): string {
    const { series } = this;
    const { name, buckets = [] } = metric;
    const pairs = Object.entries(labels)
      .map(([label, value]) => `${label}=${quoted(value)}`)
      .join(',');
    const lines: string[] = [];
    let count = 0;
    for (const edge of [...buckets.map(String), '+Inf']) {
      const bucket = [...stored, edge];
      const own = series.get(metric, bucket);
      const exemplar = this.withExemplars && own > 0 ? series.exemplar(metric, bucket) : undefined;
      const tail = exemplar ? ` # {trace_id=${quoted(exemplar.traceId)}} ${exemplar.value} ${exemplar.at / 1000}` : '';
      lines.push(`${name}_bucket{le="${edge}",${pairs}} ${(count += own)}${tail}`);
    }
    const sum = Math.round(series.get(metric, [...stored, 'sum']) * 1000) / 1000;
    lines.push(`${name}_sum{${pairs}} ${sum}`, `${name}_count{${pairs}} ${count}`);
    return lines.join('\n');
  }
}
