import type { Position } from '../ingest/reader.js';
import type { Database } from './database.js';

export interface Cursor extends Position {
  /** The file's modification time when it was last read. */
  modified: number;
  /** The key of the run that the file belongs to. */
  run: number | null;
  /** The process has gone, so the file is not expected to grow. */
  finished: number;
}

export function loadCursor(database: Database, path: string): Cursor | undefined {
  return database.get<Cursor>('SELECT offset, fingerprint, modified, run, finished FROM cursors WHERE path = ?', path);
}

export function saveCursor(
  database: Database,
  path: string,
  { offset, fingerprint, modified, run, finished }: Cursor,
): void {
  database.run(
    'INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)',
    path,
    offset,
    fingerprint,
    modified,
    run,
    finished,
  );
}

export function deleteCursor(database: Database, path: string): void {
  database.run('DELETE FROM cursors WHERE path = ?', path);
}
