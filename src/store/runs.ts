import { isLive } from '../core/turns/fold.js';
import { resumeRun, type Run, type RunState, type Thread } from '../core/turns/run.js';
import { isListed, type Turn } from '../core/turns/turn.js';
import type { Missed } from '../ingest/missed.js';
import type { Database } from './database.js';
import { loadTurns } from './turns.js';

const LAST_DELETED = 'last deleted run';

export interface StoredRun {
  key: number;
  /** The group's folder name. A run's id is unique within it, whatever happens to the file's path. */
  scope: string;
  folder: string;
  run: Run;
  /** When its journal last grew, by the host's clock. */
  heardAt: number;
  /** What must be added to the journal's wall times to get the host's. */
  skew: number;
  missed?: Missed;
}

interface Body {
  state: RunState;
  threads: [string, Thread][];
  serials: number[];
  /** The turns that have no row yet. */
  unlisted: Turn[];
  skew: number;
  missed?: Missed;
}

export function findRun(database: Database, scope: string, id: string): number | undefined {
  return database.get<{ key: number }>('SELECT key FROM runs WHERE scope = ? AND id = ?', scope, id)?.key;
}

export function liveRuns(database: Database): number[] {
  return database.all<{ key: number }>('SELECT key FROM runs WHERE live').map(({ key }) => key);
}

/** Takes a key for a new run. `saveRun` fills the row in, in the same transaction. */
export function createRun(database: Database, scope: string, id: string, folder: string): number {
  const lastKey = `max(ifnull((SELECT max(key) FROM runs), 0), ifnull((SELECT value FROM meta WHERE key = '${LAST_DELETED}'), 0))`;
  return database.run(`INSERT INTO runs VALUES (${lastKey} + 1, ?, ?, ?, 0, 0, 0, '')`, scope, id, folder).key;
}

/** Its key is never used again, since rows in other tables can outlive it. */
export function deleteRun(database: Database, key: number): void {
  database.run('DELETE FROM runs WHERE key = ?', key);
  database.setMeta(LAST_DELETED, Math.max(key, database.meta(LAST_DELETED) ?? 0));
}

export function loadRun(database: Database, key: number, stallAfterMs: number): StoredRun | undefined {
  const row = database.get<{ scope: string; folder: string; heard_at: number; body: string }>(
    'SELECT scope, folder, heard_at, body FROM runs WHERE key = ?',
    key,
  );
  if (!row) return undefined;
  const { state, threads, serials, unlisted, skew, missed } = JSON.parse(row.body) as Body;
  const turns = loadTurns(database, key, serials);
  const run = resumeRun(state, threads, [...turns, ...unlisted], stallAfterMs);
  return {
    key,
    scope: row.scope,
    folder: row.folder,
    heardAt: row.heard_at,
    skew,
    missed,
    run,
  };
}

export function saveRun(database: Database, { key, run, heardAt, skew, missed }: StoredRun): void {
  const unlisted = [...run.turns.values()].filter((turn) => !isListed(turn));
  const body: Body = {
    state: run.state,
    threads: [...run.threads],
    serials: [...run.turns.keys()],
    unlisted,
    skew,
    missed,
  };
  const live = Number(isLive(run));
  database.run(
    'UPDATE runs SET live = ?, mono = ?, heard_at = ?, body = ? WHERE key = ?',
    live,
    run.state.mono,
    heardAt,
    JSON.stringify(body),
    key,
  );
}
