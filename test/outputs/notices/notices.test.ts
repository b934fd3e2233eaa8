import { mkdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Harness } from '../../support/harness.js';
import type { Journal } from '../../support/journal.js';

const timeline = (harness: Harness) => harness.sent.map(({ kind, at }) => [kind, Math.floor(at)]);

async function played(script: (journal: Journal) => Journal, seconds: number) {
  const harness = new Harness();
  const journal = harness.play(script(harness.journal()));
  await harness.pass(seconds);
  return { harness, journal, sent: harness.sent };
}

test('the headline stall: a warning, its escalation, and how it ended', async () => {
  const { harness, journal, sent } = await played((stalling) => stalling.stall(), 700);
  expect(timeline(harness)).toEqual([
    ['follow_up_waiting', 120],
    ['turn_silent', 300],
    ['ended', 600],
  ]);
  expect(sent[1]!.message.split('\n')).toEqual([
    'family: a turn has been silent for over 300 s (escalated)',
    "Silent for 300 s waiting for the model. 300 s left before NanoClaw's timer ends the turn. 1 message is at risk.",
    expect.stringContaining('restart the group'),
    `Turn ${journal.turn}`,
    `http://127.0.0.1:13338/turns/${journal.turn}`,
  ]);
  expect(sent[2]).toMatchObject({
    alert: 'CodexTurnTimedOut',
    closes: true,
    messagesMissing: 1,
    message: expect.stringContaining('1 message (#13) was lost: send it again.'),
  });
});

test('a stall that recovers is closed, and a second stall is a new incident', async () => {
  const { harness } = await played(
    (journal) => journal.start().until(315).hiddenRetry().output().until(700).complete(),
    710,
  );
  expect(timeline(harness)).toEqual([
    ['turn_silent', 300],
    ['recovered', 315],
    ['turn_silent', 615],
    ['ended', 700],
  ]);
  expect(harness.sent[3]!.title).toBe('family: the turn recovered and completed');
});

test('a stall that passes the threshold and ends between two polls is told all the same', async () => {
  const { sent } = await played(
    (journal) => journal.at(0.1).start().until(300.2).error('idle_timeout', true).stop(),
    305,
  );
  expect(sent).toMatchObject([{ kind: 'turn_silent' }, { kind: 'ended', closes: true, cause: 'idle_timeout' }]);
});

test('a quiet tool is worded as a tool, and a follow-up waiting on it is no news', async () => {
  const { harness, sent } = await played(
    (journal) => journal.start().tool().steer([3]).until(400).toolDone().echoSteer().complete(),
    410,
  );
  expect(timeline(harness)).toEqual([
    ['tool_silent', 300],
    ['ended', 400],
  ]);
  expect(sent[0]).toMatchObject({
    severity: 'warning',
    message: expect.stringContaining('the connection is not at fault'),
  });
});

test("a sub-agent's stall is one incident", async () => {
  const { harness } = await played((journal) => {
    journal
      .start()
      .add({ type: 'response', thread: journal.thread, tokens: { input: 0, output: 0, cached: 0, reasoning: 0 } });
    journal.add({
      type: 'item_started',
      ...journal.ids,
      item: 'w',
      kind: 'subagent',
      name: 'wait',
      waitsFor: ['child'],
    });
    return journal.add({ type: 'turn_started', thread: 'child', turn: 'child-turn' }).until(600).timeOut();
  }, 605);
  expect(timeline(harness)).toEqual([
    ['turn_silent', 300],
    ['ended', 600],
  ]);
  expect(harness.sent[0]!.message).toContain('waiting for a sub-agent');
  expect([harness.records().length, await harness.metric('turns_total'), await harness.metric('stalls_total')]).toEqual(
    [2, 1, 1],
  );
});

test('an interrupt is news only if it loses a message', async () => {
  const interrupt = (journal: Journal) => journal.at(2).add({ type: 'verdict', verdict: 'abort' }).stop();
  expect((await played((journal) => interrupt(journal.start()), 10)).sent).toEqual([]);
  expect((await played((journal) => interrupt(journal.start().steer([4])), 10)).sent).toMatchObject([
    { alert: 'CodexSteersLost', outcome: 'interrupted' },
  ]);
});

test('a failure gets one notice by its cause; repeats wait for one summary, unless they lose a message', async () => {
  const harness = new Harness();
  const fail = async (cause: 'auth' | 'usage_limit', steer = false) => {
    await harness.load((journal) => (steer ? journal.start().steer() : journal.start()).error(cause, true).stop());
    await harness.pass(9.5);
  };
  for (const cause of ['auth', 'auth', 'usage_limit', 'auth'] as const) await fail(cause);
  await fail('auth', true);
  await harness.pass(600);
  expect(harness.sent).toMatchObject([
    { title: "family: OpenAI rejected Codex's credentials", severity: 'critical' },
    { alert: 'CodexUsageLimitReached' },
    { cause: 'auth', messagesMissing: 1 },
    { title: '2 more turns failed in the last 10 minutes', at: 600.25 },
  ]);
});

