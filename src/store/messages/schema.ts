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
    PRIMARY KEY (chat, id)
  ) WITHOUT ROWID;
  CREATE INDEX waiting_time ON waiting (sent_at, message);
  CREATE INDEX waiting_group ON waiting (group_id, sent_at, message);
  CREATE INDEX waiting_turn ON waiting (run, serial);
  CREATE INDEX waiting_reason ON waiting (reason, group_id);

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
