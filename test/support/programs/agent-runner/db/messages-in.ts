import { getOutboundDb, openInboundDb } from './connection.js';

export interface MessageInRow {
  id: string;
  seq: number;
  kind: string;
  status: string;
  tries: number;
  trigger: number;
  content: string;
}

function select(where: string, value: string | number): MessageInRow[] {
  const inbound = openInboundDb();
  try {
    return inbound.query(`SELECT * FROM messages_in WHERE ${where} ORDER BY seq`).all(value);
  } finally {
    inbound.close();
  }
}

function acknowledge(ids: string[], status: string) {
  const outbound = getOutboundDb();
  const upsert = outbound.query('INSERT OR REPLACE INTO processing_ack VALUES (?, ?, ?)');
  outbound.transaction(() => ids.forEach((id) => upsert.run(id, status, new Date().toISOString())))();
}

export const getMessageIn = (id: string): MessageInRow | undefined => select('id = ?', id)[0];
export const getMessageInBySeq = (seq: number): MessageInRow | undefined => select('seq = ?', seq)[0];
export const markProcessing = (ids: string[]) => acknowledge(ids, 'processing');
export const markCompleted = (ids: string[]) => acknowledge(ids, 'completed');

/** The rows that are due and have no acknowledgement. */
export function getPendingMessages() {
  const acknowledged = getOutboundDb().query('SELECT 1 FROM processing_ack WHERE message_id = ?');
  return select(`status = 'pending' AND coalesce(process_after, '') <= ?`, new Date().toISOString()).filter(
    ({ id }) => !acknowledged.get(id),
  );
}
