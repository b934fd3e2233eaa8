import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { NanoClawTree } from '../../support/nanoclaw.js';
import { Scene } from '../../support/scenes.js';

const MINUTES = 60;

test.each([5, 6 * MINUTES])('eight failed turns in two groups, %i s apart, are three messages', async (apart) => {
  const scene = new Scene();
  for (let turn = 0; turn < 8; turn++) {
    await scene.fail(turn % 3 ? 'server_error' : 'overloaded', turn % 2 ? 'work' : 'family');
    await scene.idle(apart);
  }
  expect(await scene.metric('open_incidents', { group: 'work', kind: 'upstream' })).toBe(1);
  await scene.answer('family');
  await scene.answer('work');
  await scene.idle(120 * MINUTES);
  expect(scene.notices).toMatchObject([
    { kind: 'ended', alert: 'CodexTurnFailed', severity: 'warning', closes: false, group: 'family' },
    { kind: 'ended', alert: 'CodexTurnsFailing', severity: 'critical', closes: false, turns: 5 },
    { kind: 'recovered', closes: true, title: 'family and work: answering again', turns: 8 },
  ]);
  expect(scene.notices[2]!.message).toMatch(/is over\. It lasted (45 s|48 min), from .*, and 8 turns failed/);
  expect(new Set(scene.notices.map(({ incidentId }) => incidentId)).size).toBe(1);
  expect(scene.service.incidents.open()).toEqual([]);
  expect(await scene.page()).not.toMatch(/^turnwatch_open_incidents.* 1$/m);
  expect(scene.service.incidents.between(0, Infinity)).toMatchObject([
    { alert: 'CodexTurnsFailing', groups: ['family', 'work'], turns: 8, closedAt: expect.any(Number) },
  ]);
});

test.each([
  ['auth', 1],
  ['connect_failed', 1],
  ['bad_request', 2],
  ['context_window', 2],
] as const)('%s in two groups is %i incident(s)', async (cause, incidents) => {
  const scene = new Scene({ receivers: [] });
  await scene.fail(cause, 'family');
  await scene.fail(cause, 'work');
  expect(scene.service.incidents.open()).toHaveLength(incidents);
});

describe('an incident closes', () => {
  test('two minutes after the first group answers, and names those not tried since', async () => {
    const scene = new Scene();
    await scene.fail('auth', 'family');
    await scene.fail('auth', 'work');
    await scene.answer('family');
    await scene.idle(110);
    expect(scene.notices).toHaveLength(1);
    await scene.idle(15);
    expect(scene.notices[1]).toMatchObject({ closes: true, title: 'family: answering again' });
    expect(scene.notices[1]!.message).toContain('Not tried since: work.');
  });

  test('not if a turn fails within those two minutes, nor on an answer in a group that it never touched', async () => {
    const scene = new Scene();
    await scene.fail('auth', 'family');
    await scene.fail('auth', 'work');
    await scene.answer('family');
    await scene.fail('auth', 'work');
    await scene.answer('elsewhere');
    await scene.idle(5 * MINUTES);
    expect(scene.timeline).toEqual(['ended 0']);
  });

  test('two minutes after a group that it only held up has completed a turn', async () => {
    const scene = new Scene();
    await scene.fail('server_error', 'work');
    scene.begin((journal) => journal.start().until(31).complete().stop());
    await scene.pass(32);
    await scene.idle(2 * MINUTES);
    expect(scene.notices.at(-1)).toMatchObject({ closes: true, title: 'family: answering again' });
    expect(scene.notices.at(-1)!.message).toMatch(/1 turn failed: OpenAI answered with a .*\nNot tried since: work/);
  });

  test("a thread's own, only when that conversation is answered", async () => {
    const tree = new NanoClawTree().group('ag-1', 'Family');
    const scene = new Scene({ nanoclaw: [tree.root] });
    const inSession = async (session: string, script: Parameters<Scene['begin']>[0]) => {
      const journal = scene.journal();
      script(journal);
      scene.append(join(tree.session('ag-1', session), '.turnwatch', `${journal.run}.jsonl`), journal.text());
      await scene.pass(1);
    };
    await inSession('a', (journal) => journal.start().error('context_window', false).stop());
    await inSession('b', (journal) => journal.start().complete().stop());
    expect(scene.notices.map(({ closes }) => closes)).toEqual([false]);
    await inSession('a', (journal) => journal.start().complete().stop());
    expect(scene.notices.map(({ closes }) => closes)).toEqual([false, true]);
  });

  test('after a day without a turn, and does not claim that all is well', async () => {
    const scene = new Scene();
    await scene.fail('auth');
    await scene.idle(25 * 60 * MINUTES);
    expect(scene.notices[1]).toMatchObject({ kind: 'lapsed', closes: true, severity: 'info' });
    expect(scene.notices[1]!.message).toContain('may or may not be over');
  });
});

