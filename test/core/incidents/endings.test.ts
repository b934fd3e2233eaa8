import { describe, expect, test } from 'vitest';
import { ALERTS } from '../../../src/core/incidents/alerts.js';
import { endingRetracted, turnEnded } from '../../../src/core/incidents/endings.js';
import type { TurnBrief } from '../../../src/core/incidents/incident.js';
import { loseSightOf, page, silenceOver, warnEarly } from '../../../src/core/incidents/silences.js';
import { NOON } from '../../support/clock.js';
import { Desk } from '../../support/desk.js';

const FAILED = 'ended CodexTurnFailed';
const PAGED = 'turn_silent CodexTurnSilent';
const WORK = { groupId: 'work' };
const vanished = (turn: TurnBrief): TurnBrief => ({ ...turn, outcome: 'vanished', cause: 'other' });

describe('failures in a row', () => {
  const twice = () => new Desk().answer().pass(10).fail('bad_request').pass(1).fail('bad_request').pass(1);

  test.each<[string, Partial<TurnBrief>, boolean]>([
    ['a chat', {}, true],
    ['a task', { byTask: true }, false],
    ['a drill', { drill: true }, false],
    ['a turn from before the last answer', { time: NOON - 1 }, false],
  ])('and a third in %s, which is critical only in a chat', (_, changes, critical) => {
    expect(twice().fail('overloaded', changes).told().join().includes('CodexTurnsFailing')).toBe(critical);
  });

  test('are counted from the last answer, also if that is read late', () => {
    expect(twice().answer().pass(1).fail('bad_request').told().join()).not.toContain('CodexTurnsFailing');
    expect(
      twice()
        .answer({ time: NOON + 1 })
        .fail('bad_request')
        .told(),
    ).toEqual([FAILED, 'ended CodexTurnsFailing']);
  });
});

test("a task's failure is told at once only if it is the account's or the upstream's", () => {
  const told = (['auth', 'overloaded', 'bad_request'] as const).map((cause) =>
    new Desk().fail(cause, { byTask: true }).told(),
  );
  expect(told).toEqual([['ended CodexAuthFailing'], [FAILED], []]);
});

describe('read out of order', () => {
  test('an older failure neither becomes the latest nor lets an answer between the two close the incident', () => {
    const desk = new Desk().pass(20).fail('overloaded').fail('disconnected', { time: NOON });
    desk.answer({ time: NOON + 10_000 }).pass(300);
    expect(desk.incident).toMatchObject({ closedAt: null, turns: 2, latestTurn: { cause: 'overloaded' } });
  });

  test("an answer from before another group's failure does not show that the outage is over", () => {
    const desk = new Desk().fail('overloaded').pass(20).fail('overloaded', WORK);
    expect(
      desk
        .answer({ time: NOON + 10_000 })
        .pass(300)
        .told(),
    ).toEqual([FAILED]);
  });

  test('an answer after every failure does, even if it was read first', () => {
    const desk = new Desk()
      .fail('overloaded', WORK)
      .pass(20)
      .answer()
      .fail('overloaded', { time: NOON + 10_000 });
    expect(desk.pass(120).told()).toEqual([FAILED, 'recovered closes']);
  });
});

test('after the wall clock jumps back, an answer still closes an incident, and an earlier one closes none', () => {
  const open = new Desk().fail('auth').pass(-3600).pass(1).answer().pass();
  expect(open.told()).toEqual(['ended CodexAuthFailing', 'recovered closes']);
  expect(open.incident).toMatchObject({ beganAt: NOON - 3_600_000, openedAt: NOON - 3_600_000 });
  expect(new Desk().answer().pass(-3600).fail('auth').pass(1).told()).toEqual(['ended CodexAuthFailing']);
});

test('a trouble that comes back is a new incident after ten minutes, also while catching up', () => {
  const comebacks = (seconds: number) => {
    const desk = new Desk().fail('auth').answer().pass();
    desk.book.now += seconds * 1000;
    return desk.fail('auth').incident.comebacks;
  };
  expect([600, 601].map(comebacks)).toEqual([1, 0]);
});

describe('a vanished turn that speaks again', () => {
  function cameBack(desk: Desk, afterwards = () => desk) {
    const turn = desk.turn();
    turnEnded(desk.book, vanished(turn));
    afterwards().pass(5);
    endingRetracted(desk.book, { ...turn, time: desk.book.now });
    return desk;
  }

  test('closes its incident, and does not count towards a run of failures', () => {
    const desk = cameBack(new Desk());
    expect(desk.incident.latestTurn).toMatchObject({ outcome: 'open' });
    expect(desk.fail('overloaded').pass(1).fail('overloaded').told()).toEqual([FAILED, 'corrected closes', FAILED]);
  });

  test('is corrected without closing an incident in which another turn failed', () => {
    const desk = new Desk();
    cameBack(desk, () => desk.pass(1).fail('other'));
    expect(desk.pass(1).told()).toEqual([FAILED, 'corrected']);
    expect(desk.incident.latestTurn).toMatchObject({ outcome: 'failed' });
  });

  test('needs no correction, and no later notice, if nobody had heard of it', () => {
    expect(cameBack(new Desk().fail('other').pass(1)).pass(3600).told()).toEqual([FAILED]);
  });

  test('is still silent if it was before', () => {
    const desk = new Desk();
    const turn = desk.turn();
    page(desk.book, turn, 0);
    turnEnded(desk.book, vanished(turn));
    endingRetracted(desk.book, turn);
    page(desk.book, turn, 0);
    expect(desk.pass(1).told()).toEqual([PAGED, FAILED, 'corrected']);
  });
});

