/** The ledger works out `waiting` and `failing_tasks` from the evidence in its other tables. */
export const LEDGER_TABLES = `
  CREATE TABLE waiting (
    chat TEXT NOT NULL,
    id TEXT NOT NULL, -- the message's number, or for other clients its turn and steer
    group_id TEXT NOT NULL,
    message INTEGER,
    sent_at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    since INTEGER NOT NULL,
    noticed_at INTEGER NOT NULL, -- when the service first saw it waiting for this reason
    run INTEGER,
    serial INTEGER,
    follow_up INTEGER NOT NULL,
    chat_answered_at INTEGER,
    leaves_at INTEGER NOT NULL,
    changes_at INTEGER, -- when time alone will change the reason
    PRIMARY KEY (chat, id)
  ) WITHOUT ROWID;
  CREATE INDEX waiting_time ON waiting (sent_at, message);
  CREATE INDEX waiting_group ON waiting (group_id, sent_at, message);
  CREATE INDEX waiting_turn ON waiting (run, serial);
  CREATE INDEX waiting_reason ON waiting (reason, group_id, leaves_at, sent_at, since, noticed_at);
  CREATE INDEX waiting_changes ON waiting (changes_at) WHERE changes_at IS NOT NULL;

  CREATE TABLE deliveries (
    run INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    id TEXT NOT NULL,
    chat TEXT NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, serial, id)
  ) WITHOUT ROWID;
  CREATE INDEX deliveries_message ON deliveries (chat, id);

  CREATE TABLE chat_activity (
    chat TEXT NOT NULL,
    answered INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    thread TEXT,
    ended_at INTEGER NOT NULL,
    PRIMARY KEY (chat, answered, started_at, serial)
  ) WITHOUT ROWID;

  CREATE TABLE queues (
    chat TEXT PRIMARY KEY,
    inbound REAL NOT NULL, -- the stamps of its two files
    outbound REAL NOT NULL,
    read_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE queue_rows (
    chat TEXT NOT NULL,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    acknowledged_at INTEGER,
    series TEXT,
    neglected INTEGER, -- set on a task's run that has long been due
    PRIMARY KEY (chat, seq)
  ) WITHOUT ROWID;
  CREATE INDEX queue_rows_unfinished ON queue_rows (due_at) WHERE status IN ('pending', 'claimed');
  CREATE INDEX queue_rows_tasks ON queue_rows (chat, due_at) WHERE kind = 'task';

  CREATE TABLE task_turns (
    chat TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    run INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    ended_at INTEGER,
    failed INTEGER,
    series TEXT,
    PRIMARY KEY (chat, started_at, run, serial)
  ) WITHOUT ROWID;

  CREATE TABLE failing_tasks (
    chat TEXT NOT NULL,
    task TEXT NOT NULL,
    group_id TEXT NOT NULL,
    failures INTEGER NOT NULL,
    at INTEGER NOT NULL,
    run INTEGER,
    serial INTEGER,
    PRIMARY KEY (chat, task)
  ) WITHOUT ROWID;

  CREATE TABLE undelivered (
    chat TEXT PRIMARY KEY,
    group_id TEXT NOT NULL,
    count INTEGER NOT NULL,
    at INTEGER NOT NULL,
    delivering_again INTEGER NOT NULL
  ) WITHOUT ROWID;
  `;
