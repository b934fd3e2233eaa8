import { expect, test } from 'vitest';
import { REASONS, sendAgainOf, type Advice, type Reason } from '../../../src/core/messages/entry.js';
import { entryWords, sendAgainSentences } from '../../../src/core/messages/words.js';

const STEPS: Record<Advice, RegExp> = {
  wait: /^wait$|do not repeat (it|them)$/,
  resend: /^send (it|them) again$|^mend the hook first/,
  ask_again: /^ask again$/,
  check_first: /^check .* before repeating (it|them)$/,
};

test.each(Object.keys(REASONS) as Reason[])('the words for %s agree with its advice, for one or several', (reason) => {
  const [one, several] = [1, 2].map((count) => entryWords({ reason, chatAnsweredAt: null }, count).split(': '));
  const step = expect.stringMatching(STEPS[REASONS[reason].advice]);
  expect(one).toEqual([expect.stringMatching(/^(has|is|was|will|may|never|reached) /), step]);
  expect(several).toEqual([expect.stringMatching(/^(have|are|were|will|may|never|reached) /), step]);
});

test('a lost message is not to be sent again unseen once its chat has been answered', () => {
  expect([1, 2].map((count) => entryWords({ reason: 'never_arrived', chatAnsweredAt: 5 }, count))).toEqual([
    'never reached the agent, and the chat has been answered since: see whether it still needs sending',
    'never reached the agent, and the chat has been answered since: see whether they still need sending',
  ]);
});

test('each reason has a sentence that counts and names only its own messages', () => {
  const sendAgain = sendAgainOf([
    { message: 2, sentAt: 0, reason: 'work_done' },
    { message: 4, sentAt: 0, reason: 'never_arrived' },
    { message: 6, sentAt: 0, reason: 'never_arrived' },
    { message: 8, sentAt: 0, reason: 'redelivery' },
    { message: null, sentAt: 0, reason: 'no_answer' },
    { message: null, sentAt: 45_000, reason: 'no_answer' },
  ]);
  expect(sendAgainSentences(sendAgain, new Date(0).toISOString())).toEqual([
    '1 message (#2) may already have been acted on: check what was done before repeating it.',
    '2 messages (#4, #6) never reached the agent: send them again.',
    '2 messages (the prompt, sent at 45 s) reached the agent but got no answer: ask again.',
  ]);
});
