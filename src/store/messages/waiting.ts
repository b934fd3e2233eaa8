import type { Clock } from '../../clock.js';
import { REASONS, type Entry, type Reason, type State } from '../../core/messages/entry.js';
import { KEPT_MS } from '../../core/messages/evidence.js';
import {
  TASK_LAPSES_AFTER_MS,
  type FailingTask,
  type NotPickedUp,
  type QueuedMessage,
  type Undelivered,
} from '../../core/messages/troubles.js';
import { DAY_MS } from '../../time-units.js';
import type { Database } from '../database.js';
import { Groups } from '../groups.js';
import type { Statements } from '../schema/step.js';

/**
 * A message that was sent while the host slept is old as soon as it is stored. It gets this long to be picked up,
 * which is enough for a container to start.
 */
export const PICK_UP_GRACE_MS = 10_000;

export interface WaitingFilter {
  /** A group's name or id, as a person typed it. */
  group?: string;
  reason?: Reason;
  limit?: number;
}

interface OverdueFilter {
  /** How long the service must have known of the message. */
  graceMs?: number;
  /** Leaves out the messages that fell due before this. */
  dueFrom?: number;
}

/** The messages of one group that wait for one reason. */
export interface WaitingCount {
  groupId: string;
  reason: Reason;
  state: State;
  count: number;
  oldestSentAt: number;
}

type Value = string | number;
type Row = Omit<Entry, 'state' | 'advice' | 'followUp'> & { followUp: number };

const ENTRIES = `
  SELECT coalesce(g.name, w.group_id) AS "group", w.group_id AS groupId, chat, message, sent_at AS sentAt, reason, since,
    t.id AS turnId, follow_up AS followUp, chat_answered_at AS chatAnsweredAt
  FROM waiting w LEFT JOIN turns t ON t.run = w.run AND t.serial = w.serial
    LEFT JOIN groups g ON g.id = w.group_id`;

/** What a turn's record needs of the entries whose latest turn it is, oldest first. */
export function owedBy(
  database: Statements,
  run: number,
  serial: number,
  now: number,
): Pick<Entry, 'message' | 'sentAt' | 'reason'>[] {
  const sql = `SELECT message, sent_at AS sentAt, reason FROM waiting INDEXED BY waiting_turn
               WHERE run = ? AND serial = ? AND leaves_at > ? ORDER BY sent_at, message`;
  return database.all(sql, run, serial, now);
}

/** Reads the ledger. The commands, the API, the pages, the notices and the metrics all count from here. */
export class Waiting {
  private readonly groups: Groups;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.groups = new Groups(database);
  }

  /** Oldest first. */
  list({ group, reason, limit }: WaitingFilter = {}): Entry[] {
    const conditions = new Map<string, Value>();
    if (group)
      conditions.set('w.group_id IN (SELECT value FROM json_each(?))', JSON.stringify(this.groups.idsNamed(group)));
    if (reason) conditions.set('reason = ?', reason);
    return this.select([...conditions.keys()], [...conditions.values()], limit);
  }

  /** A group's newest entries, oldest first. */
  newestIn(groupId: string, limit: number): Entry[] {
    return this.select(['w.group_id = ?'], [groupId], limit, 'DESC').reverse();
  }

  /** The entries whose latest turn is this one. `run` is the store's key. */
  ofTurn(run: number, serial: number): Entry[] {
    return this.select(['w.run = ?', 'w.serial = ?'], [run, serial]);
  }

  /** The messages on which NanoClaw ran out of tries. */
  givenUp(): Entry[] {
    return this.select([`reason IN ('gave_up', 'gave_up_after_work')`], []);
  }

  counts(): WaitingCount[] {
    return this.database
      .all<Omit<WaitingCount, 'state'>>(
        `SELECT group_id AS groupId, reason, count(*) AS count, min(sent_at) AS oldestSentAt
         FROM waiting WHERE leaves_at > ? GROUP BY reason, group_id`,
        this.clock.wall(),
      )
      .map((row) => ({ ...row, state: REASONS[row.reason].state }));
  }

  /** The groups in which a message has been due for `afterMs`, and has not been picked up. */
  notPickedUp(
    afterMs: number,
    { graceMs = Math.min(afterMs, PICK_UP_GRACE_MS), dueFrom = 0 }: OverdueFilter = {},
  ): NotPickedUp[] {
    const now = this.clock.wall();
    return this.database.all(
      `SELECT group_id AS groupId, min(since) AS since, count(*) AS count FROM waiting
       WHERE reason = 'not_picked_up' AND leaves_at > ? AND since >= ?
       GROUP BY group_id HAVING max(since <= ? AND noticed_at <= ?)`,
      now,
      dueFrom,
      now - afterMs,
      now - graceMs,
    );
  }

  /** One of the group's messages that fell due at `since`, and has not been picked up. */
  queuedSince(groupId: string, since: number): QueuedMessage | undefined {
    return this.database.get(
      `SELECT chat, message FROM waiting
       WHERE reason = 'not_picked_up' AND group_id = ? AND leaves_at > ? AND since = ? LIMIT 1`,
      groupId,
      this.clock.wall(),
      since,
    );
  }

  /** Of a message that is no longer overdue: whether it was taken, as opposed to deleted, given up on or too old. */
  wasPickedUp({ chat, message }: QueuedMessage): boolean {
    const sql = `SELECT 1 FROM queue_rows WHERE chat = ? AND seq = ? AND status != 'failed' AND sent_at > ?`;
    return this.database.get(sql, chat, message, this.clock.wall() - KEPT_MS) !== undefined;
  }

  /** False once a chat's session is deleted or no longer watched, which forgets its queue and its tasks' turns. */
  knowsChat(chat: string): boolean {
    const sql = 'SELECT 1 FROM queues WHERE chat = ? UNION ALL SELECT 1 FROM task_turns WHERE chat = ?';
    return this.database.get(sql, chat, chat) !== undefined;
  }

  undelivered(): Undelivered[] {
    return this.database
      .all<Omit<Undelivered, 'deliveringAgain'> & { again: number }>(
        'SELECT group_id AS groupId, chat, count, at, delivering_again AS again FROM undelivered WHERE at > ? ORDER BY at',
        this.clock.wall() - DAY_MS,
      )
      .map(({ again, ...row }) => ({ ...row, deliveringAgain: again === 1 }));
  }

  failingTasks(): FailingTask[] {
    return this.database.all(
      `SELECT f.group_id AS groupId, f.chat, f.task, failures, at, t.id AS turnId, t.cause
       FROM failing_tasks f LEFT JOIN turns t ON t.run = f.run AND t.serial = f.serial
       WHERE at > ? ORDER BY at`,
      this.clock.wall() - TASK_LAPSES_AFTER_MS,
    );
  }

  private select(conditions: string[], values: Value[], limit: number = -1, order: 'ASC' | 'DESC' = 'ASC'): Entry[] {
    const where = [...conditions, 'leaves_at > ?'].join(' AND ');
    const sql = `${ENTRIES} WHERE ${where} ORDER BY sent_at ${order}, message ${order} LIMIT ?`;
    return this.database
      .all<Row>(sql, ...values, this.clock.wall(), limit)
      .map((row) => ({ ...row, ...REASONS[row.reason], followUp: row.followUp === 1 }));
  }
}
