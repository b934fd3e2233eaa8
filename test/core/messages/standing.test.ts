import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Reason } from '../../../src/core/messages/entry.js';
import type { Activity, Delivery, StoredRow } from '../../../src/core/messages/evidence.js';
import { standingOf, type Evidence } from '../../../src/core/messages/standing.js';
import { DAY_MS } from '../../../src/time-units.js';

const ENDED = 10_000;
const NOW = 20_000;

const turn = (changes: Partial<Delivery> = {}): Delivery => ({
  run: 1,
  serial: 1,
  startedAt: 1000,
  thread: 't',
  message: 2,
  at: 1000,
  followUp: false,
  result: 'unanswered',
  worked: false,
  endedAt: ENDED,
  killed: false,
  unfinished: true,
  ...changes,
});
const again = (changes: Partial<Delivery>) =>
  turn({ run: 2, startedAt: 15_000, at: 15_000, endedAt: 16_000, ...changes });
const row = (status: StoredRow['status'], changes: Partial<StoredRow> = {}): StoredRow => ({
  seq: 2,
  kind: 'chat',
  status,
  sentAt: 500,
  dueAt: 500,
  acknowledgedAt: status === 'pending' ? null : 900,
  series: null,
  readAt: 950,
  ...changes,
});
const later = (changes: Partial<Activity> = {}): Activity => ({
  startedAt: 17_000,
  serial: 1,
  thread: 't',
  endedAt: 18_000,
  answered: true,
  ...changes,
});
const evidence = (deliveries: Delivery[], stored?: StoredRow, ...activity: Activity[]): Evidence => ({
  deliveries,
  row: stored,
  activity,
});
const killed = turn({ killed: true });
const killedFollowUp = turn({ killed: true, unfinished: false, result: 'lost' });

test.each<[string, Evidence, Reason | undefined]>([
  ['due and untouched', evidence([], row('pending')), 'not_picked_up'],
  ['claimed by a provider with no journal', evidence([], row('claimed')), 'running'],
  ['finished by one', evidence([], row('done')), undefined],
  ['waiting for its next try', evidence([], row('pending', { dueAt: NOW + 1 })), 'redelivery'],
  ['out of tries', evidence([], row('failed')), 'gave_up'],
  ['only context', evidence([turn()], row('done', { kind: 'context' })), undefined],
  ['in an open turn, with a stale row', evidence([turn({ result: 'open' })], row('pending')), 'running'],
  ['answered', evidence([turn({ result: 'answered' })], row('claimed')), undefined],
  ['interrupted by its sender', evidence([turn({ result: 'dismissed' })]), undefined],
  ['in a failed turn', evidence([turn()], row('done')), 'no_answer'],
  ['in a failed turn, with a row read before that', evidence([turn()], row('claimed')), 'no_answer'],
  ['in a failed turn, and still claimed later', evidence([turn()], row('claimed', { readAt: NOW })), 'redelivery'],
  ['acted on', evidence([turn({ worked: true })]), 'work_done'],
  ['never echoed', evidence([turn({ result: 'lost' })]), 'never_arrived'],
  ['blocked', evidence([turn({ result: 'blocked' })]), 'hook_blocked'],
  ['in a gap', evidence([turn({ result: 'unknown' })]), 'journal_gap'],
  ['killed, with no queue', evidence([killed]), 'redelivery'],
  ['killed and still claimed', evidence([killed], row('claimed')), 'redelivery'],
  ['killed just after its answer', evidence([{ ...killed, result: 'answered' }], row('claimed')), 'redelivery'],
  ['killed and due again', evidence([killed], row('pending', { readAt: NOW })), 'not_picked_up'],
  ['killed, with a row read before its turn', evidence([killed], row('pending')), 'redelivery'],
  ['killed and claimed again', evidence([killed], row('claimed', { acknowledgedAt: 19_000 })), 'running'],
  ['killed, and finished by a query not yet read', evidence([killed], row('done')), undefined],
  ['killed and then answered', evidence([killed, again({ result: 'answered' })]), undefined],
  ['killed until NanoClaw gave up', evidence([killed], row('failed')), 'gave_up'],
  ['the same after a payment', evidence([{ ...killed, worked: true }], row('failed')), 'gave_up_after_work'],
  [
    'new, with a number that was used before',
    evidence([turn({ result: 'answered', at: -200_000 })], row('pending')),
    'not_picked_up',
  ],
  ['paid, killed, then lost', evidence([{ ...killed, worked: true }, again({ result: 'lost' })]), 'work_done'],
  ['in the history, killed, then lost', evidence([killed, again({ result: 'lost' })]), 'no_answer'],
  ['a follow-up lost in a kill', evidence([killedFollowUp], row('done')), 'never_arrived'],
  ['one that was held, and run later', evidence([killedFollowUp], row('done', { acknowledgedAt: 19_000 })), undefined],
  ['requeued', evidence([turn({ result: 'requeued', unfinished: false })]), 'redelivery'],
  ['answered by a later turn', evidence([turn({ worked: true })], undefined, later()), undefined],
  ['not by an earlier one', evidence([turn()], undefined, later({ startedAt: 999 })), 'no_answer'],
  ['nor by its own', evidence([turn()], undefined, later({ startedAt: 1000 })), 'no_answer'],
  ['nor on another thread', evidence([turn()], undefined, later({ thread: 'u' })), 'no_answer'],
  ['acted on by a later turn', evidence([turn()], undefined, later({ answered: false })), 'work_done'],
  ['lost before a later answer', evidence([turn({ result: 'lost' })], undefined, later()), 'never_arrived'],
  [
    'answered by a later turn, killed, then lost',
    evidence([killed, again({ result: 'lost' })], undefined, later()),
    undefined,
  ],
  [
    'in the history of another thread, then lost',
    evidence([killed, again({ result: 'lost', thread: 'u' })]),
    'never_arrived',
  ],
  [
    'answered, and still claimed later',
    evidence([turn({ result: 'answered' })], row('claimed', { readAt: NOW })),
    undefined,
  ],
  [
    'interrupted, and still claimed later',
    evidence([turn({ result: 'dismissed' })], row('claimed', { readAt: NOW })),
    undefined,
  ],
  [
    'answered just before a kill, and marked as done',
    evidence([{ ...killedFollowUp, result: 'answered' }], row('done')),
    undefined,
  ],
  [
    'in a failed turn, and claimed a moment later',
    evidence([turn()], row('claimed', { readAt: ENDED + 1000 })),
    'no_answer',
  ],
  ['in a failed turn, and then given up on', evidence([turn()], row('failed')), 'gave_up'],
  ['a follow-up that a killed container still claims', evidence([killedFollowUp], row('claimed')), 'redelivery'],
  [
    'one that it marked as done just before the kill',
    evidence([killedFollowUp], row('done', { acknowledgedAt: ENDED + 5000 })),
    'never_arrived',
  ],
])('a message that is %s', (_, known, reason) => {
  expect(standingOf(known, NOW)?.reason).toBe(reason);
});

