import { UserError } from '../user-error.js';
import { databasePath } from './paths.js';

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

export function asUserError(error: unknown, data: string): UserError {
  return error instanceof UserError ? error : new UserError(explainStoreError(error, data));
}

export function explained<T>(data: string, open: () => T): T {
  try {
    return open();
  } catch (error) {
    throw asUserError(error, data);
  }
}
