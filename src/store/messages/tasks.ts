import { seriesOfTurn, streaksOf, type TaskRow, type TaskTurn } from '../../core/messages/tasks.js';
import type { Statements } from '../schema/step.js';
import { setTask } from '../turns.js';
import { groupIdOf } from './chats.js';

/** A run of failures is counted back this far. */
const NEWEST_RUNS = 200;
const ONE_TURN = 'chat = ? AND started_at = ? AND run = ? AND serial = ?';

type Place = Pick<TaskTurn, 'startedAt' | 'run' | 'serial'>;
type StoredTurn = Omit<TaskTurn, 'failed'> & { failed: number | null; series: string | null };

/** Without `turn`, the record at that place has turned out to be no turn. */
export function recordTaskTurn(database: Statements, chat: string, place: Place, turn: TaskTurn | undefined): void {
  const key = [chat, place.startedAt, place.run, place.serial];
  if (!turn) return void database.run(`DELETE FROM task_turns WHERE ${ONE_TURN}`, ...key);
  const failed = turn.failed === null ? null : Number(turn.failed);
  database.run('INSERT OR REPLACE INTO task_turns VALUES (?, ?, ?, ?, ?, ?, NULL)', ...key, turn.endedAt, failed);
}

/** Gives a session's task turns their series, and counts each series' run of failures afresh. */
export function assessTasks(database: Statements, chat: string): void {
  const rows = database
    .all<TaskRow>(
      `SELECT seq, iif(neglected, 'failed', status) AS status, due_at AS dueAt, series FROM queue_rows
       WHERE chat = ? AND kind = 'task' ORDER BY due_at DESC LIMIT ${NEWEST_RUNS}`,
      chat,
    )
    .reverse();
  const turnsWhere = (rest: string): StoredTurn[] =>
    database.all(
      `SELECT started_at AS startedAt, run, serial, ended_at AS endedAt, failed, series FROM task_turns WHERE chat = ? ${rest}`,
      chat,
    );
  const newest = turnsWhere(`ORDER BY started_at DESC LIMIT ${NEWEST_RUNS}`).reverse();
  const named = newest.filter(({ series }) => series !== null);

  for (const { startedAt, run, serial, ...turn } of rows[0] ? [...named, ...turnsWhere('AND series IS NULL')] : []) {
    const series = seriesOfTurn(rows, startedAt);
    if (series !== null && series !== turn.series && setTask(database, run, serial, series))
      database.run(`UPDATE task_turns SET series = ? WHERE ${ONE_TURN}`, series, chat, startedAt, run, serial);
  }

  const turns = newest.map((turn) => ({ ...turn, failed: turn.failed === null ? null : turn.failed === 1 }));
  const groupId = groupIdOf(chat);
  database.run('DELETE FROM failing_tasks WHERE chat = ?', chat);
  for (const { series, failures, at, turn } of streaksOf(rows, turns)) {
    const task = series ?? chat.slice(groupId.length + 1);
    const row = [chat, task, groupId, failures, at, turn?.run ?? null, turn?.serial ?? null];
    database.run('INSERT OR REPLACE INTO failing_tasks VALUES (?, ?, ?, ?, ?, ?, ?)', ...row);
  }
}
