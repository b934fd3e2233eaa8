import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { answer } from '../../src/ingest/queues/answer.js';
import { withSnapshot } from '../../src/ingest/queues/snapshot.js';
import { NOON } from '../support/clock.js';
import { tempDir } from '../support/files.js';
import { Queue } from '../support/nanoclaw-queue.js';

const newQueue = () => new Queue(`${tempDir()}/a session?#%`, () => NOON);
const read = ({ folder }: Queue, from = 0) => answer({ type: 'queue', folder, from, now: NOON });

function rowsOf(queue: Queue, from = 0) {
  const reading = read(queue, from);
  if (typeof reading === 'string') throw new Error(reading);
  return reading.rows.toSorted((a, b) => a.seq - b.seq);
}

test('each row has its state from both databases, and no text', () => {
  const queue = newQueue();
  queue.send('MARK_DUE');
  queue.acknowledge(queue.send('MARK_CLAIMED'), 'processing');
  queue.acknowledge(queue.send('MARK_DONE'), 'completed');
  queue.send('MARK_FAILED', { status: 'failed' });
  queue.send('MARK_CONTEXT', { trigger: 0 });
  queue.send('MARK_FOR_THE_NEXT_CONTAINER', { on_wake: 1 });
  queue.send('MARK_SYSTEM', { kind: 'system' });
  queue.send('MARK_OLD', { timestamp: new Date(NOON - 8 * 86_400_000).toISOString() });
  queue.acknowledge(queue.schedule('backup-1a2b', NOON - 5), 'script-skip:error');
  queue.schedule('MARK_SERIES with prose', NOON + 5);
  const rows = rowsOf(queue);
  expect(rows.map(({ kind, status }) => `${kind} ${status}`).join()).toBe(
    'chat pending,chat claimed,chat done,chat failed,context done,context done,task failed,task pending',
  );
  expect(rows.slice(-2)).toMatchObject([
    { series: 'backup-1a2b', dueAt: NOON - 5, acknowledgedAt: NOON },
    { series: null, dueAt: NOON + 5 },
  ]);
  expect(JSON.stringify(rows)).not.toContain('MARK_');
});

test('a time with no zone is UTC, and a row with no time is passed over', () => {
  const queue = newQueue();
  const utc = new Date(NOON).toISOString();
  for (const timestamp of [utc.slice(0, 19).replace('T', ' '), utc.replace('Z', '+01:00'), 'soon'])
    queue.send('', { timestamp });
  expect(rowsOf(queue).map(({ sentAt }) => sentAt)).toEqual([NOON, NOON - 3600_000]);
});

test('an old session without the later columns, and one without a container yet, can be read', () => {
  const queue = newQueue();
  queue.send('');
  for (const column of ['trigger', 'on_wake', 'series_id'])
    queue.sql(queue.inbound, `ALTER TABLE messages_in DROP COLUMN "${column}"`);
  rmSync(queue.outbound);
  expect(rowsOf(queue)).toMatchObject([{ kind: 'chat', status: 'pending' }]);
});

test('a read that starts past the newest row, as after a rollback, still finds it', () => {
  const queue = newQueue();
  queue.send('');
  expect(rowsOf(queue, 5000)).toHaveLength(1);
});

test('the host can write in the middle of a read, which is then dropped', () => {
  const queue = newQueue();
  expect(() => withSnapshot(queue.folder, ['inbound'], () => queue.send(''))).toThrow('stays locked');
  expect(rowsOf(queue)).toHaveLength(1);
});

test('reading leaves no file open and none behind', () => {
  const queue = newQueue();
  const open = () => readdirSync('/dev/fd').length;
  const before = open();
  for (let reads = 0; reads < 50; reads++) read(queue);
  expect(open()).toBeLessThanOrEqual(before);
  expect(readdirSync(queue.folder)).toEqual(['inbound.db', 'outbound.db']);
});

function lock(path: string) {
  const writer = new DatabaseSync(path);
  writer.exec('BEGIN EXCLUSIVE');
  onTestFinished(() => writer.close());
}

const replace = (path: string, make: () => unknown) => (rmSync(path), make());
const ENDLESS = 'WITH RECURSIVE n(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM n) SELECT seq FROM n';

test.each<[string, (queue: Queue) => unknown, string]>([
  ['locked', ({ inbound }) => lock(inbound), 'queue_locked'],
  ['locked by the container', ({ outbound }) => lock(outbound), 'queue_locked'],
  ['no database', ({ outbound }) => writeFileSync(outbound, 'junk'), 'queue_damaged'],
  ['cut short', ({ inbound }) => truncateSync(inbound, 5000), 'queue_damaged'],
  ['a link', ({ inbound, outbound }) => replace(inbound, () => symlinkSync(outbound, inbound)), 'queue_not_a_file'],
  ['a FIFO', ({ inbound }) => replace(inbound, () => execFileSync('mkfifo', [inbound])), 'queue_not_a_file'],
  ['in WAL mode', (queue) => queue.sql(queue.inbound, 'PRAGMA journal_mode = WAL'), 'queue_layout'],
  ['without a column', (queue) => queue.sql(queue.inbound, 'ALTER TABLE messages_in DROP status'), 'queue_layout'],
  [
    'an endless view',
    (queue) => replace(queue.inbound, () => queue.sql(queue.inbound, `CREATE VIEW messages_in AS ${ENDLESS}`)),
    'queue_layout',
  ],
  [
    'flooded',
    (queue) =>
      queue.sql(
        queue.inbound,
        `INSERT INTO messages_in (id, seq, kind, timestamp, content) SELECT seq, seq, 'chat', ?, '' FROM (${ENDLESS} LIMIT 2001)`,
        new Date(NOON).toISOString(),
      ),
    'queue_too_large',
  ],
])('a queue that is %s is refused, and the next is read', (_, spoil, problem) => {
  const [bad, good] = [newQueue(), newQueue()];
  spoil(bad);
  good.send('');
  expect(read(bad)).toBe(problem);
  expect(rowsOf(good)).toHaveLength(1);
});
