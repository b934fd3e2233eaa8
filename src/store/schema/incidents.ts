export const INCIDENT_TABLES = `
  CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    record TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX incidents_opened ON incidents (opened_at);
  CREATE INDEX incidents_open ON incidents (opened_at) WHERE closed_at IS NULL;
`;
