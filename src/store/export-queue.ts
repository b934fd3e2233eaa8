import type { Database } from './database.js';

/** The values of `turns.exported`, which is 0 until the backend has answered for the turn. */
const ANSWERS = { exported: 1, refused: 2 };
const BACKEND = 'export backend';
/** No turn is queued further ahead than this, so a later time is on the clock of an earlier process. */
const LONGEST_DELAY_MS = 5000;

const waits = (row: string): string => `(${row}.export_after IS NOT NULL)`;
const wasRefused = (row: string): string => `(${row}.exported = ${ANSWERS.refused})`;

/** Triggers keep the counts, because every scrape asks for them and the backlog can be a million turns. */
export const EXPORT_COUNTS = `
  CREATE TABLE export_counts (waiting INTEGER NOT NULL, refused INTEGER NOT NULL);
  INSERT INTO export_counts SELECT count(*), 0 FROM turns WHERE export_after IS NOT NULL;
  CREATE INDEX turns_refused ON turns (exported) WHERE exported = ${ANSWERS.refused};

  CREATE TRIGGER export_counts_insert AFTER INSERT ON turns WHEN ${waits('new')}
  BEGIN UPDATE export_counts SET waiting = waiting + 1; END;

  CREATE TRIGGER export_counts_update AFTER UPDATE OF export_after, exported ON turns
  WHEN ${waits('new')} != ${waits('old')} OR new.exported != old.exported
  BEGIN
    UPDATE export_counts SET
      waiting = waiting + ${waits('new')} - ${waits('old')},
      refused = refused + ${wasRefused('new')} - ${wasRefused('old')};
  END;

  CREATE TRIGGER export_counts_delete AFTER DELETE ON turns WHEN ${waits('old')} OR ${wasRefused('old')}
  BEGIN UPDATE export_counts SET waiting = waiting - ${waits('old')}, refused = refused - ${wasRefused('old')}; END;`;

export interface QueuedTurn {
  key: number;
  /** How often it has been postponed. */
  setbacks: number;
}

/** The turns that the backend has yet to answer for. Times are on this process's monotonic clock. */
export class ExportQueue {
  /** Until when each postponed turn waits. A restart may as well try them all again. */
  private readonly postponed = new Map<number, number>();

  constructor(private readonly database: Database) {}

  /** What one backend refused, another may take, and so may the same one in another encoding. */
  sendTo(fingerprint: number): void {
    if (this.database.meta(BACKEND) === fingerprint) return;
    this.database.run(`UPDATE turns SET exported = 0, export_after = 0 WHERE exported = ${ANSWERS.refused}`);
    this.database.setMeta(BACKEND, fingerprint);
  }

  due(now: number, limit: number): QueuedTurn[] {
    for (const [key, until] of this.postponed) if (until <= now) this.postponed.delete(key);
    const where = (comparison: '<=' | '>', time: number): QueuedTurn[] =>
      this.database.all(
        `SELECT key, export_refusals AS setbacks FROM turns
         WHERE export_after ${comparison} ? AND key NOT IN (SELECT value FROM json_each(?))
         ORDER BY export_after, export_refusals LIMIT ?`,
        time,
        JSON.stringify([...this.postponed.keys()]),
        limit,
      );
    const queued = where('<=', now);
    return queued.length > 0 ? queued : where('>', now + LONGEST_DELAY_MS);
  }

  finish(keys: number[], answer: keyof typeof ANSWERS): void {
    const sql = 'UPDATE turns SET exported = ?, export_after = NULL WHERE key IN (SELECT value FROM json_each(?))';
    this.database.run(sql, ANSWERS[answer], JSON.stringify(keys));
  }

  postpone(key: number, until: number): void {
    this.postponed.set(key, until);
    this.database.run('UPDATE turns SET export_refusals = export_refusals + 1 WHERE key = ?', key);
  }

  size(): { waiting: number; refused: number } {
    return this.database.get('SELECT waiting, refused FROM export_counts')!;
  }
}
