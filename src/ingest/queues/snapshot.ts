import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { refusalFor } from '../refusals.js';
import { UnreadableQueue } from './problems.js';

export type Side = 'inbound' | 'outbound';

const HEADER_BYTES = 100;
/** Offsets in SQLite's file header. The first holds 2 in a database that uses a write-ahead log. */
const WRITE_VERSION = 18;
const CHANGE_COUNTER = 24;
/** The year 5138. A later time is no time, and one past a Date's range would throw wherever it is shown. */
const LATEST_TIME = 1e14;

// Files are attached to one connection in turn, because a closed connection keeps its file open until its statements
// are garbage collected.
const connection = new DatabaseSync(':memory:');
connection.exec('PRAGMA trusted_schema = OFF; PRAGMA hard_heap_limit = 256000000');
const statements = new Map<string, StatementSyncInstance>();

export function select<Row>(sql: string, ...values: (string | number)[]): Row[] {
  if (!statements.has(sql)) statements.set(sql, connection.prepare(sql));
  return statements.get(sql)!.all(...values) as Row[];
}

/** A column's time in milliseconds. SQLite reads a time with no zone as UTC, as NanoClaw does. */
export const timeIn = (column: string): string =>
  `max(0, min(${LATEST_TIME}, CAST(round(unixepoch(${column}, 'subsec') * 1000) AS INTEGER)))`;

/** The columns of a plain table. A view could run for ever, or pass text off as another column. */
export function columnsOf(side: Side, table: string): Set<string> {
  const isPlain = `SELECT 1 FROM ${side}.sqlite_schema WHERE name = ? AND type = 'table' AND rootpage > 0`;
  if (select(isPlain, table).length === 0) throw new UnreadableQueue('queue_layout');
  const columns = select<{ name: string }>('SELECT name FROM pragma_table_xinfo(?, ?)', table, side);
  return new Set(columns.map(({ name }) => name));
}

/** The count of the file's commits. Undefined if it does not exist yet, or is empty. */
function commitsOf(path: string): number | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (!fstatSync(file).isFile() || realpathSync.native(path) !== path) throw new UnreadableQueue('queue_not_a_file');
    const header = Buffer.alloc(HEADER_BYTES);
    if (readSync(file, header, 0, HEADER_BYTES, 0) === 0) return undefined;
    if (!header.toString('latin1').startsWith('SQLite format 3')) throw new UnreadableQueue('queue_damaged');
    // A read without locks would miss whatever is still in the log.
    if (header[WRITE_VERSION] === 2) throw new UnreadableQueue('queue_layout');
    return header.readUInt32BE(CHANGE_COUNTER);
  } catch (error) {
    if (error instanceof UnreadableQueue) throw error;
    const refusal = refusalFor(error);
    if (refusal === 'gone') return undefined;
    throw new UnreadableQueue(refusal === 'not_a_file' ? 'queue_not_a_file' : 'queue_unreadable');
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Throws if a writer is at work. This is the only lock taken, and it lasts for the read of one page. */
function checkAtRest(path: string): void {
  const probe = new DatabaseSync(path, { readOnly: true, timeout: 0 });
  try {
    probe.exec('PRAGMA schema_version');
  } finally {
    probe.close();
  }
}

function asUnreadable(error: unknown): UnreadableQueue {
  if (error instanceof UnreadableQueue) return error;
  const { message } = error as Error;
  if (/is locked|readonly database/.test(message)) return new UnreadableQueue('queue_locked');
  if (/no such (column|table)/.test(message)) return new UnreadableQueue('queue_layout');
  return new UnreadableQueue(/unable to open/.test(message) ? 'queue_unreadable' : 'queue_damaged');
}

/**
 * Runs `read` with a session's databases attached under their names, and tells it which of them exist.
 *
 * A reader's lock would keep NanoClaw's host from writing, so they are read with none. That is sound if no writer was
 * at work before or after, and no commit came between. Otherwise the result is dropped, and the queue counts as locked.
 */
export function withSnapshot<T>(folder: string, sides: Side[], read: (present: Side[]) => T): T {
  const files = sides
    .map((side) => ({ side, path: `${folder}/${side}.db`, commits: commitsOf(`${folder}/${side}.db`) }))
    .filter(({ commits }) => commits !== undefined);
  const attached: Side[] = [];
  try {
    for (const { path } of files) checkAtRest(path);
    try {
      for (const { side, path } of files) {
        select(`ATTACH ? AS ${side}`, `${pathToFileURL(path).href}?mode=ro&immutable=1`);
        attached.push(side);
      }
      return read(attached);
    } finally {
      for (const side of attached) connection.exec(`DETACH ${side}`);
      // A read that a write has torn can fail as if the file were damaged, so this outranks its error too.
      for (const file of files) checkUnchanged(file);
    }
  } catch (error) {
    throw asUnreadable(error);
  }
}

function checkUnchanged({ path, commits }: { path: string; commits: number | undefined }): void {
  checkAtRest(path);
  if (commitsOf(path) !== commits) throw new UnreadableQueue('queue_locked');
}