test("a dead container's claim counts as queued once the host should have released it", () => {
  const known = evidence([killed], row('claimed'));
  expect(standingOf(known, NOW)).toMatchObject({ changesAt: ENDED + 60_000 });
  expect(standingOf(known, ENDED + 60_000)).toMatchObject({ reason: 'not_picked_up', since: ENDED + 60_000 });
});

test('a message leaves after a week, and a lost one a day after its chat is next answered', () => {
  const lost = [turn({ result: 'lost' })];
  expect(standingOf(evidence(lost, row('done')), NOW)).toMatchObject({ sentAt: 500, leavesAt: 500 + 7 * DAY_MS });
  const answered = evidence(lost, undefined, later({ startedAt: 30_000, endedAt: 31_000 }), later({ thread: 'u' }));
  expect(standingOf(answered, NOW)).toMatchObject({ chatAnsweredAt: 18_000, leavesAt: 18_000 + DAY_MS });
  expect(standingOf(answered, 18_000 + DAY_MS)).toBeUndefined();
});

test('only an answer that came after a message was lost shows that its chat has moved on', () => {
  const [before, after] = [later({ startedAt: 600, endedAt: 700 }), later()];
  const dropped = standingOf(evidence([], row('failed'), before, after), NOW);
  const lost = standingOf(evidence([killed, again({ result: 'lost', thread: 'u' })], undefined, before), NOW);
  expect(dropped).toMatchObject({ since: 900, chatAnsweredAt: 18_000 });
  expect(lost).toMatchObject({ sentAt: 1000, chatAnsweredAt: null });
});

test('an unanswered message that a new thread has left behind goes as a lost one does, unless it was acted on', () => {
  const leavesAt = (worked: boolean) =>
    standingOf(evidence([turn({ worked })], undefined, later({ thread: 'u' })), NOW)?.leavesAt;
  expect([leavesAt(false), leavesAt(true)]).toEqual([18_000 + DAY_MS, 1000 + 7 * DAY_MS]);
});

test('work that followed any delivery rules out advice to repeat the message, in any order', () => {
  const delivery = fc.record({
    result: fc.constantFrom('open', 'answered', 'unanswered', 'lost', 'blocked', 'requeued', 'unknown'),
    worked: fc.boolean(),
    killed: fc.boolean(),
    unfinished: fc.boolean(),
  });
  const status = fc.option(fc.constantFrom('pending', 'claimed', 'done', 'failed'));
  fc.assert(
    fc.property(fc.array(delivery, { minLength: 1, maxLength: 4 }), status, (tries, stored) => {
      const deliveries = tries.map((changes, index) => turn({ ...changes, startedAt: 1000 + index }));
      const queued = stored ? row(stored) : undefined;
      const standing = standingOf(evidence(deliveries, queued), NOW);
      expect(standingOf(evidence(deliveries.toReversed(), queued), NOW)).toEqual(standing);
      const repeats = ['never_arrived', 'hook_blocked', 'gave_up', 'no_answer'].includes(standing?.reason ?? '');
      expect(repeats && tries.some(({ worked }) => worked)).toBe(false);
    }),
    { seed: 11, numRuns: 1000 },
  );
});
