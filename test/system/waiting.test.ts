import { expect, test } from 'vitest';
import { messageCount } from '../../src/core/messages/entry.js';
import { sample } from '../support/exposition.js';
import { treeOf } from '../support/files.js';
import { ANSWER, eventually, liveBot, OUTAGE, type LiveBot } from '../support/live-bot.js';

const REPEAT = /send (it|them) again|ask again/i;
const kindsOf = (bot: LiveBot) => bot.notices().map(({ kind }) => kind);

async function killedAndDeliveredAgain(bot: LiveBot) {
  const chat = await bot.session('ag-1');
  bot.replies = [{ kind: 'acknowledged' }, ANSWER];
  const seq = chat.send('MARK_TRANSFER the money');
  chat.wake();
  await chat.standIn.firstRequest;
  await eventually(async () => (await bot.service.turns()).some(({ threadId }) => threadId));
  await chat.kill();
  chat.releaseClaims();
  chat.wake();
  await chat.finished(seq, 2);
  expect(await bot.service.turns()).toMatchObject([{ outcome: 'completed' }, { outcome: 'vanished', sendAgain: [] }]);
  expect(await bot.waiting()).toEqual([]);
  expect((await bot.command('show')).stdout).not.toMatch(REPEAT);

  // A notice that must come shows that none came before it.
  chat.deliver('failed');
  await bot.told(1);
  expect(bot.notices()).toMatchObject([{ kind: 'undelivered', group: 'Family' }]);
}

async function paidAndThenFailed(bot: LiveBot) {
  const chat = await bot.session('ag-1');
  bot.replies = [{ kind: 'command', command: 'echo paid' }, OUTAGE];
  chat.wake();
  await chat.finished(chat.send('MARK_PAY the invoice'), 1);
  await bot.told(1);
  expect(await bot.waiting()).toEqual(['Family #2 unanswered check_first']);
  expect(bot.notices()).toMatchObject([{ kind: 'ended', messagesWaiting: 1 }]);
  const words = [bot.texts()[0], (await bot.command('show')).stdout];
  for (const text of words) expect(text).toMatch(/may already have been acted on/);
  expect(words.join()).not.toMatch(REPEAT);
  expect(bot.texts()[0]).toContain('MARK_PAY the invoice');
  expect(JSON.stringify([treeOf(bot.service.data), bot.service.stdout])).not.toContain('MARK_');
}

async function runnerDiedAtStart(bot: LiveBot) {
  const chat = await bot.session('ag-3');
  const seq = chat.send('MARK_HELLO');
  await bot.told(1);
  expect(await bot.waiting()).toEqual(['Notes #2 queued wait']);
  expect(await bot.doctor()).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL.*not picked up 1 message/) });
  chat.acknowledge(seq, 'completed');
  await bot.told(2);
  expect(bot.notices()).toMatchObject([
    { kind: 'not_picked_up', severity: 'critical', group: 'Notes', closes: false },
    { closes: true, messagesWaiting: 0 },
  ]);
  expect([await bot.waiting(), (await bot.doctor()).code]).toEqual([[], 0]);
}

async function taskFailsEveryRun(bot: LiveBot) {
  const [task, chat] = [await bot.session('ag-1', 'task'), await bot.session('ag-1')];
  task.wake();
  chat.wake();
  for (const turns of [0, 2, 4]) {
    bot.replies = [{ kind: 'error', status: 400, error: { message: 'bad', type: 'invalid_request_error' } }];
    await task.finished(task.schedule('backup-1a2b'), turns + 1);
    await bot.told(1);
    bot.replies = [ANSWER];
    await chat.finished(chat.send('MARK_HELLO'), turns + 2);
  }
  await bot.told(2);
  expect(await bot.service.turns('task=backup-1a2b')).toMatchObject(
    Array(3).fill({ startedBy: 'task', failure: true }),
  );
  expect(sample(await bot.service.metrics(), 'turnwatch_task_consecutive_failures')).toBe(3);
  expect(kindsOf(bot)).toEqual(['task_failing', 'task_failing']);
  expect([bot.texts()[0], await bot.waiting()]).toEqual([expect.stringContaining('backup-1a2b'), []]);
}

