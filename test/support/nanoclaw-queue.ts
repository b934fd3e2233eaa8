import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

const MAX_TRIES = 5;

const INBOUND = `
  CREATE TABLE IF NOT EXISTS messages_in (
    id TEXT PRIMARY KEY, seq INTEGER UNIQUE, kind TEXT NOT NULL, timestamp TEXT NOT NULL, status TEXT DEFAULT 'pending',
    process_after TEXT, recurrence TEXT, series_id TEXT, tries INTEGER DEFAULT 0, trigger INTEGER NOT NULL DEFAULT 1,
    platform_id TEXT, channel_type TEXT, thread_id TEXT, content TEXT NOT NULL, source_session_id TEXT,
    on_wake INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE IF NOT EXISTS delivered (
    message_out_id TEXT PRIMARY KEY, platform_message_id TEXT, status TEXT NOT NULL, delivered_at TEXT NOT NULL);`;
const OUTBOUND = `
  CREATE TABLE IF NOT EXISTS messages_out (
    id TEXT PRIMARY KEY, seq INTEGER UNIQUE, in_reply_to TEXT, timestamp TEXT NOT NULL, deliver_after TEXT,
    recurrence TEXT, kind TEXT NOT NULL, platform_id TEXT, channel_type TEXT, thread_id TEXT, content TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS processing_ack (
    message_id TEXT PRIMARY KEY, status TEXT NOT NULL, status_changed TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS session_state (key TEXT PRIMARY KEY, value TEXT NOT NULL, updated_at TEXT NOT NULL);`;

type Value = string | number | null;

/** A session's two databases, and what NanoClaw's host does with them. */
export class Queue {
  readonly inbound: string;
  readonly outbound: string;

  constructor(
    readonly folder: string,
    private readonly now: () => number = Date.now,
  ) {
    mkdirSync(folder, { recursive: true });
    this.inbound = join(folder, 'inbound.db');
    this.outbound = join(folder, 'outbound.db');
    for (const [path, schema] of Object.entries({ [this.inbound]: INBOUND, [this.outbound]: OUTBOUND })) {
      const database = new DatabaseSync(path, { timeout: 5000 });
      database.exec(`PRAGMA synchronous = OFF; ${schema}`);
      database.close();
    }
  }

  /** Stores a chat message, and returns its number. `columns` overrides any of the row's. */
  send(text: string, columns: Record<string, Value> = {}) {
    const content = JSON.stringify({ sender: 'MARK_SENDER', text });
    return this.insert({ kind: 'chat', channel_type: 'telegram', platform_id: 'chat-1', content, ...columns });
  }

  /** Stores one run of a scheduled task. */
  schedule(series: string, dueAt = this.now()) {
    const content = JSON.stringify({ prompt: 'MARK_TASK' });
    return this.insert({ kind: 'task', series_id: series, process_after: this.iso(dueAt), content });
  }

  /** Does what a container does to a row, for tests that run none. */
  acknowledge(seq: number, status: string) {
    this.sql(this.outbound, 'REPLACE INTO processing_ack VALUES (?, ?, ?)', `in-${seq}`, status, this.iso());
  }

  /** The acknowledgement of a row, if it has one. */
  ackOf(seq: number): string | undefined {
    return this.sql(this.outbound, 'SELECT status FROM processing_ack WHERE message_id = ?', `in-${seq}`)[0]?.status;
  }

  /** The host's sweep, which copies finished acknowledgements to the rows. */
  sync() {
    for (const ack of this.sql(this.outbound, `SELECT * FROM processing_ack WHERE status != 'processing'`)) {
      const status = ack.status === 'script-skip:error' ? 'failed' : 'completed';
      const update = `UPDATE messages_in SET status = ? WHERE id = ? AND status = 'pending'`;
      this.sql(this.inbound, update, status, ack.message_id);
    }
  }

  /** What the host does with the claims of a container that has died: one more try, or none. */
  releaseClaims(backoffMs = 0) {
    for (const { message_id } of this.sql(this.outbound, `SELECT * FROM processing_ack WHERE status = 'processing'`)) {
      this.sql(
        this.inbound,
        `UPDATE messages_in SET status = iif(tries >= ${MAX_TRIES}, 'failed', status), tries = tries + 1,
         process_after = ? WHERE id = ?`,
        this.iso(this.now() + backoffMs),
        message_id,
      );
    }
    this.sql(this.outbound, `DELETE FROM processing_ack WHERE status = 'processing'`);
  }

  /** Stores a reply, for tests that run no container. */
  reply(text: string) {
    const insert = `INSERT INTO messages_out (id, timestamp, kind, content) VALUES (?, ?, 'chat', ?)`;
    this.sql(this.outbound, insert, crypto.randomUUID(), this.iso(), JSON.stringify({ text }));
  }

  /** Every reply that a container has written, oldest first. */
  replies(): string[] {
    const select = `SELECT content ->> 'text' AS text FROM messages_out WHERE kind = 'chat' ORDER BY rowid`;
    return this.sql(this.outbound, select).map(({ text }) => text);
  }

  /** Gives each reply that has no fate yet this one. */
  deliver(status: 'delivered' | 'failed' = 'delivered') {
    for (const { id } of this.sql(this.outbound, 'SELECT id FROM messages_out ORDER BY rowid'))
      this.sql(this.inbound, 'INSERT OR IGNORE INTO delivered VALUES (?, NULL, ?, ?)', id, status, this.iso());
  }

  /** Opens, runs and closes, as the host does. */
  sql(path: string, sql: string, ...values: Value[]) {
    const database = new DatabaseSync(path, { timeout: 5000 });
    try {
      database.exec('PRAGMA synchronous = OFF');
      return database.prepare(sql).all(...values);
    } finally {
      database.close();
    }
  }

  private iso(time = this.now()) {
    return new Date(time).toISOString();
  }

  private insert(columns: Record<string, Value>) {
    const seq: number = this.sql(this.inbound, 'SELECT coalesce(max(seq), 0) + 2 AS seq FROM messages_in')[0].seq;
    const row = { id: `in-${seq}`, seq, timestamp: this.iso(), ...columns };
    const marks = Object.keys(row).map(() => '?');
    const insert = `INSERT INTO messages_in (${Object.keys(row).join()}) VALUES (${marks.join()})`;
    this.sql(this.inbound, insert, ...Object.values(row));
    return seq;
  }
}
