import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../src/time-units.js';
import { Bot } from '../../support/bot.js';
import type { Queue } from '../../support/nanoclaw-queue.js';
import { NanoClawTree } from '../../support/nanoclaw.js';
import { SCALED } from '../../support/scenes.js';

// What is said of queued messages that pass out of sight.

function restartWatching(bot: Bot, nanoclaw: string[]) {
  Object.assign(bot['options'], { nanoclaw });
  bot.restart();
}

test.each<[string, () => string[]]>([
  ['no install', () => []],
  ['another install', () => [new NanoClawTree().root]],
])('a service that now watches %s forgets the queues that it can no longer see', async (_, installs) => {
  const bot = new Bot(SCALED);
  for (let session = 0; session < 45; session++) bot.queue('ag-2', `sess-${session}`).send('');
  await bot.pass(4);
  expect(bot.waiting()).toHaveLength(45);
  bot.stop();
  await bot.pass(30);
  restartWatching(bot, installs());
  await bot.pass(15);
  expect([bot.waiting().length, bot.sent]).toEqual([0, []]);
  expect(await bot.page()).not.toMatch(/^turnwatch_oldest_queued_message_seconds.* [1-9]/m);
});

test.each<[string, (bot: Bot, queue: Queue) => void]>([
  ['is a week old', (bot) => bot.clock.advance(7 * DAY_MS)],
  ['has lost its session', (_, queue) => rmSync(queue.folder, { recursive: true })],
  ['is no longer watched', (bot) => restartWatching(bot, [])],
])('a message that %s is not said to have been picked up', async (_, happen) => {
  const bot = new Bot(SCALED);
  const queue = bot.queue('ag-2');
  queue.send('');
  await bot.pass(16);
  happen(bot, queue);
  await bot.pass(15);
  expect(bot.sent).toMatchObject([{ kind: 'not_picked_up' }, { kind: 'lapsed', closes: true }]);
  expect(bot.sent[1]!.message).toContain('Nothing shows that they were picked up');
  expect(bot.sent[1]!.message).not.toContain('Nobody is waiting');
});
