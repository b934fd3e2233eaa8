import { mkdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Scene } from '../../support/scenes.js';

describe('a late notice is true when it is sent', () => {
  test('five stalls that recovered while the receiver refused are one notice, which says that they are over', async () => {
    const scene = new Scene();
    scene.receiverFails = { why: 'HTTP 400', status: 400 };
    for (let turn = 0; turn < 5; turn++)
      scene.begin((journal) => journal.start().until(45).complete(), `group-${turn}`);
    await scene.pass(44);
    expect(await scene.metric('notice_failures_total')).toBe(3);
    expect(await scene.metric('notice_backlog', { receiver: 'webhook' })).toBe(5);
    scene.receiverFails = undefined;
    await scene.pass(60);
    expect(scene.notices).toMatchObject([{ closes: true, severity: 'info', count: 6, turns: 5 }]);
    expect(scene.notices[0]!.message).not.toMatch(/failed|restart/);
    expect([await scene.metric('notice_backlog'), await scene.metric('notices_sent_total')]).toEqual([0, 6]);
  });

  test('a page gives the silence and the time left as they are by then', async () => {
    const scene = new Scene();
    scene.receiverFails = { why: 'HTTP 429', status: 429, retryAfterMs: 40_000 };
    scene.begin((journal) => journal.start().steer().until(90));
    await scene.pass(20);
    scene.receiverFails = undefined;
    await scene.pass(40);
    expect(scene.notices).toMatchObject([{ kind: 'turn_silent', at: 52, silenceSeconds: 52, secondsLeft: 548 }]);
  });

  test('a failure that has been taken back is not sent, though its incident goes on', async () => {
    const scene = new Scene();
    scene.begin((journal) => journal.start().until(35).at(110).until(200));
    await scene.pass(40);
    scene.receiverFails = { why: 'HTTP 429', status: 429, retryAfterMs: 30_000 };
    await scene.pass(80);
    scene.receiverFails = undefined;
    await scene.pass(10);
    expect(scene.notices).toMatchObject([{ kind: 'turn_silent' }, { kind: 'corrected', closes: false, count: 2 }]);
  });

  test('"answering again" is not sent once the trouble is back, also after a restart', async () => {
    const scene = new Scene();
    await scene.fail('server_error');
    scene.receiverFails = { why: 'ECONNREFUSED' };
    await scene.answer();
    await scene.fail('server_error');
    scene.restart();
    scene.receiverFails = undefined;
    await scene.pass(5);
    expect(scene.notices.map(({ kind, closes }) => [kind, closes])).toEqual([
      ['ended', false],
      ['ended', false],
    ]);
  });
});

test('a message that the receiver objects to does not hold up the others', async () => {
  const got: string[] = [];
  const send = ({ title }: { title: string }) =>
    Promise.resolve(title.startsWith('family') ? { why: 'HTTP 400', status: 400 } : void got.push(title));
  const scene = new Scene({ receivers: [{ name: 'webhook', fingerprint: '', send }] });
  await scene.fail('bad_request', 'family');
  await scene.fail('bad_request', 'work');
  await scene.pass(12);
  expect([got, await scene.metric('notice_backlog')]).toEqual([['work: a turn failed'], 1]);
});

test('200 turns that stall at once are one notice that fits, on time', async () => {
  const scene = new Scene();
  for (let turn = 0; turn < 200; turn++)
    scene.begin((journal) => journal.start().at(29).add({ type: 'heartbeat' }).until(40), `group-${turn % 50}`);
  scene.clock.advance(29_000);
  await scene.pass(2);
  expect(scene.notices).toMatchObject([{ kind: 'turn_silent', count: 200, turns: 200, at: 30.25 }]);
  expect(scene.notices[0]!.title).toContain('and 46 more groups');
  expect(scene.notices[0]!.message.length).toBeLessThan(2000);
});

test("a backlog is bounded, and one incident's flood cannot push out another's notice", async () => {
  const scene = new Scene();
  scene.receiverFails = { why: 'HTTP 503', status: 503 };
  await scene.fail('auth');
  await scene.load((journal) => {
    for (let turn = 0; turn < 2100; turn++) journal.start().steer().complete();
  }, 'noisy');
  expect([await scene.metric('notice_backlog'), await scene.metric('notices_dropped_total')]).toEqual([2001, 100]);
  scene.receiverFails = undefined;
  await scene.idle(200);
  expect(scene.sent).toMatchObject([
    { kind: 'summary', count: 2001, severity: 'critical', message: expect.stringContaining('family: OpenAI rejected') },
  ]);
});

test('an announcement is quiet, and is sent once, also across a restart', async () => {
  const scene = new Scene();
  const digest = { id: 'digest/2027-W01', kind: 'digest', title: 'The week', body: 'All was well.' } as const;
  scene.service.announcer.announce(digest);
  scene.restart();
  scene.service.announcer.announce(digest);
  await scene.pass(2);
  expect(scene.sent).toMatchObject([{ kind: 'digest', severity: 'info', message: 'The week\nAll was well.' }]);
});

test('when turnwatch itself has been blind for 30 s it says so, once, and says when it sees again', async () => {
  const scene = new Scene();
  await scene.pass(1);
  rmSync(scene.journals, { recursive: true });
  await scene.pass(50);
  mkdirSync(scene.journals);
  await scene.pass(10);
  expect(scene.timeline).toEqual(['blind 31', 'seeing 51 closes']);
  expect(scene.sent[0]).toMatchObject({ severity: 'critical', incidentId: scene.sent[1]!.incidentId });
  expect(scene.sent[0]!.message).toContain(`Cannot read ${scene.journals}.`);
});
