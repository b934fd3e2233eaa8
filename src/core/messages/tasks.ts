import { SKEW_MS, type QueueRow } from './evidence.js';

/** A turn that a scheduled task began. */
export interface TaskTurn {
  run: number;
  serial: number;
  startedAt: number;
  /** Null while it runs, if it was interrupted, and if NanoClaw will try it again. */
  failed: boolean | null;
  endedAt: number | null;
}

export interface TaskStreak {
  /** Null for turns that no row of the queue accounts for. */
  series: string | null;
  failures: number;
  at: number;
  turn: TaskTurn | undefined;
}

export type TaskRow = Pick<QueueRow, 'seq' | 'status' | 'dueAt' | 'series'>;

/** A task's prompt has no number, so its turn belongs to the row that had last fallen due. `rows` is oldest first. */
function rowOfTurn<Row extends TaskRow>(rows: Row[], startedAt: number): Row | undefined {
  return (
    rows.findLast((row) => row.dueAt <= startedAt) ??
    rows.find((row) => row.dueAt <= startedAt + SKEW_MS && row.status !== 'pending')
  );
}

/** The series that a turn ran for. NanoClaw gives each series a session, so a lone series also names older turns. */
export function seriesOfTurn(rows: TaskRow[], startedAt: number): string | null {
  const row = rowOfTurn(rows, startedAt);
  return (row ?? (rows.every(({ series }) => series === rows[0]!.series) ? rows[0] : undefined))?.series ?? null;
}

/** The run of failures that each of a session's series is on, if any. Both lists are oldest first. */
export function streaksOf(rows: TaskRow[], turns: TaskTurn[]): TaskStreak[] {
  // A run that is delivered again is still one run, and its latest turn speaks for it.
  const latest = new Map<TaskRow | TaskTurn, TaskTurn>();
  for (const turn of turns) {
    const run = rowOfTurn(rows, turn.startedAt) ?? turn;
    // A turn can be read before its row is. It then seems part of the run before, whose failure still stands.
    if (turn.failed !== null || !latest.get(run)?.failed) latest.set(run, turn);
  }
  const runs = [
    ...[...latest].map(([row, turn]) => ({
      series: seriesOfTurn(rows, turn.startedAt),
      at: turn.endedAt ?? turn.startedAt,
      failed: turn.failed ?? ('status' in row && row.status === 'failed' ? true : null),
      turn,
    })),
    ...rows
      .filter((row) => !latest.has(row) && (row.status === 'done' || row.status === 'failed'))
      .map(({ series, dueAt, status }) => ({ series, at: dueAt, failed: status === 'failed', turn: undefined })),
  ].sort((a, b) => a.at - b.at);

  const streaks = new Map<string | null, TaskStreak>();
  for (const { series, at, failed, turn } of runs) {
    const streak = streaks.get(series);
    if (failed) streaks.set(series, { series, failures: (streak?.failures ?? 0) + 1, at, turn });
    // A run whose script found nothing to do has no turn, and does not show that turns work again.
    else if (failed === false && (turn || !streak?.turn)) streaks.delete(series);
  }
  return [...streaks.values()];
}
