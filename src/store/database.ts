import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { UserError } from '../user-error.js';
import { takeLock } from './lock.js';
import { MIGRATIONS } from './schema/migrations.js';
import type { Value } from './schema/step.js';

export function databasePath(data: string): string {
  return join(data, 'turnwatch.db');
}

/** Says in the operator's words what SQLite or the file system objected to. */
export function explainStoreError(error: unknown, data: string): string {
  const message = error instanceof Error ? error.message : String(error);
  const path = databasePath(data);
  if (/malformed|not a database/.test(message)) {
    return `${path} is damaged (${message}). Move it and its -wal file aside, and turnwatch will read the journals afresh`;
  }
  if (/disk is full|ENOSPC|disk I\/O error/.test(message)) {
    return `cannot write ${path}: the disk is full or failing (${message}). The journals keep everything until there is room`;
  }
  return `cannot use ${path}: ${message}`;
}

/** The SQLite connection, with each statement prepared once. */
export class Database {
  private readonly statements = new Map<string, StatementSyncInstance>();

  private constructor(
    private readonly connection: DatabaseSyncInstance,
    private readonly lock?: DatabaseSyncInstance,
  ) {}

  /** For the one service that owns the data folder. */
  static openForWriting(data: string): Database {
    const lock = explained(data, () => takeLock(data));
    let connection: DatabaseSyncInstance | undefined;
    try {
      connection = new DatabaseSync(databasePath(data), { timeout: 2000 });
      return new Database(connection, lock).upgraded(data);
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
      const version = database.checkedVersion(data);
      if (version === 0) throw missing;
      if (version < MIGRATIONS.length)
        throw new UserError(`${databasePath(data)} needs upgrading: run "turnwatch serve" once`);
      return database;
    });
  }

  run(sql: string, ...values: Value[]): { changes: number; key: number } {
    const { changes, lastInsertRowid } = this.statement(sql).run(...values);
    return { changes: Number(changes), key: Number(lastInsertRowid) };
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
    this.run('BEGIN');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      // SQLite has already rolled back after some errors, such as a full disk.
      if (this.connection.isTransaction) this.connection.exec('ROLLBACK');
      throw error;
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
      if (this.lock) this.connection.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      this.connection.close();
      this.lock?.close();
    }
  }

  private statement(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }

  private checkedVersion(data: string): number {
    const version = this.get<{ user_version: number }>('PRAGMA user_version')!.user_version;
    if (version <= MIGRATIONS.length) return version;
    throw new UserError(
      `${databasePath(data)} is from a newer turnwatch (format ${version}; this one reads ${MIGRATIONS.length}). Upgrade turnwatch`,
    );
  }

  /** Writes nothing until the file is known to be sound and ours to change. */
  private upgraded(data: string): this {
    const version = this.checkedVersion(data);
    const check = this.get<{ quick_check: string }>('PRAGMA quick_check(1)')!.quick_check;
    if (check !== 'ok') throw new Error('database disk image is malformed');
    this.connection.exec(
      'PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ' +
        'PRAGMA cache_size = -3000; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 20000000',
    );
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < version) continue;
      this.transaction(() => {
        for (const step of migration) {
          if (typeof step === 'string') this.connection.exec(step);
          else step(this);
        }
        this.connection.exec(`PRAGMA user_version = ${index + 1}`);
      });
    }
    return this;
  }
}

export function asUserError(error: unknown, data: string): UserError {
  return error instanceof UserError ? error : new UserError(explainStoreError(error, data));
}

function explained<T>(data: string, open: () => T): T {
  try {
    return open();
  } catch (error) {
    throw asUserError(error, data);
  }
}
