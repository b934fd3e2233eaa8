import { UserError } from '../../user-error.js';
import { damageError } from '../integrity.js';
import { MIGRATIONS } from './migrations.js';
import type { Statements } from './step.js';

export const LATEST_FORMAT = MIGRATIONS.length;
/** Up to this size a file is checked whole at each start, in about 50 ms. A larger one is checked in the background. */
export const SMALL_FILE_BYTES = 32 * 2 ** 20;
const NEEDS_REWRITING = 'needs rewriting';

interface Upgradable extends Statements {
  exec(sql: string): void;
  transaction(work: () => void): void;
  meta(key: string): number | undefined;
  setMeta(key: string, value: number): void;
  readonly sizeBytes: number;
}

/** 0 for an empty file. */
export function formatOf(database: Statements, path: string): number {
  const format = database.all<{ user_version: number }>('PRAGMA user_version')[0]!.user_version;
  if (format <= LATEST_FORMAT) return format;
  throw new UserError(
    `${path} is from a newer turnwatch (format ${format}; this one reads ${LATEST_FORMAT}). Upgrade turnwatch`,
  );
}

/** Brings a file to the latest format. It writes nothing to one that is newer, or that is found damaged. */
export function upgrade(database: Upgradable, path: string, tell?: (news: string) => void): void {
  const format = formatOf(database, path);
  const isSmall = database.sizeBytes <= SMALL_FILE_BYTES;
  if (format < LATEST_FORMAT && !isSmall)
    tell?.(`upgrading ${path} to format ${LATEST_FORMAT}, which takes about a minute for a million turns`);
  if (format < LATEST_FORMAT || isSmall) {
    const [verdict] = database.all<{ quick_check: string }>('PRAGMA quick_check(1)');
    if (verdict!.quick_check !== 'ok') throw damageError();
  }
  database.exec(
    'PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ' +
      'PRAGMA cache_size = -3000; PRAGMA journal_size_limit = 20000000',
  );
  if (format < LATEST_FORMAT) database.transaction(() => migrate(database, format));
  try {
    if (database.meta(NEEDS_REWRITING)) rewrite(database);
  } catch (error) {
    // It needs room for a second copy of the file. Watching the bot matters more.
    tell?.(`could not clear what the upgrade removed out of ${path} (${String(error)}). The next start tries again`);
  }
}

/** Call it in a transaction. */
export function migrate(database: Upgradable, from: number): void {
  for (const step of MIGRATIONS.slice(from).flat()) {
    if (typeof step === 'string') database.exec(step);
    else step(database);
  }
  database.exec(`PRAGMA user_version = ${LATEST_FORMAT}`);
  if (from > 0) database.setMeta(NEEDS_REWRITING, 1);
}

/**
 * What a migration removes, a leaked secret for one, stays readable in free pages and in the write-ahead log until
 * both are written anew. The mark is cleared last, so that a start that is killed here does it again.
 */
function rewrite(database: Upgradable): void {
  database.exec('VACUUM');
  const [checkpoint] = database.all<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)');
  if (!checkpoint!.busy) database.setMeta(NEEDS_REWRITING, 0);
}
