import { isTool, type Interval, type Turn } from '../turns/turn.js';
import type { Part } from './measures.js';

/** Where a turn's time went, in milliseconds. `end` is when it ended. */
export function timeSpent(turn: Turn, end: number): Partial<Record<Part, number>> {
  if (turn.kind === 'startup') return { turn: end - turn.start, startup: end - turn.start };
  const times: Partial<Record<Part, number>> = { turn: end - turn.start };
  const add = (part: Part, { start, end: until = end }: Interval): void => {
    times[part] = (times[part] ?? 0) + Math.max(0, Math.min(until, end) - start);
  };
  if (turn.startup) add('startup', turn.startup);
  const hooks = turn.items.filter(({ kind }) => kind === 'hook');
  for (const hook of hooks) add('hooks', hook);

  for (const [index, attempt] of turn.attempts.entries()) {
    const { start, acknowledged, tokens, fault } = attempt;
    const next = turn.attempts[index + 1];
    // An attempt that had to be made again was wasted, and so was the pause after it.
    if (!tokens && (next || fault !== undefined)) add('retries', { start, end: next?.start });
    else if (acknowledged === null && !tokens) add('acknowledgement', attempt);
    else {
      if (typeof acknowledged === 'number') add('acknowledgement', { start, end: acknowledged });
      add('model', { start: acknowledged ?? start, end: attempt.end });
    }
    // From a response until the next request, the turn waits for tools. Their own spans can run on in the background.
    if (tokens && (next || turn.wait.phase !== 'model') && turn.items.some(isTool))
      add('tools', { start: attempt.end!, end: next?.start });
  }
  if (turn.attempts.length === 0) for (const tool of turn.items.filter(isTool)) add('tools', tool);
  else if (times.tools !== undefined) {
    const firstResponse = turn.attempts.find(({ tokens }) => tokens)!.end!;
    for (const { start, end: until = end } of hooks) if (start >= firstResponse) times.tools -= until - start;
    times.tools = Math.max(0, times.tools);
  }
  return times;
}
