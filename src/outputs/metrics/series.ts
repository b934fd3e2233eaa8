import type { Groups } from '../../store/groups.js';
import { KNOWN_GROUP, seriesKey, UNCLAIMED_GROUP, type Exemplar, type Totals } from '../../store/totals.js';
import { MAX_GROUPS, METRICS, OVERFLOW } from './catalogue.js';
import type { Metric } from './metric.js';

export type Reading = [labels: readonly string[], value: number];

export interface ShownGroup {
  /** What its series are kept under: its id, or `OVERFLOW`. */
  place: string;
  /** The value of its `group` label. */
  label: string;
  /** Its journals are being read for the first time. */
  isNew: boolean;
}

/**
 * The value of every series. Callers give a group's id as the first label, and never its name, so that a rename
 * loses nothing.
 */
export class Series {
  private readonly current = new Map<Metric, Map<string, Reading>>();
  private readonly versions = new Map<Metric, number>();
  private readonly groupVersions = new Map<string, number>();
  /** The groups that have series of their own. */
  private readonly places: Set<string>;
  /** The groups that found no place free. They ask again once a group has left. */
  private readonly overflowing = new Set<string>();

  constructor(
    private readonly totals: Totals,
    private readonly groups: Groups,
  ) {
    this.places = new Set(totals.labelsOf(KNOWN_GROUP).map(([id]) => id!));
  }

  /** What a group's series are kept under. From the first call, they exist at zero. */
  place(id: string): string {
    if (this.places.has(id)) return id;
    if (this.overflowing.has(id)) return this.place(OVERFLOW);
    if (this.groups.get(id)?.present === false) return id;
    if (id !== OVERFLOW && !this.hasRoom()) {
      this.overflowing.add(id);
      return this.place(OVERFLOW);
    }
    this.places.add(id);
    this.totals.set(KNOWN_GROUP, [id], 0);
    this.claimOldTotals(id);
    return id;
  }

  /** The groups that are there now, each under its current name. */
  shownGroups(): ShownGroup[] {
    this.dropDeparted();
    const taken = new Set<string>();
    return [...this.places].sort().map((place) => {
      // Two series with the same labels would fail the whole scrape, so a namesake goes by its id.
      const name = this.groups.nameOf(place);
      const label = [name, place].find((candidate) => !taken.has(candidate)) ?? `${name} (${place})`;
      taken.add(label);
      return { place, label, isNew: this.totals.get(KNOWN_GROUP, [place]) === 0 };
    });
  }

  /** Call it when no journal waits to be read. No group is new after that. Returns whether one was. */
  historyIsRead(): boolean {
    const fresh = [...this.places].filter((id) => !this.totals.get(KNOWN_GROUP, [id]));
    for (const id of fresh) this.totals.set(KNOWN_GROUP, [id], 1);
    return fresh.length > 0;
  }

  /** Here and in `exemplar` and `seen`, a group is given by its place. */
  get(metric: Metric, labels: readonly string[]): number {
    const current = this.current.get(metric);
    return (current ? current.get(seriesKey(labels))?.[1] : this.totals.get(metric.name, labels)) ?? 0;
  }

  exemplar(metric: Metric, labels: readonly string[]): Exemplar | undefined {
    return this.totals.exemplar(metric.name, labels);
  }

  /** The label values of each series of the metric that has been given a value. */
  seen(metric: Metric): (readonly string[])[] {
    const current = this.current.get(metric);
    return current ? [...current.values()].map(([labels]) => labels) : this.totals.labelsOf(metric.name);
  }

  /** Changes whenever one of the metric's values does. */
  version(metric: Metric): number {
    return this.versions.get(metric) ?? 0;
  }

  /** Changes whenever one of the group's histograms does. */
  groupVersion(place: string): number {
    return this.groupVersions.get(place) ?? 0;
  }

  add(metric: Metric, labels: readonly string[], amount: number = 1): void {
    if (amount > 0) this.increase(metric, this.placed(metric, labels), amount);
  }

  /** A bucket is stored under its upper edge, with the count of its own stretch alone. */
  observe(metric: Metric, labels: readonly string[], exemplar: Exemplar): void {
    const placed = this.placed(metric, labels);
    const edge = metric.buckets!.find((upper) => exemplar.value <= upper) ?? '+Inf';
    this.increase(metric, [...placed, String(edge)], 1, exemplar);
    this.increase(metric, [...placed, 'sum'], exemplar.value);
  }

  /** Replaces all values of a metric that is worked out at each scrape. Readings may repeat their labels. */
  show(metric: Metric, readings: Reading[] | number): void {
    const shown = new Map<string, Reading>();
    for (const [given, value] of typeof readings === 'number' ? [[[], readings] as Reading] : readings) {
      const labels = this.placed(metric, given);
      const earlier = shown.get(seriesKey(labels))?.[1] ?? 0;
      shown.set(seriesKey(labels), [labels, metric.greatest ? Math.max(earlier, value) : earlier + value]);
    }
    const before = this.current.get(metric);
    const same = before?.size === shown.size && [...shown].every(([key, [, value]]) => before.get(key)?.[1] === value);
    if (!same) this.touch(metric);
    this.current.set(metric, shown);
  }

  private placed(metric: Metric, labels: readonly string[]): readonly string[] {
    if (!('group' in metric.labels)) return labels;
    const place = this.place(labels[0]!);
    return place === labels[0] ? labels : [place, ...labels.slice(1)];
  }

  private increase(metric: Metric, labels: readonly string[], amount: number, exemplar?: Exemplar): void {
    this.totals.add(metric.name, labels, amount, exemplar);
    if (metric.type === 'histogram') this.groupVersions.set(labels[0]!, this.groupVersion(labels[0]!) + 1);
    this.touch(metric);
  }

  private touch(metric: Metric): void {
    this.versions.set(metric, this.version(metric) + 1);
  }

  private hasRoom(): boolean {
    const isFull = (): boolean => this.places.size - Number(this.places.has(OVERFLOW)) >= MAX_GROUPS;
    if (isFull()) this.dropDeparted();
    return !isFull();
  }

  /** Their totals stay in the store, because a folder can come back, as in a rollback. */
  private dropDeparted(): void {
    for (const id of this.places) {
      if (this.groups.get(id)?.present !== false) continue;
      this.places.delete(id);
      this.totals.delete(KNOWN_GROUP, [id]);
      this.overflowing.clear();
    }
  }

  /** Format 1 kept totals by name. Where no run was left to give the id, they wait for a group of that name. */
  private claimOldTotals(id: string): void {
    const name = this.groups.nameOf(id);
    if (this.totals.get(UNCLAIMED_GROUP, [name]) === undefined) return;
    this.totals.delete(UNCLAIMED_GROUP, [name]);
    if (name === id) return;
    for (const metric of Object.values<Metric>(METRICS)) {
      const own = 'group' in metric.labels ? this.totals.labelsOf(metric.name).filter(([old]) => old === name) : [];
      for (const labels of own) {
        this.increase(metric, labels.with(0, id), this.get(metric, labels), this.exemplar(metric, labels));
        this.totals.delete(metric.name, labels);
      }
    }
  }
}
