export interface AgedTable {
  table: string;
  /** A wall time in milliseconds, best indexed. A row in which it is null stays. */
  column: string;
  /** The columns of its primary key, for a table without a rowid. */
  key?: string;
  /** By default, `--retention-days`. */
  keepDays?: number;
}

/** The tables whose rows retention removes by age. */
export const AGED_TABLES: AgedTable[] = [
  { table: 'notices', column: 'posted_at' },
  { table: 'notice_threads', column: 'begun_at' },
  { table: 'incidents', column: 'closed_at', keepDays: 731 },
  // A message is listed for a week. A task's runs are kept for longer, so that a weekly one can fail twice in a row.
  { table: 'waiting', column: 'leaves_at', key: 'chat, id', keepDays: 1 },
  { table: 'deliveries', column: 'at', key: 'run, serial, id', keepDays: 8 },
  { table: 'chat_activity', column: 'ended_at', key: 'chat, answered, started_at, serial', keepDays: 8 },
  { table: 'undelivered', column: 'at', key: 'chat', keepDays: 8 },
  { table: 'queue_rows', column: `iif(kind = 'task', NULL, due_at)`, key: 'chat, seq', keepDays: 8 },
  { table: 'queue_rows', column: 'due_at', key: 'chat, seq', keepDays: 40 },
  { table: 'task_turns', column: 'started_at', key: 'chat, started_at, run, serial', keepDays: 40 },
  { table: 'failing_tasks', column: 'at', key: 'chat, task', keepDays: 40 },
];
