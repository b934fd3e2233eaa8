import { expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { History } from '../../../src/core/turns/history.js';
import { Journal } from '../../support/journal.js';

function recordsOf(script: (journal: Journal) => unknown) {
  const [journal, history] = [new Journal(0), new History('family', 300_000)];
  script(journal);
  for (const fact of journal.facts) history.add(fact);
  return history.records;
}

const fail = (journal: Journal) =>
  journal
    .error('server_error', false)
    .add({ type: 'turn_completed', ...journal.ids, result: 'failed', cause: 'other' });
const interrupt = (journal: Journal) =>
  journal
    .add({ type: 'interrupt', ...journal.ids })
    .add({ type: 'turn_completed', ...journal.ids, result: 'interrupted', cause: 'other' });

test.each<[string, (journal: Journal) => unknown, string[]]>([
  ['the headline stall', (journal) => journal.stall(), ['11 ask_again; 13 resend']],
  ['an open turn', (journal) => journal.start([2]).steer([4]), ['']],
  ['messages of one prompt', (journal) => fail(journal.start([2, 4])), ['2,4 ask_again']],
  [
    'a tool before a steer, and none after',
    (journal) => fail(journal.start([2]).tool().toolDone().steer([4]).echoSteer()),
    ['2 check_first; 4 ask_again'],
  ],
  [
    'a later answer',
    (journal) =>
      fail(journal.start([2]).steer([4]))
        .start([6])
        .complete(),
    ['4 resend', ''],
  ],
  [
    'a later tool',
    (journal) =>
      fail(
        fail(journal.start([2]))
          .start([4])
          .tool(),
      ),
    ['2 check_first', '4 check_first'],
  ],
  ['an interrupt of a healthy turn', (journal) => interrupt(journal.start([2]).steer([4])), ['4 resend']],
  ['an interrupt of a stalled one', (journal) => interrupt(journal.start([2]).until(400)), ['2 ask_again']],
  ['an interrupt of a failing one', (journal) => interrupt(journal.start([2]).at(9).hiddenRetry()), ['2 ask_again']],
  [
    'a follow-up that rescue holds',
    (journal) => journal.start([2]).steer([4]).add({ type: 'follow_up_held', followUp: 2 }).timeOut(),
    ['2 ask_again'],
  ],
])('what to send again after %s', (_, script, expected) => {
  const advice = recordsOf(script).map(({ sendAgain }) =>
    sendAgain.map((input) => `${input.messages.join()} ${input.advice}`).join('; '),
  );
  expect(advice).toEqual(expected);
});

test('a message that was acted on is never to be repeated, by any sentence of the diagnosis', () => {
  const { findings, nextStep } = diagnose(recordsOf((journal) => fail(journal.start([2]).tool().toolDone()))[0]!);
  expect(findings).toContain('1 message (#2) may already have been acted on: check what was done before repeating it.');
  expect([...findings, nextStep].join(' ')).not.toMatch(/again/i);
});
