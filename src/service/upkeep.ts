import type { Clock } from '../clock.js';
import { type Database } from '../store/database.js';
import { databasePath } from '../store/paths.js';
import { mendForgottenBefore } from '../store/forgotten.js';
import { damageError, isSound } from '../store/integrity.js';
import { RetentionClock } from '../store/retention-clock.js';
import { prune } from '../store/retention.js';
import { SMALL_FILE_BYTES } from '../store/schema/upgrade.js';
import type { Mirror } from '../store/turn-index/mirror.js';
import { DAY_MS, HOUR_MS } from '../time-units.js';
import type { Job } from './job.js';

const PRUNE_EVERY_MS = HOUR_MS;
const READ_INDEX_EVERY_MS = 1000;
/** Catching up comes first. */
const FIRST_CHECK_AFTER_MS = 30_000;

export interface UpkeepOptions {
  data: string;
  retentionDays: number;
  clock: Clock;
}

/** The jobs that look after the store. */
export function upkeepJobs(database: Database, index: Mirror, options: UpkeepOptions): Record<string, Job> {
  // The index is read now and kept up, so that no request has much of it to read.
  index.readAll();
  return {
    prune: pruneJob(database, index, options),
    index: () => (index.readSome() ? 0 : READ_INDEX_EVERY_MS),
    check: checkJob(database, options),
  };
}

function pruneJob(database: Database, index: Mirror, { clock, retentionDays: days }: UpkeepOptions): Job {
  const retentionClock = new RetentionClock(database, clock);
  let unfinished: Iterator<void> | undefined;
  const begin = (): Iterator<void> => {
    const now = retentionClock.now();
    mendForgottenBefore(database, clock.wall(), now - days * DAY_MS);
    return prune(database, index, { now, days });
  };
  return () => {
    const pruning = unfinished ?? begin();
    // One that throws is not carried on with.
    unfinished = undefined;
    if (pruning.next().done) return PRUNE_EVERY_MS;
    unfinished = pruning;
    return 0;
  };
}

/** Looks for damage in a file that is too large to be checked at start. Damage does not heal, so it is told from then on. */
function checkJob(database: Database, { data, clock }: UpkeepOptions): Job {
  const firstAt = clock.monotonic() + FIRST_CHECK_AFTER_MS;
  let damaged = false;
  return async () => {
    if (clock.monotonic() < firstAt) return FIRST_CHECK_AFTER_MS;
    if (database.sizeBytes > SMALL_FILE_BYTES) damaged ||= !(await isSound(databasePath(data)));
    if (damaged) throw damageError();
    return DAY_MS;
  };
}
