import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { statOf } from '../ingest/folder.js';
import { fields, parseLine, text } from '../json.js';
import { toSendAgain } from '../core/explain/diagnosis.js';
import type { TurnRecord } from '../core/turns/record.js';
import { type Fate } from '../core/turns/turn.js';
import { UserError } from '../user-error.js';
import { NanoClaw } from './tree.js';

export interface ChatMessage {
  number: number;
  fate: Fate;
  sender: string | null;
  time: string | null;
  /** Null if NanoClaw no longer has the message. */
  text: string | null;
}

function inboundPath(journalFolder: string, installs: string[]): string {
  const session = dirname(journalFolder);
  const elsewhere = installs.map((root) =>
    join(new NanoClaw(root).sessions, basename(dirname(session)), basename(session)),
  );
  const folder = [session, ...elsewhere].find((candidate) => existsSync(join(candidate, 'inbound.db')));
  if (!folder)
    throw new UserError(
      `cannot show the messages: ${join(session, 'inbound.db')} is not there. If NanoClaw is elsewhere, give --nanoclaw`,
    );
  const path = join(realpathSync(folder), 'inbound.db');
  // The agent can replace this file, with a link to another session's or a FIFO that never opens.
  if (!statOf(path)?.isFile()) throw new UserError(`cannot show the messages: ${path} is not a regular file`);
  return path;
}

function readOne(database: DatabaseSyncInstance, number: number, fate: Fate): ChatMessage {
  const row = database.prepare('SELECT timestamp, content FROM messages_in WHERE seq = ?').get(number) as
    { timestamp: unknown; content: unknown } | undefined;
  if (!row) return { number, fate, sender: null, time: null, text: null };
  const content = parseLine(text(row.content).replace(/^\s*\{\s+"/, '{"'));
  const author = fields(content?.author);
  const sender = text(content?.sender) || text(author.fullName) || text(author.userName) || null;
  // SQLite's own timestamps are in UTC and do not say so.
  const time = text(row.timestamp).replace(/^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)$/, '$1T$2Z');
  return { number, fate, sender, time, text: text(content ? content.text : row.content) };
}

/** Reads a turn's lost and unanswered messages from NanoClaw's database, for the terminal alone. */
export function readMessages(record: TurnRecord, journalFolder: string, installs: string[]): ChatMessage[] {
  const missing = toSendAgain(record);
  if (missing.length === 0) return [];
  if (basename(journalFolder) !== '.turnwatch')
    throw new UserError('cannot show the messages: this turn was not read from a NanoClaw session');
  const path = inboundPath(journalFolder, installs);
  let database: DatabaseSyncInstance | undefined;
  try {
    // NanoClaw's host cannot write while this is reading, so it is open for no longer than the reads take.
    database = new DatabaseSync(path, { readOnly: true, timeout: 2000 });
    const isTable = database.prepare(`SELECT 1 FROM sqlite_master WHERE name = 'messages_in' AND type = 'table'`).get();
    if (!isTable) throw new Error('it has no table messages_in');
    return missing.flatMap(({ messages, fate }) => messages.map((number) => readOne(database!, number, fate)));
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${(error as Error).message}`);
  } finally {
    database?.close();
  }
}
