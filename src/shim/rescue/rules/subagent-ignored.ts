import { fields } from '../../../json.js';
import type { Rule, Scope } from '../rule.js';

/**
 * NanoClaw does not look at a notification's thread. So it delivers a sub-agent's text as the answer, and ends the
 * turn on a sub-agent's error. This rule lets it hear only its own thread.
 */
export function subagentIgnored({ machine, act }: Scope): Rule {
  /** Sub-agents whose turn has been counted as an act, and has yet to complete. */
  const counted = new Set<unknown>();
  return {
    withholds({ method, params = {} }) {
      const thread = params.threadId ?? fields(params.thread).id;
      if (typeof thread !== 'string' || !machine.thread || thread === machine.thread) return false;
      const wouldEndTheTurn = method === 'error' || method === 'turn/completed';
      if (wouldEndTheTurn && machine.state !== 'idle' && !counted.has(thread)) act();
      if (method === 'error') counted.add(thread);
      if (method === 'turn/completed') counted.delete(thread);
      return true;
    },
  };
}
