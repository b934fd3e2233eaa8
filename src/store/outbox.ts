import type { Database } from './database.js';

/** Per group, so that one group's flood cannot push out another's notice. */
const MAX_PER_GROUP = 2000;
/** No notice is held longer than this, so a later time means that the wall clock has jumped back. */
export const LONGEST_HOLD_MS = 10 * 60_000;

export interface Letter {
  key: number;
  madeAt: number;
  /** Above 0 if it was held back. */
  notBefore: number;
  body: string;
}

/** Notices on their way. They are stored with the facts that caused them, and removed once they have arrived. */
export class Outbox {
  constructor(private readonly database: Database) {}

  post(receiver: string, group: string, body: string, when: { now: number; notBefore: number; missed: boolean }): void {
    const { now, notBefore, missed } = when;
    this.database.run(
      'INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?)',
      receiver,
      group,
      now,
      notBefore,
      Number(missed),
      body,
    );
  }

  /** Drops a group's oldest notices beyond the limit, and returns how many. */
  trim(receiver: string, group: string): number {
    const newest = `SELECT key FROM notices WHERE receiver = ?1 AND grp = ?2 ORDER BY key DESC LIMIT 1 OFFSET ${MAX_PER_GROUP}`;
    return this.database.run(
      `DELETE FROM notices WHERE receiver = ?1 AND grp = ?2 AND key <= (${newest})`,
      receiver,
      group,
    ).changes;
  }

  /** `missed` chooses those about what ended while the service was not running. */
  due(receiver: string, now: number, missed: boolean): Letter[] {
    return this.database.all(
      'SELECT key, made_at AS madeAt, not_before AS notBefore, body FROM notices WHERE receiver = ? AND missed = ? AND not_before NOT BETWEEN ? AND ? ORDER BY key',
      receiver,
      Number(missed),
      now + 1,
      now + LONGEST_HOLD_MS,
    );
  }

  /** How many should have gone by now. Repeats that are being held back on purpose are not a backlog. */
  backlog(receiver: string, now: number): number {
    return this.database.get<{ count: number }>(
      'SELECT count(*) AS count FROM notices WHERE receiver = ? AND not_before <= ?',
      receiver,
      now,
    )!.count;
  }

  hold(letters: Letter[], notBefore: number): void {
    this.database.run(
      'UPDATE notices SET not_before = ? WHERE key IN (SELECT value FROM json_each(?))',
      notBefore,
      keysOf(letters),
    );
  }

  remove(letters: Letter[]): void {
    this.database.run('DELETE FROM notices WHERE key IN (SELECT value FROM json_each(?))', keysOf(letters));
  }

  /** Returns 0 for the first of its kind within the hold, and for a repeat the time until which to hold it. */
  holdForRepeat(kind: string, now: number): number {
    const key = `hold ${kind}`;
    const until = this.database.meta(key) ?? 0;
    if (until > now && until <= now + LONGEST_HOLD_MS) return until;
    this.database.setMeta(key, now + LONGEST_HOLD_MS);
    return 0;
  }
}

function keysOf(letters: Letter[]): string {
  return JSON.stringify(letters.map(({ key }) => key));
}
