import type { Database } from './database.js';

export interface Exemplar {
  traceId: string;
  value: number;
  /** Wall milliseconds. */
  at: number;
}

/** The numbers behind the metrics that survive a restart. They are kept in memory and written through. */
export class Totals {
  private readonly values = new Map<string, number>();
  private readonly exemplars = new Map<string, Exemplar>();
  private readonly unsaved = new Set<string>();

  constructor(private readonly database: Database) {
    for (const { series, value, exemplar } of database.all<{ series: string; value: number; exemplar: string | null }>(
      'SELECT * FROM totals',
    )) {
      this.values.set(series, value);
      if (exemplar) this.exemplars.set(series, JSON.parse(exemplar) as Exemplar);
    }
  }

  series(): Iterable<string> {
    return this.values.keys();
  }

  get(series: string): number | undefined {
    return this.values.get(series);
  }

  exemplar(series: string): Exemplar | undefined {
    return this.exemplars.get(series);
  }

  set(series: string, value: number, exemplar?: Exemplar): void {
    this.values.set(series, value);
    if (exemplar) this.exemplars.set(series, exemplar);
    this.unsaved.add(series);
  }

  delete(series: string): void {
    this.values.delete(series);
    this.unsaved.add(series);
  }

  /** Call it in the transaction that stores the turns and cursors from which the changes came. */
  save(): void {
    for (const series of this.unsaved) {
      const value = this.values.get(series);
      const exemplar = this.exemplars.get(series);
      if (value === undefined) this.database.run('DELETE FROM totals WHERE series = ?', series);
      else
        this.database.run(
          'INSERT OR REPLACE INTO totals VALUES (?, ?, ?)',
          series,
          value,
          exemplar ? JSON.stringify(exemplar) : null,
        );
    }
    this.unsaved.clear();
  }
}
