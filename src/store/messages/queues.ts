import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../clock.js';
import { needsAction } from '../../core/messages/entry.js';
import { isUnfinished, KEPT_MS, type QueueReading, type QueueRow } from '../../core/messages/evidence.js';
import type { QueueLedger, Stamps } from '../../ingest/queues/watch.js';
import type { Database } from '../database.js';
import { assess, listedIn, ROW_COLUMNS } from './assess.js';
import { groupIdOf } from './chats.js';
import { assessTasks } from './tasks.js';

const UNFINISHED = `status IN ('pending', 'claimed')`;
const TASK_OVERDUE_MS = 600_000;

/** The ledger's copy of NanoClaw's queues: numbers, times and states. */
export class Queues implements QueueLedger {
  /** Where the last call to `someBusyChats` stopped. */
  private busyAfter: [dueAt: number, chat: string] = [0, ''];
  private overdueBefore = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  /** The chats whose queues have been read. */
  chats(): string[] {
    return this.database.all<{ chat: string }>('SELECT chat FROM queues').map(({ chat }) => chat);
  }

  stampsOf(chat: string): Stamps | undefined {
    return this.database.get('SELECT inbound, outbound FROM queues WHERE chat = ?', chat);
  }

  firstUnfinished(chat: string): number {
    return this.database.get<{ seq: number }>(
      `SELECT coalesce(min(seq) FILTER (WHERE ${UNFINISHED}), max(seq) + 1, 0) AS seq FROM queue_rows WHERE chat = ?`,
      chat,
    )!.seq;
  }

  someBusyChats(limit: number): string[] {
    const now = this.clock.wall();
    const rows = this.database.all<{ dueAt: number; chat: string }>(
      `SELECT due_at AS dueAt, chat FROM queue_rows INDEXED BY queue_rows_unfinished
       WHERE ${UNFINISHED} AND (due_at, chat) > (?, ?) AND due_at <= ? ORDER BY due_at, chat LIMIT ?`,
      Math.max(this.busyAfter[0], now - KEPT_MS),
      this.busyAfter[1],
      now,
      limit,
    );
    const last = rows[limit - 1];
    this.busyAfter = last ? [last.dueAt, last.chat] : [0, ''];
    return [...new Set(rows.map(({ chat }) => chat))];
  }

  recordQueue(chat: string, { from, rows, undelivered }: QueueReading, { inbound, outbound }: Stamps): void {
    const { database } = this;
    const now = this.clock.wall();
    database.transaction(() => {
      database.run('INSERT OR REPLACE INTO queues VALUES (?, ?, ?, ?)', chat, inbound, outbound, now);
      const changed = this.replaceRows(chat, from, rows);
      const listed = listedIn(database, chat);
      const isListed = new Set(listed.map(({ id }) => id));
      const unfinished = new Set(rows.filter(isUnfinished).map(({ seq }) => String(seq)));
      const ids = [
        ...changed.flatMap(({ seq, status }) => (status !== 'done' || isListed.has(String(seq)) ? String(seq) : [])),
        // That a row is still unfinished after its turn has ended is news too.
        ...listed.flatMap(({ id, reason }) =>
          !['running', 'not_picked_up'].includes(reason) && unfinished.has(id) ? id : [],
        ),
      ];
      for (const id of new Set(ids)) assess(database, chat, id, now);
      if (changed.some(({ kind }) => kind === 'task')) assessTasks(database, chat);

      database.run('DELETE FROM undelivered WHERE chat = ?', chat);
      if (!undelivered) return;
      const row = [chat, groupIdOf(chat), undelivered.count, undelivered.at, Number(undelivered.deliveringAgain)];
      database.run('INSERT INTO undelivered VALUES (?, ?, ?, ?, ?)', ...row);
    });
  }

  /**
   * Counts a task's run as failed while it is long overdue, as when its container dies at each start. It must have been
   * overdue at the call before too, because a host that has just woken has had no time to start it.
   */
  markNeglectedTasks(): void {
    const { database } = this;
    const overdue = database.all<{ chat: string; seq: number }>(
      `SELECT chat, seq FROM queue_rows INDEXED BY queue_rows_unfinished
       WHERE ${UNFINISHED} AND due_at <= ? AND status = 'pending' AND kind = 'task' AND neglected IS NULL LIMIT 200`,
      this.clock.wall() - TASK_OVERDUE_MS,
    );
    for (const { chat, seq } of overdue.filter((row) => this.overdueBefore.has(`${row.chat}/${row.seq}`))) {
      database.transaction(() => {
        database.run('UPDATE queue_rows SET neglected = 1 WHERE chat = ? AND seq = ?', chat, seq);
        assessTasks(database, chat);
      });
    }
    this.overdueBefore = new Set(overdue.map(({ chat, seq }) => `${chat}/${seq}`));
  }

  /** A session that has been deleted delivers nothing more. What its journals showed to be lost stays listed. */
  forgetQueue(chat: string): void {
    const { database } = this;
    database.transaction(() => {
      for (const table of ['queues', 'queue_rows', 'undelivered', 'task_turns', 'failing_tasks'])
        database.run(`DELETE FROM ${table} WHERE chat = ?`, chat);
      for (const entry of listedIn(database, chat))
        if (!needsAction(entry)) database.run('DELETE FROM waiting WHERE chat = ? AND id = ?', chat, entry.id);
    });
  }

  /** Returns the rows that are new, have changed, or were unfinished and have gone. */
  private replaceRows(chat: string, from: number, rows: QueueRow[]): QueueRow[] {
    const { database } = this;
    const stored = database.all<QueueRow>(
      `SELECT ${ROW_COLUMNS} FROM queue_rows WHERE chat = ? AND seq >= ?`,
      chat,
      from,
    );
    const before = new Map(stored.map((row) => [row.seq, { ...row }]));
    const changed = rows.filter((row) => !isDeepStrictEqual(row, before.get(row.seq)));
    for (const { seq, kind, status, sentAt, dueAt, acknowledgedAt, series } of changed) {
      const row = [chat, seq, kind, status, sentAt, dueAt, acknowledgedAt, series];
      database.run('INSERT OR REPLACE INTO queue_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)', ...row);
    }
    for (const { seq } of rows) before.delete(seq);
    const gone = [...before.values()].filter(isUnfinished);
    for (const { seq } of gone) database.run('DELETE FROM queue_rows WHERE chat = ? AND seq = ?', chat, seq);
    return [...changed, ...gone];
  }
}
