import { rmSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageCount } from '../../src/core/messages/entry.js';
import { Bot } from '../support/bot.js';
import { treeOf } from '../support/files.js';
import { Journal } from '../support/journal.js';
import type { Queue } from '../support/nanoclaw-queue.js';

const fail = (journal: Journal) =>
  journal.error('server_error', true).add({ type: 'verdict', verdict: 'error' }).stop();

function task(journal: Journal) {
  Object.assign(
    journal.start().facts.find(({ type }) => type === 'input')!,
    { task: true },
  );
  return journal;
}

/** A message that NanoClaw has picked up and marked as done. */
function handled(queue: Queue, text = 'MARK_TEXT') {
  const seq = queue.send(text);
  queue.acknowledge(seq, 'completed');
  return seq;
}

test('a killed prompt waits for its redelivery, and nothing is owed once that is answered', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  const seq = queue.send('transfer the money');
  queue.acknowledge(seq, 'processing');
  bot.query(queue, (journal) => journal.start([seq]).tool().until(5));
  await bot.pass(66);
  expect(bot.records()).toMatchObject([{ outcome: 'vanished', sendAgain: [] }]);
  queue.releaseClaims(5000);
  await bot.pass(1);
  expect(bot.waiting()).toEqual(['#2 in_turn wait']);
  await bot.pass(5);
  expect(bot.waiting()).toEqual(['#2 queued wait']);
  queue.acknowledge(seq, 'completed');
  bot.query(queue, (journal) => journal.start([seq]).complete());
  await bot.pass(1);
  expect(bot.waiting()).toEqual([]);
});

test('the record, the API and the metrics give one count, with the times at which messages were sent', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  const sentAt = new Date(bot.clock.wallMs).toISOString();
  const [context, prompt, followUp] = [queue.send('', { trigger: 0 }), handled(queue), handled(queue)];
  await bot.pass(3);
  bot.query(queue, (journal) => fail(journal.start([context, prompt]).tool().toolDone().steer([followUp])));
  await bot.pass(1);
  const [record] = bot.records();
  const entry = { group: 'Family', sentAt, turnId: record!.id };
  const app = await bot.app();
  expect((await app.inject('/api/waiting?group=family')).json()).toMatchObject([
    { ...entry, message: prompt, state: 'unanswered', advice: 'check_first' },
    { ...entry, message: followUp, state: 'lost', advice: 'resend' },
  ]);
  expect((await app.inject('/api/waiting?group=Work')).json()).toEqual([]);
  expect((await app.inject('/api/waiting?grop=Work')).statusCode).toBe(400);
  expect(messageCount(record!.sendAgain)).toBe(2);
  expect(await bot.metric('waiting_messages', { group: 'Family', state: 'lost' })).toBe(1);
  expect(await bot.metric('oldest_waiting_message_seconds', { group: 'Family' })).toBe(4);

  bot.query(queue, (journal) => journal.start([handled(queue)]).complete());
  await bot.pass(1);
  expect(bot.service.waiting.list()).toMatchObject([{ message: followUp, chatAnsweredAt: bot.clock.wallMs - 1000 }]);
  bot.clock.advance(86_400_000);
  expect([bot.waiting(), bot.records()[1]!.sendAgain]).toEqual([[], []]);
  expect(JSON.stringify([treeOf(bot.data), bot.logged, bot.sent])).not.toContain('MARK_');
});

test('an unanswered message is not to be asked again once a later turn, still open, has begun a tool', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  bot.query(queue, (journal) => fail(journal.start([handled(queue, 'pay the invoice')])));
  await bot.pass(1);
  bot.query(queue, (journal) =>
    journal
      .start([handled(queue, 'hello?')])
      .at(2)
      .tool()
      .at(4)
      .toolDone()
      .complete(),
  );
  await bot.pass(1);
  expect(bot.waiting()).toEqual(['#2 unanswered ask_again', '#4 in_turn wait']);
  await bot.pass(2);
  expect(bot.waiting()).toEqual(['#2 unanswered check_first', '#4 in_turn wait']);
  await bot.pass(2);
  expect(bot.waiting()).toEqual([]);
});

