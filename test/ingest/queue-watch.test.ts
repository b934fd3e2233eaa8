import { expect, test } from 'vitest';
import type { QueueReader } from '../../src/ingest/queues/requests.js';
import { QueueWatch, type QueueLedger } from '../../src/ingest/queues/watch.js';
import { FakeClock } from '../support/clock.js';
import { tempDir, write } from '../support/files.js';

function watching(chats: string[]) {
  const [root, clock, recorded] = [tempDir(), new FakeClock(), [] as string[]];
  const change = (chat: string, content = '') => write(`${root}/${chat}/inbound.db`, content);
  for (const chat of chats) change(chat);
  const reader = () => ({
    lastReadMs: 0,
    close() {},
    read({ folder }: { folder: string }) {
      this.lastReadMs = folder.includes('/slow/') ? 2000 : 1;
      return Promise.resolve(this.lastReadMs > 1 ? 'queue_too_slow' : { from: 0, rows: [], undelivered: null });
    },
  });
  const ledger: QueueLedger = {
    stampsOf: () => undefined,
    firstUnfinished: () => 0,
    someBusyChats: () => [],
    recordQueue: (chat) => recorded.push(chat),
    forgetQueue() {},
  };
  const readers = { quick: reader() as QueueReader, slow: reader() as QueueReader };
  const watch = new QueueWatch([root], readers, ledger, clock);
  async function poll() {
    clock.advance(500);
    watch.poll([]);
    let reads = 0;
    while (await watch.readNext('quick')) reads++;
    return reads;
  }
  return { watch, recorded, change, poll };
}

test('after one slow read, a group is left to the slow lane', async () => {
  const { watch, recorded, poll } = watching(['slow/1', 'slow/2', 'slow/3', 'sound/1', 'sound/2']);
  expect([await poll(), recorded.toSorted()]).toEqual([3, ['sound/1', 'sound/2']]);
  expect([await poll(), await watch.readNext('slow')]).toEqual([0, true]);
});

test('among many sessions, a change is found within 13 s, and nothing else is read again', async () => {
  const { recorded, change, poll } = watching(Array.from({ length: 1200 }, (_, index) => `g${index % 3}/${index}`));
  for (let polls = 0; polls < 26; polls++) await poll();
  expect(recorded.splice(0)).toHaveLength(1200);
  for (const chat of ['g0/0', 'g2/1199']) change(chat, 'changed');
  for (let polls = 0; polls < 26; polls++) await poll();
  expect(recorded.toSorted()).toEqual(['g0/0', 'g2/1199']);
});
