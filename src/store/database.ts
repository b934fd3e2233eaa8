import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { UserError } from '../user-error.js';
import { asUserError, explained } from './errors.js';
import { takeLock } from './lock.js';
import { databasePath } from './paths.js';
import type { Value } from './schema/step.js';
import { formatOf, LATEST_FORMAT, migrate, upgrade, SMALL_FILE_BYTES } from './schema/upgrade.js';

/** A commit writes whole pages, some 30 kB however little has changed, so routine changes share one. */
export const COMMIT_EVERY_MS = 5000;
/** Less than the time between two polls, so that it holds a commit back only while a backlog is being read. */
const PROMPT_COMMIT_EVERY_MS = 200;

/** The SQLite connection, with each statement prepared once. */
export class Database {
  /** How often changes have been undone. Whatever mirrors the store in memory must start afresh when this moves. */
  rollbacks = 0;
  private readonly statements = new Map<string, StatementSyncInstance>();
  private working = false;
  /** How long after the last commit the next is due. Undefined while there is nothing to commit. */
  private commitAfter: number | undefined;
  private committedAt = -Infinity;
  /** Why a batch could not be committed, until the next `batched` call has thrown it to the batch's owner. */
  private lostBatch: { error: unknown } | undefined;

  private constructor(
    private readonly connection: DatabaseSyncInstance,
    private readonly lock?: DatabaseSyncInstance,
  ) {}

  /** For the one service that owns the data folder. `tell` hears of an upgrade that will take a while. */
  static openForWriting(data: string, tell?: (news: string) => void): Database {
    const lock = explained(data, () => takeLock(data));
    let connection: DatabaseSyncInstance | undefined;
    try {
      connection = new DatabaseSync(databasePath(data), { timeout: 2000 });
      const database = new Database(connection, lock);
      upgrade(database, databasePath(data), tell);
      return database;
    } catch (error) {
      connection?.close();
      lock.close();
      throw asUserError(error, data);
    }
  }

  /** For lookups, whether or not the service runs. */
  static openForReading(data: string): Database {
    const missing = new UserError(`no turns in ${data}: run "turnwatch serve" first, or name its folder with --data`);
    if (!existsSync(databasePath(data))) throw missing;
    return explained(data, () => {
      const database = new Database(new DatabaseSync(databasePath(data), { readOnly: true, timeout: 2000 }));
      const version = formatOf(database, databasePath(data));
      if (version === 0) throw missing;
      if (version === LATEST_FORMAT) return database;
      if (database.sizeBytes <= SMALL_FILE_BYTES) return database.upgradedCopy(version);
      throw new UserError(
        `${databasePath(data)} needs upgrading: start "turnwatch serve", or restart it if it is running`,
      );
    });
  }

  run(sql: string, ...values: Value[]): { changes: number; key: number } {
    this.commitBatch();
    const { changes, lastInsertRowid } = this.statement(sql).run(...values);
    if (changes > 0) this.commitWithin(COMMIT_EVERY_MS);
    return { changes: Number(changes), key: Number(lastInsertRowid) };
  }

  /** Runs any number of statements, and keeps none of them prepared. */
  exec(sql: string): void {
    this.commitBatch();
    this.connection.exec(sql);
  }

  // oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the caller's SQL decides the row's shape
  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    // Stepping to the end closes the read at once. An open one would stop the write-ahead log from being recycled.
    return this.all<Row>(sql, ...values)[0];
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  transaction<T>(work: () => T): T {
    this.commitBatch();
    if (this.lostBatch) throw this.lostBatch.error;
    return this.within(work, () => true);
  }

  /**
   * A transaction that may stay open for the next calls to join, for work that the journals can give again. This
   * connection sees the changes at once, and others within `COMMIT_EVERY_MS`. If it throws, the whole batch is undone.
   */
  batched<T>(monotonicNow: number, work: () => T): T {
    const lost = this.lostBatch;
    this.lostBatch = undefined;
    if (lost) throw lost.error;
    return this.within(work, () => {
      if (this.commitAfter === undefined) return true;
      if (monotonicNow - this.committedAt < this.commitAfter) return false;
      this.committedAt = monotonicNow;
      return true;
    });
  }

  /** What has been written must be on disk as soon as the work in hand ends, as a notice must before it is sent. */
  commitSoon(): void {
    this.commitWithin(0);
  }

  /** Commands should see what has been written within a poll, such as that a turn has ended. */
  showSoon(): void {
    this.commitWithin(PROMPT_COMMIT_EVERY_MS);
  }

  /** Commits the open batch, if there is one. A failure is thrown by the next `batched` call. */
  commitBatch(): void {
    if (this.working || this.commitAfter === undefined) return;
    try {
      this.commit();
    } catch (error) {
      this.rollBack();
      this.lostBatch = { error };
    }
  }

  meta(key: string): number | undefined {
    return this.get<{ value: number }>('SELECT value FROM meta WHERE key = ?', key)?.value;
  }

  setMeta(key: string, value: number): void {
    this.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, value);
  }

  get sizeBytes(): number {
    return this.get<{ bytes: number }>(
      'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size',
    )!.bytes;
  }

  close(): void {
    try {
      // SQLite would do this on closing, but prepared statements keep the connection alive until they are collected.
      if (this.lock) this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      this.connection.close();
      this.lock?.close();
    }
  }

  /** The service of the release before may still be writing the file, so a command upgrades a copy in memory. */
  private upgradedCopy(format: number): Database {
    const name = `file:/${randomUUID()}?vfs=memdb`;
    const copy = new Database(new DatabaseSync(name));
    this.run('VACUUM INTO ?', name);
    this.close();
    copy.transaction(() => migrate(copy, format));
    return copy;
  }

  private statement(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }

  private within<T>(work: () => T, shouldCommit: () => boolean): T {
    if (this.working) return work();
    this.working = true;
    try {
      if (this.commitAfter === undefined) this.statement('BEGIN').run();
      // A read that hit a full disk can have made SQLite undo the open batch. Committing it then throws, as it should.
      else if (!this.connection.isTransaction) this.commit();
      const result = work();
      if (shouldCommit()) this.commit();
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    } finally {
      this.working = false;
    }
  }

  private commitWithin(ms: number): void {
    if (this.working) this.commitAfter = Math.min(ms, this.commitAfter ?? Infinity);
  }

  private commit(): void {
    this.statement('COMMIT').run();
    this.commitAfter = undefined;
  }

  private rollBack(): void {
    this.commitAfter = undefined;
    this.rollbacks++;
    // SQLite has already rolled back after some errors, such as a full disk.
    if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
  }
}