test("another client's prompts and steers are listed without numbers, and an interrupt owes only its steers", async () => {
  const bot = new Bot();
  await bot.load((journal) => fail(journal.start().steer()));
  expect(bot.waiting()).toEqual(['#null unanswered ask_again', '#null lost resend']);
  await bot.load((journal) => {
    journal
      .start()
      .steer()
      .add({ type: 'interrupt', ...journal.ids });
    journal.add({ type: 'turn_completed', ...journal.ids, result: 'interrupted', cause: 'other' });
  });
  expect(bot.waiting().slice(2)).toEqual(['#null lost resend']);
});

test('a message that no container picks up is overdue for any provider, and health says so until it is', async () => {
  const bot = new Bot();
  const queue = bot.queue('ag-2');
  const [since, seq] = [bot.clock.wallMs, queue.send('')];
  await bot.pass(119);
  expect([bot.waiting(), bot.service.waiting.notPickedUp(120_000)]).toEqual([['#2 queued wait'], []]);
  await bot.pass(1);
  expect(bot.service.waiting.notPickedUp(120_000)).toEqual([{ groupId: 'ag-2', since, count: 1 }]);
  expect(bot.service.health().warnings).toMatchObject([{ message: 'NanoClaw has not picked up 1 message in Work' }]);
  expect(await bot.metric('oldest_queued_message_seconds', { group: 'Work' })).toBe(120);
  queue.acknowledge(seq, 'processing');
  await bot.pass(0.5);
  expect([bot.waiting(), bot.service.health().warnings]).toEqual([['#2 in_turn wait'], []]);
});

test('a message that was sent while the host slept gets time for a container to start', async () => {
  const bot = new Bot();
  bot.queue().send('', { timestamp: new Date(bot.clock.wallMs - 3600_000).toISOString() });
  await bot.pass(9);
  expect(bot.service.waiting.notPickedUp(120_000)).toEqual([]);
  await bot.pass(2);
  expect(bot.service.waiting.notPickedUp(120_000)).toHaveLength(1);
});

test('a queue is read only when it changes, also across a restart, and is forgotten with its session', async () => {
  const bot = new Bot();
  const [idle, busy] = [bot.queue('ag-1', 'idle'), bot.queue('ag-1', 'busy')];
  handled(idle);
  await bot.pass(30);
  bot.restart();
  busy.send('');
  await bot.pass(30);
  expect(bot.reads.toSorted()).toEqual([busy.folder, busy.folder, idle.folder]);
  bot.stop();
  rmSync(busy.folder, { recursive: true });
  bot.restart();
  await bot.pass(1);
  expect(bot.waiting()).toEqual([]);
});

test('a damaged queue makes its group blind until it is mended, and the others are still read', async () => {
  const bot = new Bot();
  const damaged = bot.queue('ag-1');
  writeFileSync(damaged.inbound, 'junk');
  bot.queue('ag-2').send('');
  await bot.pass(1);
  expect([bot.waiting(), bot.service.health().ok]).toEqual([['#2 queued wait'], true]);
  await bot.pass(7);
  expect(bot.service.health()).toMatchObject({ ok: false, blind: [{ group: 'Family', reason: 'queue_damaged' }] });
  rmSync(damaged.inbound);
  bot.queue('ag-1');
  await bot.pass(1);
  expect(bot.service.health().ok).toBe(true);
});

test('replies that NanoClaw gave up on are counted for a day', async () => {
  const bot = new Bot();
  const queue = bot.queue('ag-2');
  queue.reply('MARK_REPLY');
  queue.deliver('failed');
  await bot.pass(1);
  expect(bot.service.waiting.undelivered()).toMatchObject([{ groupId: 'ag-2', count: 1, deliveringAgain: false }]);
  queue.reply('MARK_REPLY');
  queue.deliver();
  await bot.pass(1);
  expect(bot.service.waiting.undelivered()).toMatchObject([{ count: 1, deliveringAgain: true }]);
  expect(await bot.metric('undelivered_replies', { group: 'Work' })).toBe(1);
  bot.clock.advance(86_400_000);
  expect(bot.service.waiting.undelivered()).toEqual([]);
});

