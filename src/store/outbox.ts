import { RANK } from '../core/incidents/alerts.js';
import type { News } from '../core/incidents/incident.js';
import type { Database } from './database.js';

/** Per incident, so that one flood cannot push out another's notice. */
const MAX_PER_INCIDENT = 2000;
const MAX_BUNDLES = 100;
/** How long the letters that a receiver objects to stand aside. */
const HOLD_MS = 60_000;

/** A letter whose words were chosen when it was posted: an announcement, or a notice from database format 1. */
export interface Worded extends Pick<News, 'incidentId' | 'severity' | 'time'> {
  worded: object;
}

export type Letter = News | Worded;

/**
 * In the order in which they are served. `missed` is for what happened while the service was not looking, and
 * `aside` for announcements, which are never part of a summary.
 */
export const LANES = ['live', 'missed', 'aside'] as const;
export type Lane = (typeof LANES)[number];

/** All the letters that one receiver is owed about one incident. */
export interface Bundle {
  incident: string;
  count: number;
  firstKey: number;
  lastKey: number;
}

/** The bundles that are due in one lane. A bundle is in the first lane that any of its letters is in. */
export interface Due {
  receiver: string;
  lane: Lane;
  now: number;
  /** The most pressing of them, however many there are. */
  bundles: Bundle[];
  incidents: number;
  count: number;
  lastKey: number;
  /** When the first letter was posted, and when the first thing that they tell of happened. */
  postedAt: number;
  since: number;
}

// A hold that ends later than any can was set before the wall clock jumped back.
const BUNDLES = `
  FROM notices WHERE receiver = ?1 AND key <= ?4 GROUP BY incident
  HAVING min(lane) = ?2 AND min(not_before) NOT BETWEEN ?3 + 1 AND ?3 + ${HOLD_MS}`;

/** Notices on their way. They are stored with the facts that caused them, and removed once they have arrived. */
export class Outbox {
  constructor(private readonly database: Database) {}

  post(receiver: string, letter: Letter, now: number, lane: Lane): void {
    this.database.run(
      'INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, ?)',
      receiver,
      letter.incidentId,
      LANES.indexOf(lane),
      RANK[letter.severity],
      letter.time,
      now,
      JSON.stringify(letter),
    );
  }

  /** Drops an incident's oldest letters beyond the limit, and returns how many. */
  trim(receiver: string, incident: string): number {
    const newest = `SELECT key FROM notices WHERE receiver = ?1 AND incident = ?2 ORDER BY key DESC LIMIT 1 OFFSET ${MAX_PER_INCIDENT}`;
    return this.database.run(
      `DELETE FROM notices WHERE receiver = ?1 AND incident = ?2 AND key <= (${newest})`,
      receiver,
      incident,
    ).changes;
  }

  backlog(receiver: string): number {
    return this.database.get<{ count: number }>('SELECT count(*) AS count FROM notices WHERE receiver = ?', receiver)!
      .count;
  }

  /** It reads no letter, so any number can wait. */
  due(receiver: string, lane: Lane, now: number): Due | undefined {
    const values = [receiver, LANES.indexOf(lane), now, Number.MAX_SAFE_INTEGER];
    const totals = this.database.get<Pick<Due, 'incidents' | 'count' | 'lastKey' | 'postedAt' | 'since'>>(
      `SELECT count(*) AS incidents, sum(count) AS count, max(last) AS lastKey, min(posted) AS postedAt, min(since) AS since
       FROM (SELECT count(*) AS count, max(key) AS last, min(posted_at) AS posted, min(time) AS since ${BUNDLES})`,
      ...values,
    )!;
    if (totals.incidents === 0) return undefined;
    const bundles = this.database.all<Bundle>(
      `SELECT incident, count(*) AS count, min(key) AS firstKey, max(key) AS lastKey ${BUNDLES}
       ORDER BY incident NOT IN (SELECT id FROM incidents WHERE closed_at IS NULL), min(rank), firstKey LIMIT ${MAX_BUNDLES}`,
      ...values,
    );
    return { receiver, lane, now, bundles, ...totals };
  }

  /** The bundle's newest letters, newest first. */
  letters(receiver: string, { incident, lastKey }: Bundle, limit: number): Letter[] {
    const newest = 'SELECT key FROM notices WHERE receiver = ? AND incident = ? AND key <= ? ORDER BY key DESC LIMIT ?';
    return this.database
      .all<{ body: string }>(
        `SELECT body FROM notices WHERE key IN (${newest}) ORDER BY key DESC`,
        receiver,
        incident,
        lastKey,
        limit,
      )
      .map(({ body }) => JSON.parse(body) as Letter);
  }

  /** Removes one bundle, or all that were due. Letters that have been posted since then stay. */
  remove(due: Due, only?: Bundle): void {
    this.change('DELETE FROM notices', due, only);
  }

  hold(due: Due, only: Bundle | undefined, now: number): void {
    this.change('UPDATE notices SET not_before = ?5', due, only, now + HOLD_MS);
  }

  /** What a receiver needs in order to reply to an incident's first notice. */
  threadOf(receiver: string, incident: string): string | undefined {
    const sql = 'SELECT first FROM notice_threads WHERE receiver = ? AND incident = ?';
    return this.database.get<{ first: string }>(sql, receiver, incident)?.first;
  }

  beginThread(receiver: string, incident: string, first: string, now: number): void {
    this.database.run('INSERT OR REPLACE INTO notice_threads VALUES (?, ?, ?, ?)', receiver, incident, first, now);
  }

  private change(
    statement: string,
    { receiver, lane, now, lastKey }: Due,
    only: Bundle | undefined,
    ...more: number[]
  ): void {
    const [incidents, ...values] = only
      ? ['?2', only.incident, 0, only.lastKey]
      : [`SELECT incident ${BUNDLES}`, LANES.indexOf(lane), now, lastKey];
    this.database.run(
      `${statement} WHERE receiver = ?1 AND key <= ?4 AND incident IN (${incidents})`,
      receiver,
      ...values,
      ...more,
    );
  }
}
