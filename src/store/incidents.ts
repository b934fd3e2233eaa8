import type { IncidentRecord } from '../core/incidents/record.js';
import type { Database } from './database.js';

/** The incidents that are open and those that have been, oldest first. */
export class IncidentLog {
  constructor(private readonly database: Database) {}

  open(): IncidentRecord[] {
    return this.select('closed_at IS NULL');
  }

  /** Those that opened from `since` and before `until`. */
  between(since: number, until: number): IncidentRecord[] {
    return this.select('opened_at >= ? AND opened_at < ?', since, until);
  }

  private select(condition: string, ...values: number[]): IncidentRecord[] {
    return this.database
      .all<{ record: string }>(`SELECT record FROM incidents WHERE ${condition} ORDER BY opened_at`, ...values)
      .map(({ record }) => JSON.parse(record) as IncidentRecord);
  }
}
