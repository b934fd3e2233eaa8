import type { Database } from './database.js';

/** The turns that the backend has yet to acknowledge. Times are on this process's monotonic clock. */
export class ExportQueue {
  constructor(private readonly database: Database) {
    database.run('UPDATE turns SET export_after = 0 WHERE export_after > 0');
  }

  due(now: number, limit: number): { key: number; refusals: number }[] {
    return this.database.all(
      'SELECT key, export_refusals AS refusals FROM turns WHERE export_after <= ? ORDER BY export_after LIMIT ?',
      now,
      limit,
    );
  }

  acknowledge(keys: number[]): void {
    const sql = 'UPDATE turns SET exported = 1, export_after = NULL WHERE key IN (SELECT value FROM json_each(?))';
    this.database.run(sql, JSON.stringify(keys));
  }

  refuse(key: number, retryAt: number): void {
    const sql =
      'UPDATE turns SET export_after = ?, export_refusals = export_refusals + 1 WHERE key = ? AND export_after IS NOT NULL';
    this.database.run(sql, Math.round(retryAt), key);
  }

  size(): { waiting: number; refused: number } {
    return this.database.get(
      'SELECT count(*) AS waiting, total(export_refusals > 0) AS refused FROM turns WHERE export_after IS NOT NULL',
    )!;
  }
}
