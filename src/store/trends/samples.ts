import { negated } from '../../core/trends/measures.js';
import type { Sample } from '../../core/trends/sample.js';
import type { Statements } from '../schema/step.js';

export type DatedSample = Sample & { startedAt: number };

const INSERT = 'INSERT OR IGNORE INTO trend_samples VALUES (NULL, ?, ?, ?, NULL, ?)';

/** Makes this the turn's sample, in place of any that it had. Without one, the turn is open again. */
export function restate(database: Statements, run: number, serial: number, sample: DatedSample | undefined): void {
  const insert = (): boolean => {
    const { startedAt, labels, measures } = sample!;
    return database.run(INSERT, run, serial, startedAt, JSON.stringify({ labels, measures })).changes > 0;
  };
  if (sample && insert()) return;
  const [old] = database.all<{ started_at: number; forget_at: number | null; body: string }>(
    'DELETE FROM trend_samples WHERE run = ? AND serial = ? RETURNING started_at, forget_at, body',
    run,
    serial,
  );
  // The key of a run that has been pruned can be given to another.
  const sameTurn = old && old.started_at === (sample?.startedAt ?? old.started_at);
  if (sameTurn && old.forget_at !== null) {
    const { labels, measures } = JSON.parse(old.body) as Sample;
    database.run(INSERT, null, null, old.started_at, JSON.stringify({ labels, measures: negated(measures) }));
  }
  if (sample) insert();
}

/**
 * The samples that are not in the rollups yet, oldest first. A task's name is known only once NanoClaw's queue has been
 * read, so it is taken from the turn as it is now.
 */
export function pendingSamples(database: Statements, limit: number = -1): (DatedSample & { key: number })[] {
  const rows = database.all<{ key: number; startedAt: number; body: string; task: string | null }>(
    `SELECT s.key, s.started_at AS startedAt, s.body, task FROM trend_samples s LEFT JOIN turns USING (run, serial)
     WHERE forget_at IS NULL ORDER BY s.key LIMIT ?`,
    limit,
  );
  return rows.map(({ key, startedAt, body, task }) => {
    const { labels, measures } = JSON.parse(body) as Sample;
    return { key, startedAt, labels: { ...labels, task: task ?? labels.task }, measures };
  });
}
