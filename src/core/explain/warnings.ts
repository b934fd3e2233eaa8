import type { TurnRecord } from '../turns/record.js';
import type { WarningKind } from '../turns/turn.js';
import type { Words } from './failure.js';

/** Each warning as a clause, and what to do about it. */
export const WARNING_WORDS: Record<WarningKind, Words> = {
  no_reply: {
    what: 'the turn completed without a reply: the model wrote no message and called no tool',
    next: 'Ask again if an answer was due. In a group chat, an agent may rightly say nothing.',
  },
  never_closed: {
    what: 'the final answer came, but the turn never closed',
    next: 'The work is done, so do not repeat the prompt. If the answer is not in the chat, ask the agent to repeat only that.',
  },
  answer_dropped: {
    what: "NanoClaw ended its turn when a sub-agent finished, and dropped the agent's real answer",
    next: "What reached the chat may be the sub-agent's text. Ask the agent to repeat its answer, not its work.",
  },
  hook_blocked: {
    what: 'a hook kept a message from the model',
    next: 'Check that hook. It will block the same message again.',
  },
  tools_missing: {
    what: 'the turn ran without some of its tools',
    next: 'Check why they are slow to start or fail, and do not rely on an answer that needed them.',
  },
  history_lost: {
    what: 'the thread could not be resumed, so the turn ran on a new one, without the earlier conversation',
    next: 'Tell the agent whatever it needs to know from before.',
  },
  review_denied: {
    what: 'Codex itself ended the turn, after its reviewer denied too many actions',
    next: 'Allow those actions explicitly, or ask for the work to be done another way.',
  },
  review_timed_out: {
    what: 'an approval review timed out, so the action under review never ran',
    next: 'Check whether the answer depends on that action.',
  },
  rerouted: {
    what: 'OpenAI rerouted the turn to another model',
    next: 'Nothing needs doing, unless the answer must come from the model that was asked for.',
  },
};

/** The same for one turn, with the names of what it is about. */
export function warningWords(kind: WarningKind, record: Pick<TurnRecord, 'warningNames' | 'model'>): Words {
  const { what, next } = WARNING_WORDS[kind];
  const names = record.warningNames[kind]?.join(', ');
  if (kind === 'rerouted')
    return {
      what: `${what}${record.model ? `: ${record.model} answered` : ''}${names && record.model ? ` in place of ${names}` : ''}`,
      next,
    };
  return { what: names ? `${what} (${names})` : what, next };
}