test.each([
  [9, true],
  [11, false],
])('a trouble that comes back after %i minutes is the same incident: %s', async (minutes, same) => {
  const scene = new Scene();
  await scene.fail('server_error');
  await scene.answer();
  scene.restart();
  await scene.idle(minutes * MINUTES);
  await scene.fail('server_error');
  expect(scene.notices.map(({ closes }) => closes)).toEqual([false, true, false]);
  expect(scene.notices[2]!.incidentId === scene.notices[0]!.incidentId).toBe(same);
  expect(new Set(scene.notices.map(({ id }) => id)).size).toBe(3);
});

test('an upstream that fails every other turn is not told of at every turn', async () => {
  const scene = new Scene();
  for (let turn = 0; turn < 10; turn++) {
    await scene.fail('server_error');
    await scene.answer();
    await scene.idle(30);
  }
  await scene.idle(10 * MINUTES);
  expect(scene.notices.map(({ closes }) => closes)).toEqual([false, true, false, true, false, true]);
  expect(scene.notices[5]!.message).toContain('10 turns failed');
});

test('a notice of failures speaks of the last that failed, and not of a silent turn since', async () => {
  const scene = new Scene();
  await scene.fail('server_error', 'work');
  const failed = await scene.fail('server_error', 'work');
  scene.begin((journal) => {
    journal
      .add({ type: 'frames' })
      .start()
      .until(7)
      .add({ type: 'interrupt', ...journal.ids });
    journal.add({ type: 'turn_completed', ...journal.ids, result: 'interrupted', cause: 'other' }).stop();
  });
  await scene.pass(8);
  await scene.idle(10 * MINUTES);
  expect(scene.notices.at(-1)).toMatchObject({ alert: 'CodexTurnFailed', outcome: 'abandoned', turnId: failed.turn });
  expect(scene.notices.at(-1)!.message).toMatch(/The last failed at [\d:]+: OpenAI answered with a server error/);
});

test('failures that had no notice are told when they pause, and after that once an hour', async () => {
  const scene = new Scene();
  await scene.fail('auth', 'family');
  await scene.fail('auth', 'work');
  await scene.idle(10 * MINUTES);
  expect(scene.notices[1]).toMatchObject({ title: "family and work: OpenAI rejected Codex's credentials", turns: 2 });
  for (let turn = 0; turn < 5; turn++) {
    await scene.idle(15 * MINUTES);
    await scene.fail('auth');
  }
  expect(scene.notices.map(({ at }) => Math.round(at / 60))).toEqual([0, 10, 70]);
});

test('an interrupt is news only if it loses a message', async () => {
  const scene = new Scene();
  await scene.load((journal) => journal.start().add({ type: 'verdict', verdict: 'abort' }).stop());
  expect(scene.sent).toEqual([]);
  await scene.load((journal) => journal.start().steer([4]).add({ type: 'verdict', verdict: 'abort' }).stop());
  expect(scene.sent).toMatchObject([{ alert: 'CodexSteersLost', outcome: 'interrupted', closes: true }]);
});

test('a follow-up that is lost after its turn was told of gets a notice with an id of its own', async () => {
  const scene = new Scene();
  scene.begin((journal) => {
    journal.start([2]).error('server_error', false);
    journal.add({ type: 'turn_completed', ...journal.ids, result: 'failed', cause: 'server_error' });
    journal
      .at(2)
      .add({ type: 'follow_up', followUp: 1, messages: [4] })
      .stop();
  });
  await scene.pass(4);
  expect(scene.notices).toMatchObject([{ alert: 'CodexTurnFailed' }, { alert: 'CodexSteersLost' }]);
  expect(scene.notices[0]!.id).not.toBe(scene.notices[1]!.id);
  expect(scene.notices[0]!.incidentId).toBe(scene.notices[1]!.incidentId);
});

