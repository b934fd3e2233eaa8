/**
 * A turn's sample is stored as the turn ends, and a job adds it to the rollups soon after. It is kept for a while
 * longer, so that it can be taken away again if the turn's ending is corrected.
 */
export const TREND_TABLES = `
  CREATE TABLE trend_samples (
    key INTEGER PRIMARY KEY,
    run INTEGER, -- null on a sample that takes an earlier one away
    serial INTEGER,
    started_at INTEGER NOT NULL,
    forget_at INTEGER, -- set once it is in the rollups
    body TEXT NOT NULL,
    UNIQUE (run, serial)
  );
  CREATE INDEX trend_samples_due ON trend_samples (forget_at);

  -- An hour has few turns, so it has one row for each mix of labels.
  CREATE TABLE trend_hours (
    start INTEGER, group_id TEXT, labels TEXT, measures BLOB NOT NULL, PRIMARY KEY (start, group_id, labels)
  ) WITHOUT ROWID;

  -- A day, or a block of days, has one row for each value of each dimension. An empty scope is all groups.
  -- Its rows reach 3 kB. WITHOUT ROWID would give each one over 1 kB a page of its own, and slow every search.
  CREATE TABLE trend_days (
    scope TEXT, dimension TEXT, span INTEGER, start INTEGER, value TEXT, model TEXT, measures BLOB NOT NULL,
    PRIMARY KEY (scope, dimension, span, start, value, model)
  )`;
