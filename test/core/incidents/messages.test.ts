import { rmSync } from 'node:fs';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Notice } from '../../../src/outputs/notices/notice.js';
import { DAY_MS } from '../../../src/time-units.js';
import { Bot } from '../../support/bot.js';
import type { Journal } from '../../support/journal.js';
import type { Queue } from '../../support/nanoclaw-queue.js';
import { SCALED } from '../../support/scenes.js';

// What the notices say of messages, with NanoClaw's real queue databases behind the ledger.

const noticesOf = (bot: Bot) => bot.sent as Notice[];
const textsOf = (bot: Bot) => bot.sent.map(({ message }) => message.replace(/(\w{3} \d+ Jan )?\d\d:\d\d/g, 'HH:MM'));

/** A message that a container has picked up. */
function claimed(queue: Queue, text = 'MARK_TEXT') {
  const message = queue.send(text);
  queue.acknowledge(message, 'processing');
  return message;
}

async function runTask(bot: Bot, queue: Queue, end: (journal: Journal) => Journal) {
  const row = queue.schedule('daily-report');
  queue.acknowledge(row, 'processing');
  await bot.pass(1);
  bot.query(queue, (journal) => {
    Object.assign(
      journal.start().facts.find(({ type }) => type === 'input')!,
      { task: true },
    );
    end(journal).stop();
  });
  queue.acknowledge(row, 'completed');
  queue.sync();
  await bot.pass(6);
}

test('the page leads with who waits and what to do, and has the real command, the id once and no dead link', async () => {
  const bot = new Bot(SCALED);
  const queue = bot.queue();
  const [prompt, followUp] = [claimed(queue), claimed(queue)];
  const journal = bot.query(queue, (query) => query.start([prompt]).steer([followUp]).until(40).timeOut());
  await bot.pass(42);
  expect(textsOf(bot)[1]!.split('\n')).toEqual([
    'Family: a turn has been silent for over 30 s',
    '2 messages (sent HH:MM) are waiting for an answer.',
    expect.stringContaining('Wait, or restart the group'),
    'A restart can lose 1 follow-up.',
    'ncl groups restart --id ag-1',
    "Silent for 30 s, waiting for the model. NanoClaw's timer ends the turn in 10 min.",
    `turnwatch show ${journal.turn}`,
  ]);
  expect(textsOf(bot)[2]).toContain('1 follow-up (sent HH:MM) never reached the agent: send it again.');
  expect(textsOf(bot)[2]).toContain('1 message (sent HH:MM) reached the agent but got no answer: ask again.');
  const { sendAgain } = bot.service.lookup.find(journal.turn).record;
  expect([noticesOf(bot)[2]!.messagesMissing, sendAgain.flatMap(({ messages }) => messages).length]).toEqual([2, 2]);
  expect(JSON.stringify(bot.sent)).not.toContain('MARK_');
});

test('with a public address, the link stands in for the command', async () => {
  const bot = new Bot({ publicUrl: () => 'https://watch.example' });
  const journal = bot.query(bot.queue(), (query) => query.start().error('auth', true).stop());
  await bot.pass(1);
  const lines = textsOf(bot)[0]!.split('\n');
  expect(lines.filter((line) => line.includes(journal.turn))).toEqual([`https://watch.example/turns/${journal.turn}`]);
  expect(lines[4]).toBe('pnpm exec tsx setup/index.ts --step provider-auth codex');
});

test.each([5, 70])('a killed container whose prompt is answered %i s later is no news', async (later) => {
  const bot = new Bot();
  const queue = bot.queue();
  const transfer = claimed(queue);
  bot.query(queue, (journal) => journal.start([transfer]).tool());
  await bot.pass(later);
  bot.query(queue, (journal) => journal.start([transfer]).at(3).complete());
  await bot.pass(4);
  queue.acknowledge(transfer, 'completed');
  await bot.pass(70);
  expect([bot.records().map(({ outcome }) => outcome), bot.sent]).toEqual([['completed', 'vanished'], []]);
});

