import { getOutboundDb } from './connection.js';

/** The host numbers its rows with even numbers, and the container with odd ones. */
export function writeMessageOut(text: string) {
  getOutboundDb().run(
    `INSERT INTO messages_out (id, seq, timestamp, kind, content)
     VALUES (?, (SELECT coalesce(max(seq), -1) + 2 FROM messages_out), ?, 'chat', ?)`,
    [crypto.randomUUID(), new Date().toISOString(), JSON.stringify({ text })],
  );
}
