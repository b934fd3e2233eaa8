import { existsSync } from 'node:fs';
import { DAY_MS } from '../time-units.js';
import { AGED_TABLES } from './aged-tables.js';
import { deleteCursor } from './cursors.js';
import type { Database } from './database.js';
import { forgetRun } from './forgotten.js';
import { deleteRun } from './runs.js';
import { countKinds, endedBefore, overfullGroups } from './turn-index/expiry.js';
import type { Mirror } from './turn-index/mirror.js';
import { deleteTurns } from './turns.js';

export const MAX_TURNS_PER_GROUP = 1_000_000;
const BATCH = 500;

export interface Retention {
  /** From `RetentionClock`, never straight from the wall clock. */
  now: number;
  days: number;
  maxPerGroup?: number;
}

/** Removes what is too old. It yields between batches, so that the service keeps answering. */
export function* prune(database: Database, index: Mirror, retention: Retention): Generator<void> {
  const { now, days, maxPerGroup = MAX_TURNS_PER_GROUP } = retention;
  const horizon = now - days * DAY_MS;
  yield* pruneTurns(database, endedBefore(index.readAll(), horizon));
  for (const { groupId, keepFrom } of overfullGroups(index.readAll(), maxPerGroup))
    yield* pruneTurns(database, endedBefore(index.readAll(), keepFrom, groupId));
  yield;
  pruneKinds(database, index.readAll());
  yield* pruneRuns(database, horizon);
  for (const { table, column, key = 'rowid', keepDays = days } of AGED_TABLES) {
    const sql = `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${table} WHERE ${column} < ? LIMIT ${BATCH})`;
    while (database.run(sql, now - keepDays * DAY_MS).changes > 0) yield;
  }
  while (database.get<{ freelist_count: number }>('PRAGMA freelist_count')!.freelist_count > BATCH) {
    database.exec(`PRAGMA incremental_vacuum(${BATCH})`);
    yield;
  }
}

function* pruneTurns(database: Database, batches: Iterable<number[]>): Generator<void> {
  for (const keys of batches) {
    database.transaction(() => deleteTurns(database, keys));
    yield;
  }
}

function pruneKinds(database: Database, index: Mirror): void {
  const counts = countKinds(index);
  const unused = [...index.kinds.keys()].filter((kind) => counts[kind] === 0);
  database.transaction(() => {
    database.run('DELETE FROM turn_kinds WHERE key IN (SELECT value FROM json_each(?))', JSON.stringify(unused));
    // The index in memory has just seen that these are empty.
    database.run('DELETE FROM turn_blocks WHERE bytes IS NULL');
  });
  if (unused.length > 0) index.forgetKinds(unused);
}

/** A cursor stays as long as its file does, and a run as long as its cursor: they keep a pruned turn from returning. */
function* pruneRuns(database: Database, horizon: number): Generator<void> {
  const cursors = database.all<{ path: string }>('SELECT path FROM cursors WHERE modified < ?', horizon);
  for (const [at, { path }] of cursors.entries()) {
    if (!existsSync(path)) deleteCursor(database, path);
    if (at % BATCH === 0) yield;
  }
  const batch = `
    SELECT key, scope, id, mono FROM runs WHERE heard_at < ? AND NOT live
    AND NOT EXISTS (SELECT 1 FROM cursors WHERE run = runs.key) AND NOT EXISTS (SELECT 1 FROM turns WHERE run = runs.key)
    LIMIT ${BATCH}`;
  const pruneSome = (): number => {
    const runs = database.all<{ key: number; scope: string; id: string; mono: number }>(batch, horizon);
    for (const { key, scope, id, mono } of runs) {
      deleteRun(database, key);
      forgetRun(database, scope, id, mono);
    }
    return runs.length;
  };
  while (database.transaction(pruneSome) === BATCH) yield;
}