test("a task's failures add up through good chats and idle runs, until a run of its own succeeds", async () => {
  const bot = new Bot();
  const queue = bot.queue();
  const runTask = async (script?: (journal: Journal) => unknown, ack = 'completed') => {
    queue.acknowledge(queue.schedule('backup-1a2b'), ack);
    if (script) bot.query(queue, script);
    await bot.pass(2);
  };
  await runTask((journal) => fail(task(journal)));
  bot.query(queue, (journal) =>
    journal
      .start([handled(queue)])
      .complete()
      .stop(),
  );
  await bot.pass(2);
  await runTask();
  await runTask((journal) => fail(task(journal)));
  expect(bot.service.waiting.failingTasks()).toMatchObject([
    { task: 'backup-1a2b', failures: 2, cause: 'server_error', turnId: bot.records()[0]!.id },
  ]);
  expect(bot.records().map((record) => record.task)).toEqual(['backup-1a2b', null, 'backup-1a2b']);
  const { body: page } = await (await bot.app()).inject('/?task=Backup-1a2b');
  expect(page.match(/>task backup-1a2b</g)).toHaveLength(2);
  expect([bot.waiting(), await bot.metric('task_consecutive_failures', { task: 'backup-1a2b' })]).toEqual([[], 2]);
  await runTask((journal) => task(journal).complete().stop());
  expect(bot.service.waiting.failingTasks()).toEqual([]);

  await runTask(undefined, 'script-skip:error');
  expect(bot.service.waiting.failingTasks()).toMatchObject([{ failures: 1, turnId: null }]);
  await runTask();
  expect(bot.service.waiting.failingTasks()).toEqual([]);
});

test("a task's run that no container takes counts as failed, but not just after the host has slept", async () => {
  const bot = new Bot();
  const queue = bot.queue('ag-2');
  const seq = queue.schedule('backup-1a2b', bot.clock.wallMs + 60_000);
  await bot.pass(1);
  bot.clock.advance(3600_000);
  await bot.pass(100);
  expect(bot.service.waiting.failingTasks()).toEqual([]);
  await bot.pass(21);
  expect(bot.service.waiting.failingTasks()).toMatchObject([{ task: 'backup-1a2b', failures: 1 }]);
  queue.acknowledge(seq, 'processing');
  await bot.pass(1);
  expect(bot.service.waiting.failingTasks()).toEqual([]);
});

test('quotes are off by default, and otherwise one short line that is never stored', async () => {
  expect(new Bot().service.quote).toBeUndefined();
  const bot = new Bot({ quoteMessages: true });
  bot.queue().send(`MARK_A\n\u001b[2J\u202e${'😀'.repeat(100)}`);
  await bot.pass(1);
  expect(await bot.service.quote!([...bot.service.waiting.list(), { chat: '../..', message: 2 }])).toEqual([
    { sender: 'MARK_SENDER', text: `MARK_A [2J ${'😀'.repeat(69)}…` },
    null,
  ]);
  expect(JSON.stringify([treeOf(bot.data), bot.logged])).not.toContain('MARK_');
});

test('a quote is read though a write had the queue locked at the first try', async () => {
  const bot = new Bot({ quoteMessages: true });
  const queue = bot.queue();
  queue.send('hello');
  await bot.pass(1);
  const host = new DatabaseSync(queue.inbound);
  host.exec('BEGIN EXCLUSIVE');
  const quotes = bot.service.quote!(bot.service.waiting.list());
  host.exec('COMMIT');
  host.close();
  expect(await quotes).toMatchObject([{ text: 'hello' }]);
});

test('the list is the same in whatever order the journals and the queue are read', async () => {
  const queries: ((journal: Journal) => unknown)[] = [
    (journal) => fail(journal.start([2]).steer([4])),
    (journal) => journal.start([6]).complete().stop(),
    (journal) => fail(journal.start([8]).tool()),
    (journal) => fail(journal.start([10])),
    (journal) => fail(journal.start([8])),
  ];
  const orders = fc.sample(fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }), { seed: 11, numRuns: 8 });
  for (const order of orders) {
    const bot = new Bot();
    const [queue, began] = [bot.queue(), bot.clock.wallMs - 60_000];
    for (const index of order) {
      const journal = new Journal(began + index * 1000, { run: `run-${index}` });
      journal.thread = 'thread';
      if (queries[index]?.(journal)) bot.append(bot.journalPath(queue, journal), journal.text());
      else
        for (let sent = 0; sent < 5; sent++)
          queue.send('', { status: 'completed', timestamp: new Date(began - 9).toISOString() });
      await bot.pass(0.5);
    }
    expect(bot.service.waiting.list()).toMatchObject([
      { message: 4, reason: 'never_arrived', sentAt: began - 9, chatAnsweredAt: began + 1000 },
      { message: 8, reason: 'work_done', turnId: bot.records()[0]!.id },
      { message: 10, reason: 'no_answer' },
    ]);
  }
});
