/** Released, and never edited. */
export const FORMAT_1 = `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

  CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    scope TEXT NOT NULL, -- the group's folder name
    id TEXT NOT NULL,
    folder TEXT NOT NULL,
    live INTEGER NOT NULL,
    mono INTEGER NOT NULL,
    heard_at INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (scope, id)
  );
  CREATE INDEX runs_live ON runs (key) WHERE live;

  CREATE TABLE cursors (
    path TEXT PRIMARY KEY,
    offset INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    modified REAL NOT NULL,
    run INTEGER,
    finished INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX cursors_run ON cursors (run);

  CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    id TEXT NOT NULL COLLATE NOCASE,
    trace_id TEXT COLLATE NOCASE, -- only where it cannot be read off the id
    thread_id TEXT COLLATE NOCASE,
    grp TEXT NOT NULL COLLATE NOCASE,
    top_level INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    cause TEXT, -- set for a failure, and only then
    started_at INTEGER NOT NULL,
    export_after INTEGER, -- set while it waits to be exported
    export_refusals INTEGER NOT NULL DEFAULT 0,
    exported INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL,
    UNIQUE (run, serial)
  );
  CREATE INDEX turns_id ON turns (id);
  CREATE INDEX turns_trace ON turns (trace_id) WHERE trace_id IS NOT NULL;
  CREATE INDEX turns_thread ON turns (thread_id, started_at);
  CREATE INDEX turns_time ON turns (started_at, top_level, outcome);
  CREATE INDEX turns_group ON turns (grp, started_at, top_level, outcome);
  CREATE INDEX turns_outcome ON turns (outcome, started_at, grp, cause) WHERE outcome != 'completed';
  CREATE INDEX turns_failure ON turns (started_at, grp, outcome, top_level) WHERE cause IS NOT NULL;
  CREATE INDEX turns_cause ON turns (cause, started_at, grp, outcome) WHERE cause IS NOT NULL;
  CREATE INDEX turns_unexported ON turns (export_after, export_refusals) WHERE export_after IS NOT NULL;

  CREATE TABLE totals (series TEXT PRIMARY KEY, value REAL NOT NULL, exemplar TEXT) WITHOUT ROWID;

  CREATE TABLE notices (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    receiver TEXT NOT NULL,
    grp TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    not_before INTEGER NOT NULL,
    missed INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX notices_group ON notices (receiver, grp);
  `;