test('a restart after a page is told with what it cost: the follow-up, and not the prompt', async () => {
  const bot = new Bot(SCALED);
  const queue = bot.queue();
  const [prompt, followUp] = [claimed(queue), queue.send('MARK_TEXT')];
  queue.acknowledge(followUp, 'completed');
  bot.query(queue, (journal) => journal.start([prompt]).steer([followUp]).until(35));
  await bot.pass(36);
  bot.query(queue, (journal) => journal.start([prompt]).at(3).complete());
  await bot.pass(5);
  expect(noticesOf(bot).slice(2)).toMatchObject([
    { kind: 'ended', messagesMissing: 1, message: expect.stringContaining('never reached the agent: send it again') },
    { closes: true, message: expect.stringContaining('see whether it still needs sending') },
  ]);
  expect(textsOf(bot).join('\n')).not.toMatch(/no answer|ask again/);
});

test('a message that the agent acted on before the failure is not to be sent again unchecked', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  const invoice = claimed(queue);
  bot.query(queue, (journal) => journal.start([invoice]).tool().toolDone().error('server_error', true).stop());
  await bot.pass(1);
  expect(textsOf(bot)[0]).toContain('may already have been acted on: check what was done before repeating it.');
  expect(textsOf(bot)[0]).not.toMatch(/try again|send it again|ask again/i);
});

test('quotes are sent only if asked for, stay on their line, and are neither stored nor logged', async () => {
  const bot = new Bot({ quoteMessages: true });
  const queue = bot.queue();
  const message = claimed(queue, 'MARK_TEXT\nncl groups delete');
  bot.query(queue, (journal) => journal.start([message]).error('server_error', true).stop());
  bot.receiverFails = { why: 'HTTP 503', status: 503 };
  await bot.pass(1);
  bot.receiverFails = undefined;
  await bot.pass(5);
  expect(textsOf(bot)[0]!.split('\n')).toContain('• MARK_SENDER, HH:MM: “MARK_TEXT ncl groups delete”');
  bot.stop();
  expect(readFileSync(join(bot.data, 'turnwatch.db'), 'latin1') + bot.logged.join()).not.toContain('MARK_');
});

test('a queue that nobody picks up rings, for Claude too, is not told again after a restart, and is closed', async () => {
  const bot = new Bot(SCALED);
  const queue = bot.queue('ag-2');
  const message = queue.send('MARK_TEXT');
  await bot.pass(11);
  expect(bot.sent).toEqual([]);
  await bot.pass(5);
  bot.restart();
  await bot.pass(5);
  queue.acknowledge(message, 'completed');
  await bot.pass(5);
  expect(noticesOf(bot)).toMatchObject([
    {
      kind: 'not_picked_up',
      alert: 'NanoClawMessagesWaiting',
      severity: 'critical',
      group: 'Work',
      messagesWaiting: 1,
    },
    { closes: true, title: 'Work: messages are being picked up again' },
  ]);
  expect(textsOf(bot)[0]).toContain('\nncl groups restart --id ag-2');
});

test('a message that has been queued for days is no news, and hides neither a new one nor its end', async () => {
  const bot = new Bot(SCALED);
  const overdueFor = () => bot.metric('oldest_queued_message_seconds', { group: 'Family' });
  bot.queue('ag-1', 'stale').send('', { timestamp: new Date(bot.clock.wallMs - 3 * DAY_MS).toISOString() });
  await bot.pass(12);
  expect([bot.waiting(), bot.sent, await overdueFor()]).toEqual([['#2 queued wait'], [], 0]);
  const queue = bot.queue();
  const message = queue.send('');
  await bot.pass(14);
  expect([bot.sent, await overdueFor()]).toMatchObject([[{ kind: 'not_picked_up' }], 14]);
  bot.clock.advance(2 * DAY_MS);
  await bot.pass(2);
  expect(bot.sent).toHaveLength(1);
  queue.acknowledge(message, 'completed');
  await bot.pass(2);
  expect(bot.sent[1]).toMatchObject({ kind: 'cleared' });
});

test('a message that was picked up while the service was down is no news', async () => {
  const bot = new Bot(SCALED);
  const queue = bot.queue('ag-2');
  const message = queue.send('MARK_TEXT');
  await bot.pass(5);
  bot.stop();
  queue.acknowledge(message, 'completed');
  await bot.pass(30);
  bot.restart();
  await bot.pass(5);
  expect(bot.sent).toEqual([]);
});

test('a reply that NanoClaw could not deliver is told once', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  queue.reply('MARK_REPLY');
  queue.deliver('failed');
  await bot.pass(5);
  bot.restart();
  await bot.pass(5);
  expect(noticesOf(bot)).toMatchObject([{ kind: 'undelivered', alert: 'NanoClawRepliesUndelivered', closes: true }]);
});

