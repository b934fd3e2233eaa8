import { Counter, Gauge, Registry, type RegistryContentType } from 'prom-client';
import { METRICS } from './catalogue.js';
import type { Metric } from './metric.js';
import { HistogramTexts } from './histogram-text.js';
import { rowsOf, type Row } from './rows.js';
import type { Series, ShownGroup } from './series.js';

export interface MetricsPage {
  contentType: string;
  body: Buffer;
}

/** A counter or a gauge, in a registry of its own so that it can be rendered alone. */
function clientText(metric: Metric, rows: Row[], series: Series, contentType: RegistryContentType): Promise<string> {
  const registry = new Registry<RegistryContentType>();
  registry.setContentType(contentType);
  // For OpenMetrics, prom-client adds a counter's suffix itself.
  const name = contentType === Registry.OPENMETRICS_CONTENT_TYPE ? metric.name.replace(/_total$/, '') : metric.name;
  const settings = { name, help: metric.help, labelNames: Object.keys(metric.labels), registers: [] };
  const client = metric.type === 'counter' ? new Counter(settings) : new Gauge(settings);
  registry.registerMetric(client);
  for (const { stored, labels } of rows) client.inc(labels, series.get(metric, stored));
  return registry.getSingleMetricAsString(name);
}

/** The `/metrics` page: OpenMetrics with exemplars for a scraper that asks for it, else the classic text. */
export class Exposition {
  /** Most metrics change only when a turn ends, so each one's text is kept until it does. */
  private readonly kept = new Map<Metric, { version: number; text: Promise<Buffer> }>();
  /** The format and the groups that the kept texts were made for. */
  private keptFor = '';
  private histograms: HistogramTexts | undefined;

  constructor(private readonly series: Series) {}

  async render(accept: string): Promise<MetricsPage> {
    const open = /application\/openmetrics-text/i.test(accept);
    const contentType = open ? Registry.OPENMETRICS_CONTENT_TYPE : Registry.PROMETHEUS_CONTENT_TYPE;
    const groups = this.series.shownGroups();
    const page = JSON.stringify([open, groups]);
    if (page !== this.keptFor) {
      this.kept.clear();
      this.histograms = new HistogramTexts(this.series, open);
    }
    this.keptFor = page;
    const texts = Object.values<Metric>(METRICS).map((metric) => {
      const version = this.series.version(metric);
      if (this.kept.get(metric)?.version !== version)
        this.kept.set(metric, { version, text: this.textOf(metric, groups, contentType) });
      return this.kept.get(metric)!.text;
    });
    return { contentType, body: Buffer.concat([...(await Promise.all(texts)), Buffer.from(open ? '# EOF\n' : '')]) };
  }

  private async textOf(metric: Metric, groups: ShownGroup[], contentType: RegistryContentType): Promise<Buffer> {
    const rows = rowsOf(metric, this.series, groups);
    const text =
      metric.type === 'histogram'
        ? this.histograms!.of(metric, rows)
        : await clientText(metric, rows, this.series, contentType);
    // A buffer of its own, because a slice of Node's shared pool would keep the whole pool alive.
    return Buffer.from(new TextEncoder().encode(`${text}\n`).buffer);
  }
}
