import { duration, listed, plural } from '../explain/wording.js';
import { messageCount, type Advice, type Entry, type Reason, type SendAgain } from './entry.js';

export const ADVICE_WORDS: Record<Advice, string> = {
  wait: 'wait',
  resend: 'send it again',
  ask_again: 'ask again',
  check_first: 'check first',
};

/** What became of a message, and what to do, each for one message and for several. */
const REASON_WORDS: Record<Reason, { what: [string, string]; next: [string, string] }> = {
  not_picked_up: {
    what: ['has not been picked up', 'have not been picked up'],
    next: ['it is still in the queue, so do not repeat it', 'they are still in the queue, so do not repeat them'],
  },
  running: { what: ['is being worked on', 'are being worked on'], next: ['wait', 'wait'] },
  redelivery: {
    what: ['will be delivered again by NanoClaw', 'will be delivered again by NanoClaw'],
    next: ['do not repeat it', 'do not repeat them'],
  },
  never_arrived: {
    what: ['never reached the agent', 'never reached the agent'],
    next: ['send it again', 'send them again'],
  },
  hook_blocked: {
    what: ['was blocked by a hook', 'were blocked by a hook'],
    next: ['mend the hook first, or it will block a repeat too', 'mend the hook first, or it will block a repeat too'],
  },
  gave_up: {
    what: ['was dropped by NanoClaw after its last try', 'were dropped by NanoClaw after its last try'],
    next: ['send it again', 'send them again'],
  },
  no_answer: {
    what: ['reached the agent but got no answer', 'reached the agent but got no answer'],
    next: ['ask again', 'ask again'],
  },
  work_done: {
    what: ['may already have been acted on', 'may already have been acted on'],
    next: ['check what was done before repeating it', 'check what was done before repeating them'],
  },
  gave_up_after_work: {
    what: [
      'was dropped by NanoClaw after its last try, but may already have been acted on',
      'were dropped by NanoClaw after its last try, but may already have been acted on',
    ],
    next: ['check what was done before repeating it', 'check what was done before repeating them'],
  },
  journal_gap: {
    what: ['may or may not have been handled', 'may or may not have been handled'],
    next: ['check the chat before repeating it', 'check the chat before repeating them'],
  },
};

/** The rest of a sentence whose subject is `count` messages, such as "never reached the agent: send it again". */
function reasonWords(reason: Reason, count: number): string {
  const { what, next } = REASON_WORDS[reason];
  const form = count === 1 ? 0 : 1;
  return `${what[form]}: ${next[form]}`;
}

/** The same for entries like this one. A lost message whose chat has moved on may have been sent again already. */
export function entryWords(
  { reason, chatAnsweredAt }: Pick<Entry, 'reason' | 'chatAnsweredAt'>,
  count: number = 1,
): string {
  if (chatAnsweredAt === null) return reasonWords(reason, count);
  const [what, needs] = count === 1 ? [0, 'it still needs'] : [1, 'they still need'];
  return `${REASON_WORDS[reason].what[what]}, and the chat has been answered since: see whether ${needs} sending`;
}

/** Other clients have no numbers, so their messages go by when they were sent. */
function namesOf({ messages, sentAt }: SendAgain, startedAt: string): string[] {
  if (messages.length > 0) return messages.map((message) => `#${message}`);
  const seconds = (Date.parse(sentAt) - Date.parse(startedAt)) / 1000;
  return [seconds > 0 ? `sent at ${duration(seconds)}` : 'the prompt'];
}

/** What to do about a turn's messages, a sentence for each reason. */
export function sendAgainSentences(sendAgain: SendAgain[], startedAt: string): string[] {
  return [...new Set(sendAgain.map(({ reason }) => reason))].map((reason) => {
    const matching = sendAgain.filter((input) => input.reason === reason);
    const count = messageCount(matching);
    const names = listed(matching.flatMap((input) => namesOf(input, startedAt)));
    return `${plural(count, 'message')} (${names}) ${reasonWords(reason, count)}.`;
  });
}