async function outageInTwoGroups(bot: LiveBot) {
  const chats = [await bot.session('ag-1'), await bot.session('ag-2')];
  for (const chat of chats) chat.wake();
  const ask = (turn: number) => chats[turn % 2]!.finished(chats[turn % 2]!.send('MARK_HELLO'), turn + 1);
  for (const turn of [0, 1]) await ask(turn);
  // NanoClaw can forget a thread whose first query fails, so the outage meets threads that are resumed.
  for (const chat of chats) await chat.kill().then(() => chat.wake());
  bot.replies = [OUTAGE];
  for (let turn = 2; turn < 10; turn++) await ask(turn);
  expect((await bot.waiting()).map((entry) => entry.replace(/.* #\d+ /, ''))).toEqual(
    Array(8).fill('unanswered ask_again'),
  );
  bot.replies = [ANSWER];
  for (const turn of [10, 11]) await ask(turn);
  await eventually(() => bot.notices().at(-1)?.closes);
  await bot.told(bot.notices().length);
  expect(bot.texts().length).toBeLessThanOrEqual(3);
  expect(new Set(bot.notices().map(({ incidentId }) => incidentId)).size).toBe(1);
  expect([bot.texts().at(-1), await bot.waiting()]).toEqual([expect.stringContaining('answering again'), []]);
}

async function headlineStall(bot: LiveBot) {
  const chat = await bot.session('ag-1');
  bot.replies = [{ kind: 'silence' }];
  const seq = chat.send('MARK_FIRST');
  chat.wake(20_000);
  await chat.standIn.firstRequest;
  chat.send('MARK_FOLLOW_UP');
  await chat.finished(seq, 1);
  await eventually(() => kindsOf(bot).includes('ended'));
  await bot.told(bot.notices().length);
  expect(await bot.waiting()).toEqual(['Family #2 unanswered ask_again', 'Family #4 lost resend']);
  const [turn] = await bot.service.turns();
  const page = await (await fetch(`${bot.service.url}/turns/${turn!.id}`)).text();
  expect({
    record: messageCount(turn!.sendAgain),
    table: Number(/(\d+) +\S+\n$/.exec((await bot.command('turns')).stdout)![1]),
    messages: JSON.parse((await bot.command('show', '--messages', '--json')).stdout).messages.length,
    page: new Set(page.match(/#[24]\b/g)).size,
    notice: bot.notices().at(-1).messagesWaiting,
    metric: sample(await bot.service.metrics(), 'turnwatch_waiting_messages'),
  }).toEqual({ record: 2, table: 2, messages: 2, page: 2, notice: 2, metric: 2 });
  expect(kindsOf(bot)).toEqual(['unacknowledged', 'turn_silent', 'ended']);
  expect(bot.texts().join()).not.toMatch(/MARK_|127\.0\.0\.1/);
}

const SCENES: [scene: (bot: LiveBot) => Promise<void>, ...options: string[]][] = [
  [killedAndDeliveredAgain],
  [paidAndThenFailed, '--quote-messages'],
  [runnerDiedAtStart, '--follow-up-after', '3'],
  [taskFailsEveryRun],
  [outageInTwoGroups],
  [headlineStall, '--silent-after', '10', '--follow-up-after', '8'],
];

// They share one test so that they can run at once: the helpers clean up when the current test ends.
test('in each scene of ordinary trouble, the list and the notices are true', async () => {
  await Promise.all(
    SCENES.map(async ([scene, ...options]) => {
      const bot = await liveBot(options);
      const failure = await scene(bot).catch((error: Error) => error.stack);
      const transcript = `${scene.name}\n\n${bot.texts().join('\n\n')}`;
      if (process.env.TEST_TRANSCRIPT) console.log(transcript);
      expect.soft(failure, transcript).toBeUndefined();
    }),
  );
});