describe('old is not new', () => {
  const failure: Parameters<Scene['happened']>[1] = (journal) => journal.start().error('auth', true).stop();

  test('a failure over a day old is told to nobody', async () => {
    const scene = new Scene();
    scene.happened(25 * 24 * 3600, failure);
    scene.happened(25 * 3600, (journal) => journal.stall());
    await scene.pass(25);
    expect([scene.records().length, scene.sent, scene.service.incidents.open()]).toEqual([2, [], []]);
  });

  test.each(['first', 'last'])('one that an answer followed is over, if that answer is read %s', async (order) => {
    const scene = new Scene();
    const writes = [
      () => scene.happened(3000, (journal) => journal.start().complete().stop()),
      () => scene.happened(3600, failure),
    ];
    for (const write of order === 'first' ? writes : writes.toReversed()) {
      write();
      await scene.pass(0.5);
    }
    await scene.pass(5);
    expect(scene.sent).toMatchObject([{ kind: 'recovered', severity: 'info', closes: true }]);
    expect(scene.sent[0]!.message).toMatch(/It lasted 10 min, from .*\d\d:\d\d, and 1 turn failed/);
  });

  test('a long catch-up is one dated summary, at its end', async () => {
    const scene = new Scene();
    for (let batch = 0; batch < 30; batch++) {
      scene.happened(7200, (journal) => journal.start().error('bad_request', true).stop(), `group-${batch}`);
      await scene.pass(1);
    }
    expect(scene.sent).toEqual([]);
    await scene.pass(10);
    expect(scene.sent).toMatchObject([{ kind: 'summary', count: 30 }]);
    expect(scene.sent[0]!.title).toMatch(/^turnwatch has caught up: 30 incidents since \w{3} \d+ Jan \d\d:\d\d$/);
  });
});

describe('signs of trouble to come', () => {
  test('three hidden retries in a day are told once, but not those of turns whose client got an error', async () => {
    const scene = new Scene();
    const kinds = () => scene.notices.filter(({ kind }) => kind === 'hidden_retries');
    const retried = () => scene.load((journal) => journal.start().hiddenRetry().complete().stop());
    for (let turn = 0; turn < 3; turn++)
      await scene.load((journal) => journal.start().hiddenRetry().error('auth', true).stop());
    for (let turn = 0; turn < 2; turn++) await retried();
    expect(kinds()).toEqual([]);
    for (let turn = 0; turn < 3; turn++) await retried();
    await scene.idle(30 * MINUTES);
    expect(kinds()).toMatchObject([{ alert: 'CodexHiddenRetriesRecurring', closes: true }]);
  });

  test('three hidden retries in one turn are not told', async () => {
    const scene = new Scene();
    await scene.load((journal) => journal.start().hiddenRetry().hiddenRetry().hiddenRetry().complete().stop());
    await scene.idle(30 * MINUTES);
    expect(scene.records()[0]!.retries).toHaveLength(3);
    expect(scene.notices.filter(({ kind }) => kind === 'hidden_retries')).toEqual([]);
  });

  test('a rate limit that is nearly used up is told with its reset, once for all groups, and closed by the reset', async () => {
    const scene = new Scene();
    const resetsAt = scene.clock.wallMs / 1000 + 3 * 3600;
    const reading = (usedPercent: number, group: string) =>
      scene.load(
        (journal) => journal.start().add({ type: 'rate_limit', window: 'primary', usedPercent, resetsAt }).complete(),
        group,
      );
    await reading(89, 'family');
    await scene.pass(8);
    expect(scene.sent).toEqual([]);
    await reading(91, 'family');
    await reading(93, 'work');
    await scene.pass(8);
    await scene.fail('usage_limit');
    await scene.idle(3 * 3600);
    expect(scene.notices).toMatchObject([
      {
        alert: 'CodexRateLimitHeadroomLow',
        message: expect.stringMatching(/93% is used\. The limit resets at .*, in 3 h/),
      },
      { alert: 'CodexUsageLimitReached', message: expect.stringMatching(/The limit resets at .*\d\d:\d\d, in 3 h/) },
      { kind: 'cleared', closes: true, incidentId: scene.notices[0]!.incidentId },
    ]);
  });

  test("a group without Codex's log is told of after five minutes, until a turn has it", async () => {
    const scene = new Scene();
    scene.play(scene.journal({ log: false }).start().complete().stop());
    await scene.pass(2);
    await scene.idle(5 * MINUTES);
    await scene.answer();
    await scene.pass(2);
    expect(scene.timeline).toEqual(['log_missing 301', 'cleared 302 closes']);
  });

  test('a backend that takes no spans is told of after 15 minutes, until it does', async () => {
    let up = false;
    const send = () => Promise.resolve(up ? { result: 'acknowledged' } : { result: 'unavailable', why: 'HTTP 503' });
    const scene = new Scene({ backend: { send } as never });
    await scene.answer();
    await scene.pass(4);
    await scene.idle(14 * MINUTES);
    expect(scene.sent).toEqual([]);
    await scene.idle(2 * MINUTES);
    up = true;
    for (let minute = 0; minute < 4; minute++) await scene.idle(2 * MINUTES);
    expect(scene.notices).toMatchObject([{ alert: 'TurnwatchExportBacklog', group: null }, { closes: true }]);
  });
});
