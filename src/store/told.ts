import type { Told } from '../core/incidents/news.js';
import type { Database } from './database.js';

/** It runs while turns still have their format 1 bodies. */
export const TOLD_TABLE = `
  CREATE TABLE told (run INTEGER, serial INTEGER, body TEXT NOT NULL, PRIMARY KEY (run, serial)) WITHOUT ROWID;
  INSERT INTO told SELECT run, serial, body -> 'told' FROM turns WHERE body -> 'told' IS NOT NULL`;

export function loadTold(database: Database, run: number, serial: number): Told {
  const row = database.get<{ body: string }>('SELECT body FROM told WHERE run = ? AND serial = ?', run, serial);
  return row ? (JSON.parse(row.body) as Told) : { alerts: [] };
}

export function saveTold(database: Database, run: number, serial: number, told: Told): void {
  database.run('INSERT OR REPLACE INTO told VALUES (?, ?, ?)', run, serial, JSON.stringify(told));
}
