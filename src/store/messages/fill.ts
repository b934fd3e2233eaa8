import { KEPT_MS } from '../../core/messages/evidence.js';
import { FoundTurns } from '../found-turns.js';
import type { Statements } from '../schema/step.js';
import { recordTurns } from './turns.js';

/** Leaving out older turns can only shorten the list, because a message's later turns decide what it is owed. */
const NEWEST_TURNS = 20_000;
const BATCH = 500;

/** Fills the ledger from the last week of the turns that format 1 stored. */
export function fillLedger(database: Statements): void {
  const newest = database.all<{ key: number; startedAt: number }>(
    `SELECT key, started_at AS startedAt FROM turns ORDER BY started_at DESC LIMIT ${NEWEST_TURNS}`,
  );
  // A migration has no clock. What has aged out since the newest turn is left out whenever the list is read.
  const now = newest[0]?.startedAt ?? 0;
  const keys = newest.flatMap(({ key, startedAt }) => (startedAt > now - KEPT_MS ? key : []));
  const stored = new FoundTurns(database, { wall: () => now, monotonic: () => 0 });
  for (let first = 0; first < keys.length; first += BATCH) {
    const turns = stored
      .withKeys(keys.slice(first, first + BATCH))
      .map(({ turn, run, groupId, folder }) => ({ turn, source: { run, groupId, folder }, isNew: true }));
    recordTurns(database, turns, now);
  }
}
