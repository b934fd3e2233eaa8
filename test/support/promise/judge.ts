import { messagesIn, readAnswer } from './model.js';
import type { Result } from './run.js';

const times = <T>(items: T[], item: T) => items.filter((other) => other === item).length;

export function answered({ replies }: Result): Set<number> {
  return new Set(replies.flatMap(({ text }) => readAnswer(text).seen));
}

/** Each way in which the run with rescue broke the promise. A frame is on its way for up to `crossingMs`. */
export function broken(on: Result, off: Result, crossingMs: number): string[] {
  const inHistory = messagesIn(on.history);
  const firstAnswers = on.replies.flatMap(({ text }) => readAnswer(text).fresh);
  const reconnects = on.facts.filter((fact) => fact.type === 'rescued' && fact.kind === 'reconnected');
  const wasCut = on.messages.some(({ cutBy }) => cutBy);
  const checks: [string, boolean][] = [
    ['it never came to rest', on.hung],
    ['a message was left claimed', on.stillClaimed.length > 0],
    ['a rule switched off', on.facts.some((fact) => fact.type === 'rescue_rules' && fact.off.length > 0)],
    ['a tool ran twice', new Set(on.commands).size < on.commands.length],
    ["a sub-agent's text was delivered", on.replies.some(({ text }) => text.includes('MARK_FROM_CHILD'))],
    [
      'an acknowledged request was cut off',
      !wasCut &&
        reconnects.some(({ seenAt }) => on.thinking.some(({ from, to }) => from + crossingMs < seenAt && seenAt < to)),
    ],
    ...on.messages.flatMap(({ number, deliveries, cutBy, promptAtKill }): [string, boolean][] => {
      const allowed = promptAtKill ? 2 : 1;
      const owedAnother = deliveries.join() === 'follow_up' && cutBy !== 'abort';
      return [
        // An abort or a kill at a fixed time ends whichever turn is then running, which need not be the same in both.
        [`message ${number} ended worse`, answered(off).has(number) && !answered(on).has(number) && !cutBy],
        [`message ${number} is in the history twice`, times(inHistory, number) > allowed],
        [`message ${number} was answered twice`, times(firstAnswers, number) > allowed],
        [`message ${number} was lost`, owedAnother && !inHistory.includes(number)],
        [`message ${number} was delivered too often`, deliveries.length > allowed + 1],
      ];
    }),
  ];
  return checks.flatMap(([what, happened]) => (happened ? what : []));
}
