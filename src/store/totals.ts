import type { Statements } from './schema/step.js';

/** No label value has a control character in it, so two series can never share a key. */
const SEPARATOR = '\t';

/** Kept like a metric, by group id: the groups that have series. The value is 0 until a group's history is read. */
export const KNOWN_GROUP = 'groups';
/** Likewise, by name: the groups whose totals of format 1 could be tied to no id. */
export const UNCLAIMED_GROUP = 'unclaimed';

export interface Exemplar {
  traceId: string;
  value: number;
  /** Wall milliseconds. */
  at: number;
}

interface Total {
  name: string;
  labels: readonly string[];
  value: number;
  exemplar?: Exemplar;
}

export function seriesKey(parts: readonly string[]): string {
  return parts.join(SEPARATOR);
}

/** Journals are read in no fixed order, so the later exemplar is not always the one that comes later. */
function isLater(exemplar: Exemplar, than: Exemplar | undefined): boolean {
  return !than || exemplar.at > than.at || (exemplar.at === than.at && exemplar.traceId > than.traceId);
}

/** The counters and histograms, which survive a restart. They are kept in memory and written through. */
export class Totals {
  private readonly byName = new Map<string, Map<string, Total>>();
  private readonly unsaved = new Set<Total>();
  private readonly deleted = new Set<string>();

  constructor(private readonly database: Statements) {
    const rows = database.all<{ series: string; value: number; exemplar: string | null }>('SELECT * FROM totals');
    for (const { series, value, exemplar } of rows) {
      const [name, ...labels] = series.split(SEPARATOR);
      Object.assign(this.totalOf(name!, labels), {
        value,
        exemplar: exemplar ? (JSON.parse(exemplar) as Exemplar) : undefined,
      });
    }
  }

  names(): string[] {
    return [...this.byName.keys()];
  }

  labelsOf(name: string): (readonly string[])[] {
    return [...(this.byName.get(name)?.values() ?? [])].map(({ labels }) => labels);
  }

  get(name: string, labels: readonly string[]): number | undefined {
    return this.byName.get(name)?.get(seriesKey(labels))?.value;
  }

  exemplar(name: string, labels: readonly string[]): Exemplar | undefined {
    return this.byName.get(name)?.get(seriesKey(labels))?.exemplar;
  }

  set(name: string, labels: readonly string[], value: number): void {
    const total = this.totalOf(name, labels);
    total.value = value;
    this.unsaved.add(total);
  }

  add(name: string, labels: readonly string[], amount: number, exemplar?: Exemplar): void {
    const total = this.totalOf(name, labels);
    total.value += amount;
    if (exemplar && isLater(exemplar, total.exemplar)) total.exemplar = exemplar;
    this.unsaved.add(total);
  }

  delete(name: string, labels: readonly string[]): void {
    this.unsaved.delete(this.totalOf(name, labels));
    this.byName.get(name)!.delete(seriesKey(labels));
    this.deleted.add(seriesKey([name, ...labels]));
  }

  /** Call it in the transaction that stores the turns and cursors from which the changes came. */
  save(): void {
    for (const series of this.deleted) this.database.run('DELETE FROM totals WHERE series = ?', series);
    for (const { name, labels, value, exemplar } of this.unsaved) {
      const row = [seriesKey([name, ...labels]), value, exemplar ? JSON.stringify(exemplar) : null];
      this.database.run('INSERT OR REPLACE INTO totals VALUES (?, ?, ?)', ...row);
    }
    this.deleted.clear();
    this.unsaved.clear();
  }

  private totalOf(name: string, labels: readonly string[]): Total {
    let totals = this.byName.get(name);
    if (!totals) this.byName.set(name, (totals = new Map()));
    const key = seriesKey(labels);
    let total = totals.get(key);
    if (!total) totals.set(key, (total = { name, labels, value: 0 }));
    return total;
  }
}
