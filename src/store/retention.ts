import { existsSync } from 'node:fs';
import { deleteCursor } from './cursors.js';
import type { Database } from './database.js';

const BATCH = 500;
export const MAX_TURNS_PER_GROUP = 1_000_000;
const FORGOTTEN_BEFORE = 'forgotten before';

/** A turn that started before this may have been pruned with its run, so it is never stored or counted again. */
export function forgottenBefore(database: Database): number {
  return database.meta(FORGOTTEN_BEFORE) ?? 0;
}

function* deleteTurns(database: Database, condition: string, ...values: (string | number)[]): Generator<void> {
  const batch = `SELECT key FROM turns WHERE ${condition} AND outcome != 'open' LIMIT ${BATCH}`;
  while (database.run(`DELETE FROM turns WHERE key IN (${batch})`, ...values).changes > 0) yield;
}

/** Removes what is older than `horizon`. It yields between batches, so that the service keeps answering. */
export function* prune(
  database: Database,
  horizon: number,
  maxPerGroup: number = MAX_TURNS_PER_GROUP,
): Generator<void> {
  yield* deleteTurns(database, 'started_at < ?', horizon);
  for (let group: string | undefined = ''; ;) {
    group = database.get<{ grp: string }>('SELECT grp FROM turns WHERE grp > ? ORDER BY grp LIMIT 1', group)?.grp;
    if (group === undefined) break;
    const excess = database.get<{ started_at: number }>(
      'SELECT started_at FROM turns WHERE grp = ? ORDER BY started_at DESC LIMIT 1 OFFSET ?',
      group,
      maxPerGroup - 1,
    );
    if (excess) yield* deleteTurns(database, 'grp = ? AND started_at < ?', group, excess.started_at);
    yield;
  }

  // A cursor stays as long as its file does, and a run as long as its cursor: they keep a pruned turn from returning.
  for (const [index, { path }] of database
    .all<{ path: string }>('SELECT path FROM cursors WHERE modified < ?', horizon)
    .entries()) {
    if (!existsSync(path)) deleteCursor(database, path);
    if (index % BATCH === 0) yield;
  }
  database.transaction(() => {
    const { changes } = database.run(
      `DELETE FROM runs WHERE heard_at < ? AND NOT live
       AND NOT EXISTS (SELECT 1 FROM cursors WHERE run = runs.key) AND NOT EXISTS (SELECT 1 FROM turns WHERE run = runs.key)`,
      horizon,
    );
    if (changes > 0) database.setMeta(FORGOTTEN_BEFORE, Math.max(horizon, forgottenBefore(database)));
  });
  database.run('DELETE FROM notices WHERE made_at < ?', horizon);
  database.run(`DELETE FROM meta WHERE key LIKE 'hold %' AND value < ?`, horizon);
  while (database.get<{ freelist_count: number }>('PRAGMA freelist_count')!.freelist_count > BATCH) {
    database.all(`PRAGMA incremental_vacuum(${BATCH})`);
    yield;
  }
}
