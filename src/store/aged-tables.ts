import { KEPT_DAYS } from '../core/trends/period.js';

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
  { table: 'incidents', column: 'closed_at', keepDays: KEPT_DAYS },
  // A message is listed for a week. A task's runs are kept for longer, so that a weekly one can fail twice in a row.
  { table: 'waiting', column: 'leaves_at', key: 'chat, id', keepDays: 1 },
  { table: 'deliveries', column: 'at', key: 'run, serial, id', keepDays: 8 },
  { table: 'chat_activity', column: 'ended_at', key: 'chat, answered, started_at, serial', keepDays: 8 },
  { table: 'undelivered', column: 'at', key: 'chat', keepDays: 8 },
  { table: 'queue_rows', column: `iif(kind = 'task', NULL, due_at)`, key: 'chat, seq', keepDays: 8 },
  { table: 'queue_rows', column: 'due_at', key: 'chat, seq', keepDays: 40 },
  { table: 'task_turns', column: 'started_at', key: 'chat, started_at, run, serial', keepDays: 40 },
  { table: 'failing_tasks', column: 'at', key: 'chat, task', keepDays: 40 },
  { table: 'trend_samples', column: 'forget_at', keepDays: 0 },
  { table: 'trend_hours', column: 'start', key: 'start, group_id, labels', keepDays: KEPT_DAYS + 1 },
  // A block of days goes once the last of them is too old.
  {
    table: 'trend_days',
    column: 'start + span',
    key: 'scope, dimension, span, start, value, model',
    keepDays: KEPT_DAYS,
  },
];
