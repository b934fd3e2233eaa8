import { KEPT_MS, type QueueReading, type QueueRow } from '../../core/messages/evidence.js';
import { name } from '../../json.js';
import { DAY_MS } from '../../time-units.js';
import { UnreadableQueue } from './problems.js';
import { columnsOf, select, timeIn, withSnapshot } from './snapshot.js';

const MAX_ROWS = 2000;
/** The newest rows are always read again, because NanoClaw reuses the number of a row that it has deleted. */
const NEWEST_NUMBERS = 100;
const NEWEST_REPLIES = 1000;

interface RawRow {
  seq: number;
  isTask: number;
  wakes: number;
  status: string;
  ack: string | null;
  sentAt: number;
  processAfter: number | null;
  acknowledgedAt: number | null;
  series: string | null;
}

function statusOf({ status, ack }: RawRow): QueueRow['status'] {
  if (status === 'failed' || ack === 'failed' || ack === 'script-skip:error') return 'failed';
  if (status === 'completed' || (ack !== null && ack !== 'processing')) return 'done';
  return status === 'processing' || ack === 'processing' ? 'claimed' : 'pending';
}

function rowOf(raw: RawRow): QueueRow {
  const { seq, isTask, wakes, sentAt, processAfter, acknowledgedAt, series } = raw;
  const kind = isTask ? 'task' : wakes ? 'chat' : 'context';
  return {
    seq,
    kind,
    status: kind === 'context' ? 'done' : statusOf(raw),
    sentAt,
    dueAt: processAfter ?? sentAt,
    acknowledgedAt,
    series: (isTask && name(series)) || null,
  };
}

/** No column that is named here holds anything that a person wrote. */
function readRows(from: number, now: number, hasOutbound: boolean): QueueRow[] {
  const columns = columnsOf('inbound', 'messages_in');
  if (hasOutbound) columnsOf('outbound', 'processing_ack');
  // NanoClaw adds these columns to an old session only when it next uses it.
  const or = (column: string, missing: string): string => (columns.has(column) ? `m."${column}"` : missing);
  // A row that is marked `on_wake` rightly waits for the next container to start.
  const wakes = `(${or('trigger', '1')} = 1 AND ${or('on_wake', '0')} = 0)`;
  const acks = hasOutbound ? 'outbound.processing_ack' : '(SELECT NULL message_id, NULL status, NULL status_changed)';
  const newest = (condition: string, limit: number): RawRow[] =>
    select(
      `SELECT m.seq, m.kind = 'task' AS isTask, ${wakes} AS wakes, m.status, substr(a.status, 1, 20) AS ack,
         ${timeIn('m.timestamp')} AS sentAt, ${timeIn('m.process_after')} AS processAfter,
         ${timeIn('a.status_changed')} AS acknowledgedAt,
         substr(${or('series_id', 'NULL')}, 1, 200) AS series
       FROM inbound.messages_in m LEFT JOIN ${acks} a ON a.message_id = m.id
       WHERE m.seq BETWEEN ? AND 1e12 AND typeof(m.seq) = 'integer' AND m.kind IN ('chat', 'chat-sdk', 'task')
         AND m.status IN ('pending', 'processing', 'completed', 'failed')
         AND sentAt IS NOT NULL AND (m.kind = 'task' OR sentAt > ?) AND ${condition}
       ORDER BY m.seq DESC LIMIT ${limit}`,
      from,
      now - KEPT_MS,
    );
  const isPending = `(m.status IN ('pending', 'processing') AND ${wakes} IS TRUE)`;
  const pending = newest(isPending, MAX_ROWS + 1);
  if (pending.length > MAX_ROWS) throw new UnreadableQueue('queue_too_large');
  return [...pending, ...newest(`NOT ${isPending}`, MAX_ROWS)].map(rowOf);
}

function readUndelivered(now: number, hasOutbound: boolean): QueueReading['undelivered'] {
  if (!columnsOf('inbound', 'delivered').has('status')) return null;
  if (hasOutbound) columnsOf('outbound', 'messages_out');
  // A container's requests to the host go the same way as its replies.
  const isRequest = hasOutbound
    ? `EXISTS (SELECT 1 FROM outbound.messages_out WHERE id = message_out_id AND kind = 'system')`
    : '0';
  const replies = select<{ failed: number; at: number }>(
    `SELECT status = 'failed' AS failed, ${timeIn('delivered_at')} AS at
     FROM (SELECT rowid AS place, message_out_id, status, delivered_at FROM inbound.delivered
           ORDER BY rowid DESC LIMIT ${NEWEST_REPLIES})
     WHERE at > ? AND NOT ${isRequest} ORDER BY place DESC`,
    now - DAY_MS,
  );
  const failed = replies.filter((reply) => reply.failed);
  return failed[0] ? { count: failed.length, at: failed[0].at, deliveringAgain: !replies[0]!.failed } : null;
}

/** Reads a session's queue from the row numbered `from`, or from an earlier one. */
export function readQueue(folder: string, from: number, now: number): QueueReading {
  return withSnapshot(folder, ['inbound', 'outbound'], (present) => {
    if (!present.includes('inbound')) return { from: 0, rows: [], undelivered: null };
    columnsOf('inbound', 'messages_in');
    const [newest] = select<{ seq: number }>(
      `SELECT seq FROM inbound.messages_in WHERE seq <= 1e12 AND typeof(seq) = 'integer' ORDER BY seq DESC LIMIT 1`,
    );
    const start = Math.max(0, Math.min(from, (newest?.seq ?? 0) - NEWEST_NUMBERS));
    const hasOutbound = present.includes('outbound');
    return { from: start, rows: readRows(start, now, hasOutbound), undelivered: readUndelivered(now, hasOutbound) };
  });
}
