import { describe, expect, test, vi } from 'vitest';
import { turnTable } from '../../src/cli/terminal.js';
import type { Quoter } from '../../src/core/messages/entry.js';
import { Bot } from '../support/bot.js';
import { Harness } from '../support/harness.js';
import { textOf, visit } from '../support/html.js';

async function afterAStall() {
  const harness = new Harness();
  const { turn } = await harness.load((journal) => journal.stall());
  await harness.pass(6);
  return { harness, turn, app: await harness.app() };
}

test('the list, the table, the turn, the API and the terminal count the same messages', async () => {
  const { harness, turn, app } = await afterAStall();
  const home = await visit(app, '/');
  expect(home.section('waiting')).toBe(
    'Waiting for an answer 2 messages: 1 lost 1 unanswered ' +
      'family unanswered Message #11 reached the agent but got no answer: ask again. Sent 2027-01-02 11:50:00 , 10 min ago ' +
      'family lost Message #13 never reached the agent: send it again. Sent 2027-01-02 11:50:45 , 9 min ago',
  );
  expect(home.section('turns')).toContain('1 lost 1 unanswered');
  expect((await visit(app, `/turns/${turn}`)).section('verdict')).toContain(
    'Still owed an answer #11 unanswered sent 2027-01-02 11:50:00 : ask again ' +
      `#13 lost sent 2027-01-02 11:50:45 : send it again To read them, run this on the host: turnwatch show ${turn} --messages`,
  );
  expect((await app.inject('/api/waiting')).json()).toHaveLength(2);
  expect(turnTable(harness.records())).toContain(` 2  ${turn}`);
});

test('a prompt after which a tool ran is never listed as one to send again', async () => {
  const harness = new Harness();
  const { turn } = await harness.load((journal) => journal.start([11]).tool().toolDone().until(600).timeOut());
  const app = await harness.app();
  for (const url of ['/', `/turns/${turn}`]) {
    const { text } = await visit(app, url);
    expect(text).toMatch(/check (first|what was done)/);
    expect(text).not.toMatch(/send (it )?again/i);
  }
});

test('a long list shows its oldest, and says how many there are', async () => {
  const harness = new Harness();
  const messages = Array.from({ length: 60 }, (_, index) => index + 1);
  await harness.load((journal) => journal.start(messages).until(600).timeOut());
  const waiting = (await visit(await harness.app(), '/')).section('waiting');
  expect(waiting).toMatch(/60 messages: .* #5 .* 55 more .* #50 .* These are the first 50/);
});

test('an open incident leads to its turn and its runbook', async () => {
  const harness = new Harness();
  const { turn } = await harness.load((journal) => journal.start().at(1).error('auth', true).stop());
  await harness.pass(10);
  const home = await visit(await harness.app(), '/');
  expect(home.section('incidents')).toMatch(/^Open incidents critical .*credentials/);
  expect([home.link('Its turn'), home.link('Runbook')]).toEqual([`/turns/${turn}`, '/runbooks']);
});

test("from NanoClaw's own queue, a message that nobody has picked up comes first, and is quoted", async () => {
  const bot = new Bot({ quoteMessages: true });
  const queue = bot.queue();
  const failed = queue.send('MARK_EARLIER');
  queue.acknowledge(failed, 'completed');
  bot.query(queue, (journal) =>
    journal.start([failed]).error('auth', true).add({ type: 'verdict', verdict: 'error' }).stop(),
  );
  await bot.pass(2);
  queue.send('MARK_LATER');
  await bot.pass(2);
  const app = await bot.app({ password: 'sesame' });
  const { body } = await app.inject({ url: '/', headers: { authorization: `Basic ${btoa(':sesame')}` } });
  expect(textOf(body)).toMatch(/queued Message #4 .* MARK_SENDER : MARK_LATER .* Message #2 .* MARK_EARLIER/);
});

describe('quotes', () => {
  async function quoting(password?: string) {
    const { harness } = await afterAStall();
    const quote = vi.fn<Quoter>((addresses) =>
      Promise.resolve(addresses.map(({ message }) => ({ sender: 'Ann', text: `<b>hello ${message}` }))),
    );
    const app = await harness.app({ password, service: Object.assign(harness.service, { quote }) });
    const home = async () =>
      (await app.inject({ url: '/', headers: { authorization: `Basic ${btoa(':sesame')}` } })).body;
    return { harness, quote, home };
  }

  test('are not even read without a password', async () => {
    const { quote, home } = await quoting();
    expect(await home()).not.toContain('hello');
    expect(quote).not.toHaveBeenCalled();
  });

  test("are shown behind one, as text, and an open tab does not keep NanoClaw's database busy", async () => {
    const { harness, quote, home } = await quoting('sesame');
    expect(textOf(await home())).toContain('Ann : <b>hello 13');
    expect(await home()).not.toContain('<b>');
    expect(quote).toHaveBeenCalledTimes(1);
    harness.clock.advance(61_000);
    await home();
    expect(quote).toHaveBeenCalledTimes(2);
  });
});
