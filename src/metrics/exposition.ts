import { Registry, type Metric as ClientMetric, type RegistryContentType } from 'prom-client';
import { METRICS, type Metric } from './catalogue.js';
import type { Series } from './series.js';

interface Sample {
  metricName?: string;
  labels?: Record<string, string>;
  /** prom-client formats these once for all the samples that share the object. */
  sharedLabels: Record<string, string>;
  value: number;
  exemplar?: { labelSet: Record<string, string>; value: number; timestamp: number };
}

/** Every combination of a metric's labels, so that a series exists at zero before its first event. */
function labelValuesOf(metric: Metric, series: Series): readonly string[][] {
  const labels = Object.values(metric.labels);
  if (labels.includes('seen')) return series.seen(metric).toSorted((a, b) => (a.join() < b.join() ? -1 : 1));
  return labels.reduce<string[][]>(
    (combinations, allowed) => {
      const values = typeof allowed === 'string' ? [...series.groups].sort() : allowed;
      return combinations.flatMap((combination) => values.map((value) => [...combination, value]));
    },
    [[]],
  );
}

function samplesOf(metric: Metric, series: Series): Sample[] {
  const names = Object.keys(metric.labels);
  return labelValuesOf(metric, series).flatMap((values): Sample[] => {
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

/** One format of the page. Each has its own registry, because switching a registry's format renames its counters. */
class Format {
  private readonly registry = new Registry<RegistryContentType>();
  private readonly rendered = new Map<Metric, { version: number; text: string }>();

  constructor(
    readonly contentType: RegistryContentType,
    private readonly series: Series,
  ) {
    this.registry.setContentType(contentType);
    for (const metric of Object.values<Metric>(METRICS)) {
      const name = this.nameOf(metric);
      const get = (): object => ({ name, type: metric.type, help: metric.help, values: samplesOf(metric, series) });
      this.registry.registerMetric({ name, get } as unknown as ClientMetric);
    }
  }

  /** Most metrics change only when a turn ends, so each is rendered again only when it has. */
  async render(): Promise<string> {
    const texts = await Promise.all(
      Object.values<Metric>(METRICS).map(async (metric) => {
        const version = this.series.version(metric);
        if (this.rendered.get(metric)?.version !== version) {
          this.rendered.set(metric, {
            version,
            text: await this.registry.getSingleMetricAsString(this.nameOf(metric)),
          });
        }
        return this.rendered.get(metric)!.text;
      }),
    );
    return `${texts.join('\n')}\n${this.isOpenMetrics ? '# EOF\n' : ''}`;
  }

  private get isOpenMetrics(): boolean {
    return this.contentType === Registry.OPENMETRICS_CONTENT_TYPE;
  }

  private nameOf(metric: Metric): string {
    return this.isOpenMetrics && metric.type === 'counter' ? metric.name.replace(/_total$/, '') : metric.name;
  }
}

/** The `/metrics` page: OpenMetrics with exemplars for a scraper that asks for it, else the classic text. */
export class Exposition {
  private readonly classic: Format;
  private readonly open: Format;

  constructor(series: Series) {
    this.classic = new Format(Registry.PROMETHEUS_CONTENT_TYPE, series);
    this.open = new Format(Registry.OPENMETRICS_CONTENT_TYPE, series);
  }

  async render(accept: string): Promise<{ contentType: string; body: string }> {
    const format = /application\/openmetrics-text/i.test(accept) ? this.open : this.classic;
    return { contentType: format.contentType, body: await format.render() };
  }
}