test('a follow-up that is lost later is told once, and at once only if its turn was told of', () => {
  const toldOf = (desk: Desk) => {
    const turn = desk.turn({ outcome: 'failed', cause: 'overloaded' });
    for (const followUpsMissing of [0, 0, 1, 1]) turnEnded(desk.book, { ...turn, followUpsMissing });
    return desk.told();
  };
  expect(toldOf(new Desk())).toEqual([FAILED, 'ended CodexSteersLost']);
  const inOutage = new Desk().fail('overloaded');
  expect([toldOf(inOutage), inOutage.incident.untold]).toEqual([[FAILED], 2]);
});

test('each loss is told at once, however soon after the last', () => {
  const lost = { followUpsMissing: 1 };
  expect(new Desk().answer(lost).pass(1).answer(lost).told()).toEqual(Array(2).fill('ended CodexSteersLost closes'));
});

test.each<[Partial<TurnBrief>, string[]]>([
  [{ warnings: ['no_reply', 'hook_blocked'], followUpsMissing: 1 }, ['CodexTurnWarning']],
  [{ warnings: ['history_lost'], followUpsMissing: 1 }, ['CodexTurnWarning', 'CodexSteersLost']],
  [{ warnings: ['hook_blocked'], outcome: 'failed', cause: 'other' }, ['CodexTurnFailed']],
  [{ warnings: ['history_lost'], outcome: 'failed', cause: 'other' }, ['CodexTurnFailed', 'CodexTurnWarning']],
])('a turn with %j has one notice of how it ended', (changes, alerts) => {
  expect(
    new Desk()
      .answer(changes)
      .book.takeChanges()
      .news.map(({ alert }) => alert),
  ).toEqual(alerts);
});

describe('a silence', () => {
  test('is dated from when it began, and its turn counts once, through its warning, page and failure', () => {
    const desk = new Desk().fail('overloaded').pass(700);
    const turn = desk.turn({ silenceSeconds: 800 });
    warnEarly(desk.book, turn, 0, ALERTS.unacknowledged);
    page(desk.book, turn, 0);
    expect(desk.incident).toMatchObject({ beganAt: NOON - 100_000, turns: 2, alert: 'CodexTurnSilent' });
    turnEnded(desk.book, { ...turn, outcome: 'timeout', cause: 'silence' });
    expect(desk.incident).toMatchObject({ turns: 2, alert: 'CodexTurnSilent' });
    expect(desk.told()).toEqual([
      FAILED,
      'unacknowledged CodexRequestUnacknowledged',
      PAGED,
      'ended CodexTurnTimedOut',
    ]);
  });

  test('that ends does not close an incident in which its group has a failure', () => {
    const desk = new Desk();
    const turn = desk.turn();
    page(desk.book, turn, 0);
    silenceOver(desk.fail('overloaded').pass(1).book, turn);
    expect(desk.pass(1).incident).toMatchObject({ closedAt: null, latestTurn: { outcome: 'failed' } });
  });

  test("holds its incident open after another group's answer", () => {
    const desk = new Desk().fail('overloaded', WORK);
    page(desk.book, desk.turn(), 0);
    expect(desk.pass(1).answer(WORK).pass(300).told()).toEqual([FAILED, PAGED]);
  });

  test.each([
    [121, false, ['lapsed closes']],
    [121, true, []],
    [119, false, []],
  ])('that has not been seen for %i s lapses, unless its turn is open (%s)', (seconds, open, told) => {
    const desk = new Desk();
    const turn = desk.turn();
    page(desk.book, turn, 0);
    loseSightOf(desk.pass(seconds).book, () => new Set(open ? [turn.key] : []));
    expect(desk.pass().told()).toEqual([PAGED, ...told]);
  });
});

test.each<[Partial<TurnBrief>, string]>([
  [{ wait: 'model' }, 'upstream'],
  [{ wait: 'compaction' }, 'upstream'],
  [{ wait: 'tool' }, 'group/family/tool'],
  [{ cause: 'auth', drill: true }, 'drill/1/1'],
  [{ cause: 'policy', conversation: 'chat' }, 'thread/chat/policy'],
  [{ cause: 'not_found' }, 'group/family/not_found'],
])('a failure with %j belongs to the incident %s', (changes, key) => {
  expect(new Desk().fail('silence', changes).incident.key).toBe(key);
});
