import { traceIdOf, withDashes } from '../core/turns/ids.js';
import { endOf, isListed, isSettled, transportOf, type Turn } from '../core/turns/turn.js';
import type { Statements } from './schema/step.js';
import { packTurn, readTurn, saveParts, type BodyRow } from './turn-body.js';
import { headOf, OPEN } from './turn-index/block.js';
import { IndexWriter } from './turn-index/writer.js';

const MAX_DURATION_MS = 2 ** 31 - 1;

export interface StoredTurn {
  run: number;
  groupId: string;
  turn: Turn;
}

/** What a turn's row has in B-trees. SQLite writes an index again whenever its column is set, even to the same value. */
interface Indexed {
  id: string;
  trace_id: string | null;
  outcome: string;
}

type Existing = Indexed & { key: number; parts: number; task: string | null; queued: number };

/** With any other way of handling a conflict, SQLite first copies each page that it touches, which doubles the time. */
const INSERT = `
  INSERT OR IGNORE INTO turns (run, serial, id, trace_id, thread_id, outcome, cause, started_at, last_progress, export_after, parts, body)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

const EXISTING = `
  SELECT key, id, trace_id, outcome, parts, task, export_after IS NOT NULL AS queued FROM turns WHERE run = ? AND serial = ?`;

/**
 * Stores turns that have changed. `exportAfter` is when one may be exported, once it has settled. Returns whether any
 * has begun or ended, or changed in another way that a filter can see.
 */
export function saveTurns(database: Statements, turns: Iterable<StoredTurn>, exportAfter: number): boolean {
  const index = new IndexWriter(database);
  for (const stored of turns) {
    if (isListed(stored.turn)) save(database, index, stored, Math.round(exportAfter));
    else {
      const existing = database.all<Existing>(EXISTING, stored.run, stored.turn.serial)[0];
      if (existing) remove(database, index, [existing.key]);
    }
  }
  return index.finish();
}

/** Names the scheduled task that began a turn, which only NanoClaw's queue knows. Returns whether the turn is stored. */
export function setTask(database: Statements, run: number, serial: number, task: string): boolean {
  const [row] = database.all<BodyRow & { scope: string }>(
    'SELECT t.key, t.body, parts, task, scope FROM turns t JOIN runs r ON r.key = run WHERE run = ? AND serial = ?',
    run,
    serial,
  );
  if (!row || row.task === task) return row !== undefined;
  database.run('UPDATE turns SET task = ? WHERE key = ?', task, row.key);
  const index = new IndexWriter(database);
  addToIndex(index, row.key, row.scope, readTurn(database, row), task);
  index.finish();
  return true;
}

/** Call it in a transaction. */
export function deleteTurns(database: Statements, keys: number[]): void {
  const index = new IndexWriter(database);
  remove(database, index, keys);
  index.finish();
}

export function loadTurns(database: Statements, run: number, serials: number[]): Turn[] {
  const sql =
    'SELECT key, body, parts, NULL AS task FROM turns WHERE run = ? AND serial IN (SELECT value FROM json_each(?))';
  return database.all<BodyRow>(sql, run, JSON.stringify(serials)).map((row) => readTurn(database, row));
}

/** Every turn, in the order of storing. It holds few in memory, and may be used in a migration. */
export function* storedTurns(database: Statements): Generator<StoredTurn & { key: number }> {
  const sql = `SELECT t.key, run, scope, t.body, parts, task FROM turns t CROSS JOIN runs r ON r.key = run
               WHERE t.key > ? ORDER BY t.key LIMIT 500`;
  for (let last = 0; ;) {
    const rows = database.all<BodyRow & { run: number; scope: string }>(sql, last);
    if (rows.length === 0) return;
    for (const row of rows) yield { key: row.key, run: row.run, groupId: row.scope, turn: readTurn(database, row) };
    last = rows.at(-1)!.key;
  }
}

export function addToIndex(index: IndexWriter, key: number, groupId: string, turn: Turn, task?: string | null): void {
  const end = endOf(turn);
  const kind = index.kindOf({
    groupId,
    topLevel: !turn.parent && turn.life.stage !== 'recovered',
    outcome: end?.outcome ?? 'open',
    cause: end?.cause ?? null,
    model: turn.model ?? null,
    version: turn.codexVersion ?? null,
    transport: transportOf(turn) ?? null,
    task: task ?? turn.task ?? null,
    warnings: [...new Set(turn.warnings.map(({ kind }) => kind))],
  });
  index.put(key, {
    kind,
    startedAt: turn.startedAt,
    duration: end ? Math.min(Math.max(0, Math.round(end.at - turn.start)), MAX_DURATION_MS) : OPEN,
    heads: { turn: headOf(turn.id), thread: headOf(turn.threadId), trace: headOf(ownTraceId(turn) ?? turn.id) },
  });
}

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Null where it can be read off the turn's id. */
function ownTraceId(turn: Turn): string | null {
  if (!turn.parent && UUID.test(turn.id)) return null;
  const traceId = traceIdOf(turn);
  return withDashes(traceId) === turn.id ? null : traceId;
}

function save(database: Statements, index: IndexWriter, { run, groupId, turn }: StoredTurn, due: number): void {
  const end = endOf(turn);
  const { body, parts } = packTurn(turn);
  const [traceId, outcome, cause] = [ownTraceId(turn), end?.outcome ?? 'open', end?.cause ?? null];
  const [lastProgress, exportAfter] = [end ? null : turn.lastProgress, isSettled(turn) ? due : null];
  const { serial, id, threadId, startedAt } = turn;
  const inserted = database.run(
    INSERT,
    run,
    serial,
    id,
    traceId,
    threadId,
    outcome,
    cause,
    startedAt,
    lastProgress,
    exportAfter,
    parts.length,
    body,
  );
  const old = inserted.changes > 0 ? undefined : database.all<Existing>(EXISTING, run, serial)[0]!;
  const key = old?.key ?? inserted.key;
  if (old) {
    const progress = 'UPDATE turns SET cause = ?, last_progress = ?, parts = ?, body = ? WHERE key = ?';
    database.run(progress, cause, lastProgress, parts.length, body, key);
    if (old.id !== id || old.trace_id !== traceId)
      database.run('UPDATE turns SET id = ?, trace_id = ? WHERE key = ?', id, traceId, key);
    if (old.outcome !== outcome || old.queued || exportAfter !== null)
      database.run(
        'UPDATE turns SET outcome = ?, export_after = iif(exported, NULL, ?) WHERE key = ?',
        outcome,
        exportAfter,
        key,
      );
  }
  if (parts.length > 0 || old?.parts) saveParts(database, key, parts);
  for (const alias of turn.aliases ?? []) database.run('INSERT OR IGNORE INTO turn_aliases VALUES (?, ?)', alias, key);
  addToIndex(index, key, groupId, turn, old?.task);
}

function remove(database: Statements, index: IndexWriter, keys: number[]): void {
  const among = 'IN (SELECT value FROM json_each(?))';
  database.run(`DELETE FROM turns WHERE key ${among}`, JSON.stringify(keys));
  database.run(`DELETE FROM turn_parts WHERE turn ${among}`, JSON.stringify(keys));
  database.run(`DELETE FROM turn_aliases WHERE turn ${among}`, JSON.stringify(keys));
  for (const key of keys) index.remove(key);
}
