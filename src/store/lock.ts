import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { UserError } from '../user-error.js';

// The service holds a file lock on its data folder, which the system lets go of however the process ends.

const LOCK_FILE = 'serve.lock';

function isLocked(error: unknown): boolean {
  return /locked/.test(String(error));
}

export function takeLock(data: string): DatabaseSyncInstance {
  mkdirSync(data, { recursive: true, mode: 0o700 });
  // The wait is for a command that is just asking whether the lock is held.
  const lock = new DatabaseSync(join(data, LOCK_FILE), { timeout: 100 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (!isLocked(error)) throw error;
    throw new UserError(`another "turnwatch serve" is already using ${data}. Stop it, or give this one its own --data`);
  }
}

export function isServed(data: string): boolean {
  if (!existsSync(join(data, LOCK_FILE))) return false;
  let probe: DatabaseSyncInstance | undefined;
  try {
    probe = new DatabaseSync(join(data, LOCK_FILE), { readOnly: true });
    probe.exec('SELECT 1 FROM sqlite_master');
    return false;
  } catch (error) {
    return isLocked(error);
  } finally {
    probe?.close();
  }
}
