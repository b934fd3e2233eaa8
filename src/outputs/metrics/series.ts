import type { Exemplar, Totals } from '../../store/totals.js';
import { MAX_GROUPS, OVERFLOW, type Metric } from './catalogue.js';

/** No label value has a control character in it, so two series can never share a key. */
const SEPARATOR = '\t';
const KNOWN_GROUPS = 'groups';

function keyOf(name: string, labels: readonly string[]): string {
  return labels.length === 0 ? name : name + SEPARATOR + labels.join(SEPARATOR);
}

/**
 * The value of every series. prom-client's own counters and histograms cannot be restored after a restart, so
 * the values live here and prom-client renders them.
 */
export class Series {
  private readonly current = new Map<Metric, Map<string, number>>();
  /** By metric, and then by the value of its first label. */
  private readonly versions = new Map<string, Map<string, number>>();
  private readonly stored = new Map<string, string[][]>();
  private readonly known = new Set<string>();
  private changes = 0;

  constructor(private readonly totals: Totals) {
    for (const key of totals.series()) this.index(key);
    for (const [group] of this.stored.get(KNOWN_GROUPS) ?? []) this.known.add(group!);
  }

  get groups(): ReadonlySet<string> {
    return this.known;
  }

  /** The label for a group. From the first call, all of its series exist. */
  group(name: string): string {
    if (this.known.has(name)) return name;
    const label = this.known.size < MAX_GROUPS ? name : OVERFLOW;
    if (!this.known.has(label)) this.write(KNOWN_GROUPS, [label], 1);
    this.known.add(label);
    return label;
  }

  get(metric: Metric, labels: readonly string[]): number {
    const key = keyOf(metric.name, labels);
    return (this.current.get(metric) ?? this.totals).get(key) ?? 0;
  }

  exemplar(metric: Metric, labels: readonly string[]): Exemplar | undefined {
    return this.totals.exemplar(keyOf(metric.name, labels));
  }

  /** The label values of each series of the metric that has been given a value. */
  seen(metric: Metric): readonly string[][] {
    const current = this.current.get(metric);
    return current
      ? [...current.keys()].map((key) => key.split(SEPARATOR).slice(1))
      : (this.stored.get(metric.name) ?? []);
  }

  /** Changes whenever one of the group's series of the metric does. The group '' stands for all. */
  version(metric: Metric, group: string): number {
    return this.versions.get(metric.name)?.get(group) ?? 0;
  }

  add(metric: Metric, labels: readonly string[], amount: number = 1): void {
    if (amount > 0) this.write(metric.name, labels, this.get(metric, labels) + amount);
  }

  set(metric: Metric, labels: readonly string[], value: number): void {
    if (this.get(metric, labels) !== value) this.write(metric.name, labels, value);
  }

  remove(metric: Metric, labels: readonly string[]): void {
    const key = keyOf(metric.name, labels);
    this.totals.delete(key);
    this.stored.set(
      metric.name,
      this.seen(metric).filter((other) => keyOf(metric.name, other) !== key),
    );
    this.touch(metric.name, labels);
  }

  /** A bucket is stored under its upper edge, with the count of its own stretch alone. */
  observe(metric: Metric, labels: readonly string[], exemplar: Exemplar): void {
    const bucket = [...labels, String(metric.buckets!.find((edge) => exemplar.value <= edge) ?? '+Inf')];
    // Journals are read in no fixed order, and the exemplar is the newest turn's.
    const isNewest = exemplar.at >= (this.exemplar(metric, bucket)?.at ?? 0);
    this.write(metric.name, bucket, this.get(metric, bucket) + 1, isNewest ? exemplar : undefined);
    this.add(metric, [...labels, 'sum'], exemplar.value);
  }

  /** Replaces all values of a metric that describes this moment, and so is not stored. Readings may repeat labels. */
  show(metric: Metric, values: [labels: readonly string[], value: number][] | number): void {
    const pairs = (typeof values === 'number' ? [[[], values] as const] : values).map(
      ([labels, value]) =>
        ['group' in metric.labels ? [this.group(labels[0]!), ...labels.slice(1)] : labels, value] as const,
    );
    // A series that is left out this time drops to zero, which is a change too.
    for (const labels of [...this.seen(metric), ...pairs.map(([changed]) => changed)]) this.touch(metric.name, labels);
    const current = new Map<string, number>();
    for (const [labels, value] of pairs) {
      const key = keyOf(metric.name, labels);
      const before = current.get(key) ?? 0;
      current.set(key, metric.greatest ? Math.max(before, value) : before + value);
    }
    this.current.set(metric, current);
  }

  private write(name: string, labels: readonly string[], value: number, exemplar?: Exemplar): void {
    const key = keyOf(name, labels);
    if (this.totals.get(key) === undefined) this.index(key);
    this.totals.set(key, value, exemplar);
    this.touch(name, labels);
  }

  private touch(name: string, labels: readonly string[]): void {
    let versions = this.versions.get(name);
    if (!versions) this.versions.set(name, (versions = new Map()));
    versions.set('', ++this.changes).set(labels[0] ?? '', this.changes);
  }

  private index(key: string): void {
    const [name, ...labels] = key.split(SEPARATOR) as [string, ...string[]];
    const all = this.stored.get(name) ?? [];
    this.stored.set(name, all);
    all.push(labels);
  }
}