test('1,000 turns that stall at once are one summary that fits, on time', async () => {
  const harness = new Harness();
  for (let turn = 0; turn < 1000; turn++)
    harness.play(harness.journal().start().at(298).add({ type: 'heartbeat' }).until(310), `group-${turn % 50}`);
  harness.clock.advance(298_000);
  await harness.pass(5);
  expect(harness.sent).toMatchObject([{ kind: 'summary', count: 1000, at: 300.25 }]);
  expect(harness.sent[0]!.message.length).toBeLessThan(2000);
  expect(harness.sent[0]!.message).toMatch(/\(20 turns\)[^]*And \d+ more: http/);
});

describe('across an outage of the service', () => {
  test('nothing is repeated, and the incident is still closed', async () => {
    const { harness } = await played((journal) => journal.stall(), 310);
    harness.restart();
    await harness.pass(100);
    harness.stop();
    await harness.pass(300);
    harness.restart();
    await harness.pass(30);
    expect(timeline(harness)).toEqual([
      ['follow_up_waiting', 120],
      ['turn_silent', 300],
      ['ended', 710],
    ]);
  });

  test('a stall that is still open is told, and what ended meanwhile is one summary', async () => {
    const harness = new Harness();
    harness.stop();
    harness.play(harness.journal().stall());
    harness.play(harness.journal().start().at(5).error('auth', true).stop());
    harness.play(harness.journal().start().until(400), 'killed');
    harness.play(harness.journal().start().until(320).complete(), 'recovered');
    harness.play(harness.journal().start().until(315).output().until(600).output().until(890), 'still-going');
    harness.play(harness.journal().start().complete(), 'healthy');
    harness.play(harness.journal().at(350).start().until(900), 'stuck');
    await harness.pass(700);
    harness.restart();
    await harness.pass(30);
    expect(harness.sent).toMatchObject([
      { kind: 'turn_silent', group: 'stuck', at: 700.25 },
      { kind: 'summary', title: '5 incidents ended while turnwatch was not running' },
    ]);
  });
});

describe('a receiver', () => {
  test('that is down gets everything once when it is back, and the backlog shows meanwhile', async () => {
    const harness = new Harness();
    harness.receiverFails = { why: 'ECONNREFUSED' };
    harness.play(harness.journal().stall());
    await harness.pass(650);
    expect(await harness.metric('notice_backlog', { receiver: 'webhook' })).toBe(3);
    expect(await harness.metric('notice_failures_total')).toBeLessThan(20);
    harness.restart();
    harness.receiverFails = undefined;
    await harness.pass(10);
    expect(harness.sent).toMatchObject([
      {
        title: expect.stringContaining('could not be delivered at the time'),
        notices: [{ kind: 'turn_silent' }, { kind: 'follow_up_waiting' }, { kind: 'ended' }],
      },
    ]);
    expect([await harness.metric('notice_backlog'), await harness.metric('notices_sent_total')]).toEqual([0, 3]);
  });

  test('that asks for a pause gets it', async () => {
    const harness = new Harness();
    harness.receiverFails = { why: 'HTTP 429', status: 429, retryAfterMs: 90_000 };
    await harness.load((journal) => journal.start().error('auth', true).stop());
    harness.receiverFails = undefined;
    await harness.pass(100);
    expect(timeline(harness)).toEqual([['ended', 90]]);
  });

  test("that stays down has a bounded backlog, in which one group cannot push out another's notice", async () => {
    const harness = new Harness();
    harness.receiverFails = { why: 'HTTP 503', status: 503 };
    await harness.load((journal) => journal.start().error('auth', true).stop());
    await harness.load((journal) => {
      for (let turn = 0; turn < 2500; turn++) journal.start().steer().complete();
    }, 'noisy');
    expect([await harness.metric('notice_backlog'), await harness.metric('notices_dropped_total')]).toEqual([
      2001, 500,
    ]);
    harness.receiverFails = undefined;
    await harness.pass(10);
    expect(harness.sent).toMatchObject([{ count: 2001, message: expect.stringContaining('family: OpenAI rejected') }]);
  });
});

test('when turnwatch itself has been blind for 30 s it says so, once, and says when it sees again', async () => {
  const harness = new Harness();
  await harness.pass(1);
  rmSync(harness.journals, { recursive: true });
  await harness.pass(200);
  mkdirSync(harness.journals);
  await harness.pass(100);
  expect(timeline(harness)).toEqual([
    ['blind', 31],
    ['seeing', 201],
  ]);
  expect(harness.sent[0]!.message).toContain(`Cannot read ${harness.journals}.`);
});