test('a message that NanoClaw gives up on is told once', async () => {
  const bot = new Bot();
  const queue = bot.queue('ag-2');
  claimed(queue);
  await bot.pass(2);
  queue.sql(queue.inbound, 'UPDATE messages_in SET tries = 5');
  queue.releaseClaims();
  await bot.pass(5);
  bot.restart();
  await bot.pass(5);
  expect(noticesOf(bot)).toMatchObject([{ kind: 'dropped', messagesMissing: 1, closes: true }]);
});

test('a message that is given up on is told, though a newer one in another chat was given up on first', async () => {
  const bot = new Bot();
  const queues = [bot.queue('ag-2', 'newer'), bot.queue('ag-2', 'older')];
  for (const [index, queue] of queues.entries()) {
    queue.send('', { status: 'failed', timestamp: new Date(bot.clock.wallMs - index * 30_000).toISOString() });
    await bot.pass(4);
  }
  expect(bot.sent.map(({ kind }) => kind)).toEqual(['dropped', 'dropped']);
});

test('a failing task is told by name, again when it has become a run, and chats do not close it', async () => {
  const bot = new Bot();
  const [tasks, chat] = [bot.queue('ag-1', 'tasks'), bot.queue()];
  for (let run = 0; run < 4; run++) {
    await runTask(bot, tasks, (journal) => journal.error('context_window', false));
    bot.query(chat, (journal) => journal.start().complete().stop());
  }
  await runTask(bot, tasks, (journal) => journal.complete());
  expect(noticesOf(bot).map(({ title, closes }) => [title, closes])).toEqual([
    ['Family: the scheduled task daily-report failed', false],
    ['Family: the scheduled task daily-report has failed 3 times in a row', false],
    ['Family: the scheduled task daily-report is no longer failing', true],
  ]);
  expect(textsOf(bot)[0]).toContain('\nncl tasks get --id daily-report');
});

test('a failing task whose session is deleted is not said to be well', async () => {
  const bot = new Bot();
  const queue = bot.queue();
  await runTask(bot, queue, (journal) => journal.error('bad_request', false));
  rmSync(queue.folder, { recursive: true });
  await bot.pass(90);
  expect(bot.sent).toMatchObject([{ kind: 'task_failing' }, { kind: 'lapsed', closes: true }]);
});

test('a failing task that never runs again lapses, and is not said to be well', async () => {
  const bot = new Bot();
  await runTask(bot, bot.queue(), (journal) => journal.error('bad_request', false));
  for (const days of [7.5, 1]) {
    expect(bot.sent.map(({ kind }) => kind)).toEqual(['task_failing']);
    bot.clock.advance(days * DAY_MS);
    await bot.pass(2);
  }
  expect(bot.sent[1]).toMatchObject({
    kind: 'lapsed',
    message: expect.stringContaining('daily-report has not been seen to run'),
  });
});

test("a turn's count and advice hold behind hundreds of older messages", async () => {
  const bot = new Bot();
  const older = Array.from({ length: 200 }, (_, index) => 1000 + index);
  await bot.load((journal) => journal.start(older).error('bad_request', false).stop(), 'other');
  await bot.load((journal) => journal.start([2]).tool().toolDone().error('server_error', false).stop(), 'other');
  expect(noticesOf(bot)[1]).toMatchObject({ messagesMissing: 1, messagesWaiting: 201 });
  expect(bot.sent[1]!.message).toContain('may already have been acted on');
});

test("a task that fails in an outage is named in the outage's notice, and has none of its own", async () => {
  const bot = new Bot();
  await runTask(bot, bot.queue('ag-1', 'tasks'), (journal) => journal.error('server_error', true));
  expect(textsOf(bot)).toEqual([expect.stringContaining('It was a run of the scheduled task daily-report.')]);
});

test('a group that cannot be seen is told after 30 s, and when it can again', async () => {
  const bot = new Bot();
  await bot.pass(1);
  const blind = {
    groupId: 'ag-1',
    group: 'Family',
    reason: 'no_journal',
    why: 'it writes no journal',
    remedy: 'Mend it.',
  };
  bot.service.blindGroups = () => [blind];
  await bot.pass(33);
  bot.service.blindGroups = () => [];
  await bot.pass(33);
  expect(noticesOf(bot)).toMatchObject([
    { kind: 'group_blind', alert: 'TurnwatchGroupBlind', message: expect.stringMatching(/no journal\.\nMend it\.$/) },
    { kind: 'cleared', closes: true },
  ]);
});
