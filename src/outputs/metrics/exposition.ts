import { Registry, type Metric as ClientMetric, type RegistryContentType } from 'prom-client';
import { METRICS, type Metric } from './catalogue.js';
import { samplesOf, type Sample } from './samples.js';
import type { Series } from './series.js';

/** One metric on one format's page. Most of it changes only when a turn ends, so each group's lines are kept. */
class Family {
  private readonly kept = new Map<string, { version: number; lines: Buffer }>();
  private samples: Sample[] = [];
  private heading: Buffer | undefined;

  constructor(
    private readonly metric: Metric,
    private readonly name: string,
    private readonly registry: Registry<RegistryContentType>,
    private readonly series: Series,
  ) {
    const get = (): object => ({ name, type: metric.type, help: metric.help, values: this.samples });
    registry.registerMetric({ name, get } as unknown as ClientMetric);
  }

  async render(groups: string[]): Promise<Buffer[]> {
    const heading = (this.heading ??= await this.text([]));
    const parts = [heading];
    for (const group of 'group' in this.metric.labels ? groups : ['']) {
      const version = this.series.version(this.metric, group);
      let kept = this.kept.get(group);
      if (kept?.version !== version) {
        const text = await this.text(samplesOf(this.metric, this.series, group));
        this.kept.set(group, (kept = { version, lines: text.subarray(heading.length) }));
      }
      parts.push(kept.lines);
    }
    return parts;
  }

  private async text(samples: Sample[]): Promise<Buffer> {
    this.samples = samples;
    // A buffer of its own, because a slice of Node's shared pool would keep the whole pool alive.
    return Buffer.from(new TextEncoder().encode(`${await this.registry.getSingleMetricAsString(this.name)}\n`).buffer);
  }
}

/** Each format has its own registry, because switching a registry's format renames its counters. */
function familiesFor(contentType: RegistryContentType, series: Series): Family[] {
  const registry = new Registry<RegistryContentType>();
  registry.setContentType(contentType);
  return Object.values<Metric>(METRICS).map((metric) => {
    const bare = contentType === Registry.OPENMETRICS_CONTENT_TYPE && metric.type === 'counter';
    return new Family(metric, bare ? metric.name.replace(/_total$/, '') : metric.name, registry, series);
  });
}

export interface MetricsPage {
  contentType: string;
  body: Buffer;
}

/** The `/metrics` page: OpenMetrics with exemplars for a scraper that asks for it, else the classic text. */
export class Exposition {
  private readonly classic: Family[];
  private readonly open: Family[];

  constructor(private readonly series: Series) {
    this.classic = familiesFor(Registry.PROMETHEUS_CONTENT_TYPE, series);
    this.open = familiesFor(Registry.OPENMETRICS_CONTENT_TYPE, series);
  }

  async render(accept: string): Promise<MetricsPage> {
    const open = /application\/openmetrics-text/i.test(accept);
    const groups = [...this.series.groups].sort();
    const parts = await Promise.all((open ? this.open : this.classic).map((family) => family.render(groups)));
    return {
      contentType: open ? Registry.OPENMETRICS_CONTENT_TYPE : Registry.PROMETHEUS_CONTENT_TYPE,
      body: Buffer.concat([...parts.flat(), Buffer.from(open ? '# EOF\n' : '')]),
    };
  }
}
