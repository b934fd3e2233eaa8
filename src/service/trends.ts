import type { Clock } from '../clock.js';
import { sampleOf } from '../core/trends/sample.js';
import type { RunEvent } from '../core/turns/events.js';
import type { Source } from '../core/turns/source.js';
import type { Database } from '../store/database.js';
import { newestSampleKey, rollUp } from '../store/trends/rollups.js';
import { restate } from '../store/trends/samples.js';
import type { Consumer } from './consumer.js';

/** A sample waits one to two rounds, which gives NanoClaw's queue the time to name its task. */
const ROLL_UP_EVERY_MS = 60_000;
/** Few enough that requests are not held up. */
const SAMPLES_AT_A_TIME = 100;

/** Keeps a sample of each turn that has settled. */
export function trendsConsumer(database: Database): Consumer {
  return {
    name: 'trends',
    consume({ type, turn }: RunEvent, { run, groupId }: Source): void {
      if (!turn || (type !== 'turn_settled' && type !== 'ending_retracted')) return;
      const sample = sampleOf(turn, groupId);
      restate(database, run, turn.serial, sample && { startedAt: turn.startedAt, ...sample });
    },
  };
}

/** Adds the samples to the rollups. A report reads both, so this only keeps it quick. */
export function rollUpJob(database: Database, clock: Clock): () => number {
  let ripeUpTo = 0;
  return () => {
    const rolled = database.transaction(() => rollUp(database, clock.wall(), SAMPLES_AT_A_TIME, ripeUpTo));
    if (rolled === SAMPLES_AT_A_TIME) return 0;
    ripeUpTo = newestSampleKey(database);
    return ROLL_UP_EVERY_MS;
  };
}
