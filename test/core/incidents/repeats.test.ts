import { expect, test } from 'vitest';
import { ALERTS } from '../../../src/core/incidents/alerts.js';
import type { TurnBrief } from '../../../src/core/incidents/incident.js';
import { repliesUndelivered } from '../../../src/core/incidents/queues.js';
import { page, warnEarly } from '../../../src/core/incidents/silences.js';
import { NOON } from '../../support/clock.js';
import { Desk } from '../../support/desk.js';

test.each<Partial<TurnBrief>>([{ outcome: 'interrupted' }, { warnings: ['hook_blocked'] }])(
  'a turn with %j never reached an answer, and closes no incident',
  (changes) => expect(new Desk().fail('auth').pass(1).answer(changes).pass(1).told()).not.toContain('recovered closes'),
);

test('a stall is told again only when it turns critical', () => {
  const desk = new Desk();
  const turn = desk.turn();
  for (const wait of ['tool', 'review', 'model', 'model', 'tool'] as const) page(desk.book, { ...turn, wait }, 0);
  expect(desk.told()).toEqual(['tool_silent CodexToolSilent', 'turn_silent CodexTurnSilent']);
});

test("an incident's first failure is told, although it was opened by another turn's silence", () => {
  const desk = new Desk();
  page(desk.book, desk.turn(), 0);
  expect(desk.fail('overloaded').told()).toEqual(['turn_silent CodexTurnSilent', 'ended CodexTurnFailed']);
});

test("a drill's silence does not swallow the early warning of a real one", () => {
  const desk = new Desk();
  for (const drill of [true, false]) warnEarly(desk.book, desk.turn({ drill }), 0, ALERTS.unacknowledged);
  expect(desk.told()).toHaveLength(2);
});

test('one warning does not hold back another, or itself ten minutes later', () => {
  const desk = new Desk().answer({ warnings: ['no_reply'] }).answer({ warnings: ['review_denied'] });
  expect(
    desk
      .pass(600)
      .answer({ warnings: ['no_reply'] })
      .told(),
  ).toHaveLength(3);
});

test('a reply that stays undelivered is not told again', () => {
  const desk = new Desk();
  const chats = [{ groupId: 'family', chat: 'c', count: 2, at: NOON, deliveringAgain: false }];
  repliesUndelivered(desk.book, chats);
  expect(desk.incident.detail).toEqual({ count: 2 });
  repliesUndelivered(desk.pass(3600).book, chats);
  expect(desk.told()).toEqual(['undelivered NanoClawRepliesUndelivered closes']);
});
