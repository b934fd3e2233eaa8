import type { Reason } from '../../core/messages/entry.js';
import type { Activity, Delivery, StoredRow } from '../../core/messages/evidence.js';
import { standingOf, type Evidence } from '../../core/messages/standing.js';
import type { Statements } from '../schema/step.js';
import { groupIdOf } from './chats.js';

/** The first few turns after a message decide its standing. */
const LATER_TURNS = 20;

export const ROW_COLUMNS =
  'seq, kind, status, sent_at AS sentAt, due_at AS dueAt, acknowledged_at AS acknowledgedAt, series';

const LATER = `
  SELECT started_at AS startedAt, serial, thread, ended_at AS endedAt FROM chat_activity
  WHERE chat = ? AND answered = ? AND started_at >= ? ORDER BY started_at, serial LIMIT ${LATER_TURNS}`;

function evidenceOf(database: Statements, chat: string, id: string): Evidence {
  const deliveries = database
    .all<{ body: string }>(
      'SELECT body FROM deliveries INDEXED BY deliveries_message WHERE chat = ? AND id = ?',
      chat,
      id,
    )
    .map(({ body }) => JSON.parse(body) as Delivery);
  const [row] = database.all<StoredRow>(
    `SELECT ${ROW_COLUMNS}, read_at AS readAt FROM queue_rows JOIN queues USING (chat) WHERE chat = ? AND seq = ?`,
    chat,
    id,
  );
  const starts = deliveries.flatMap(({ result, startedAt }) => (result === 'open' ? [] : startedAt));
  if (row?.status === 'failed') starts.push(row.dueAt);
  const activity = starts.flatMap((start) =>
    [true, false].flatMap((answered) =>
      database
        .all<Omit<Activity, 'answered'>>(LATER, chat, Number(answered), start)
        .map((turn) => ({ answered, ...turn })),
    ),
  );
  return { deliveries, row, activity };
}

/** Works one message's entry out afresh from the evidence, and stores or removes it. */
export function assess(database: Statements, chat: string, id: string, now: number): void {
  const evidence = evidenceOf(database, chat, id);
  const standing = standingOf(evidence, now);
  if (!standing) return void database.run('DELETE FROM waiting WHERE chat = ? AND id = ?', chat, id);
  const { delivery, sentAt, reason, since, chatAnsweredAt, leavesAt, changesAt } = standing;
  database.run(
    `INSERT OR REPLACE INTO waiting VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,
       coalesce((SELECT noticed_at FROM waiting WHERE chat = ?1 AND id = ?2 AND reason = ?6), ?8), ?9, ?10, ?11, ?12, ?13, ?14)`,
    chat,
    id,
    groupIdOf(chat),
    delivery?.message ?? evidence.row?.seq ?? null,
    sentAt,
    reason,
    since,
    now,
    delivery?.run ?? null,
    delivery?.serial ?? null,
    Number(delivery?.followUp ?? false),
    chatAnsweredAt,
    leavesAt,
    changesAt ?? null,
  );
}

export interface Listed {
  id: string;
  reason: Reason;
  chatAnsweredAt: number | null;
}

export function listedIn(database: Statements, chat: string): Listed[] {
  return database.all('SELECT id, reason, chat_answered_at AS chatAnsweredAt FROM waiting WHERE chat = ?', chat);
}

/** Works out again the entries that time alone has changed, as when a next try falls due. Returns whether there were any. */
export function assessOverdue(database: Statements, now: number): boolean {
  const sql = 'SELECT chat, id FROM waiting WHERE changes_at <= ? LIMIT 200';
  const overdue = database.all<{ chat: string; id: string }>(sql, now);
  for (const { chat, id } of overdue) assess(database, chat, id, now);
  return overdue.length > 0;
}
