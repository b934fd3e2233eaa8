import { isOpen } from '../../core/turns/turn.js';
import { packTurn, saveParts, TURN_PARTS_TABLE } from '../turn-body.js';
import { IndexWriter, TURN_INDEX_TABLES } from '../turn-index/writer.js';
import { addToIndex } from '../turns.js';
import { upgradeRunState, upgradeTurn, type OldTurn } from './format-1-turn.js';
import type { MigrationStep, Statements } from './step.js';

const TABLES = `
  ALTER TABLE turns RENAME TO format_1_turns;

  CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    id TEXT NOT NULL COLLATE NOCASE,
    trace_id TEXT COLLATE NOCASE, -- only where it cannot be read off the id
    thread_id TEXT COLLATE NOCASE,
    outcome TEXT NOT NULL,
    cause TEXT, -- set for a failure, and only then
    task TEXT, -- where NanoClaw's queue has named it
    started_at INTEGER NOT NULL,
    last_progress INTEGER, -- on the run's clock, while it is open
    export_after INTEGER, -- set while it waits to be exported
    export_refusals INTEGER NOT NULL DEFAULT 0,
    exported INTEGER NOT NULL DEFAULT 0,
    parts INTEGER NOT NULL, -- how many rows it has in turn_parts
    body TEXT NOT NULL, -- see turn-layout.ts
    UNIQUE (run, serial)
  );

  CREATE TABLE turn_aliases (id TEXT COLLATE NOCASE, turn INTEGER, PRIMARY KEY (id, turn)) WITHOUT ROWID;
  CREATE INDEX turn_aliases_turn ON turn_aliases (turn);`;

const INDEXES = `
  DROP TABLE format_1_turns;
  CREATE INDEX turns_id ON turns (id);
  CREATE INDEX turns_trace ON turns (trace_id) WHERE trace_id IS NOT NULL;
  CREATE INDEX turns_thread ON turns (thread_id, started_at);
  CREATE INDEX turns_open ON turns (outcome) WHERE outcome = 'open';
  CREATE INDEX turns_unexported ON turns (export_after, export_refusals) WHERE export_after IS NOT NULL;`;

function* batchesOf<Row extends { key: number }>(database: Statements, select: string): Generator<Row[]> {
  for (let last = 0; ;) {
    const rows = database.all<Row>(`${select} WHERE key > ? ORDER BY key LIMIT 500`, last);
    if (rows.length === 0) return;
    yield rows;
    last = rows.at(-1)!.key;
  }
}

function copyTurns(database: Statements): void {
  const select = 'SELECT key, body, (SELECT scope FROM runs WHERE runs.key = run) AS scope FROM format_1_turns';
  const kept =
    'key, run, serial, id, trace_id, thread_id, outcome, cause, started_at, export_after, export_refusals, exported';
  const copy = `INSERT INTO turns (${kept}, last_progress, parts, body) SELECT ${kept}, ?, ?, ? FROM format_1_turns WHERE key = ?`;
  for (const rows of batchesOf<{ key: number; body: string; scope: string }>(database, select)) {
    const index = new IndexWriter(database);
    for (const { key, body: old, scope } of rows) {
      const turn = upgradeTurn(JSON.parse(old) as OldTurn);
      const { body, parts } = packTurn(turn);
      database.run(copy, isOpen(turn) ? turn.lastProgress : null, parts.length, body, key);
      if (parts.length > 0) saveParts(database, key, parts);
      addToIndex(index, key, scope, turn);
    }
    index.finish();
  }
}

function upgradeRuns(database: Statements): void {
  for (const rows of batchesOf<{ key: number; body: string }>(database, 'SELECT key, body FROM runs')) {
    for (const { key, body } of rows) {
      const old = JSON.parse(body) as { state: Parameters<typeof upgradeRunState>[0]; unlisted: OldTurn[] };
      const run = { ...old, state: upgradeRunState(old.state), unlisted: old.unlisted.map(upgradeTurn) };
      database.run('UPDATE runs SET body = ? WHERE key = ?', JSON.stringify(run), key);
    }
  }
}

/** Each turn keeps its key, its verdicts and its place in the export queue. */
export const TURN_TABLES: MigrationStep[] = [
  TABLES,
  TURN_PARTS_TABLE,
  TURN_INDEX_TABLES,
  copyTurns,
  INDEXES,
  upgradeRuns,
];
