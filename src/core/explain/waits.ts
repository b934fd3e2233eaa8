import type { TurnRecord } from '../turns/record.js';
import type { Phase } from '../turns/turn.js';
import { duration, WAITING_FOR } from './wording.js';

type Waiting = { phase: Phase; subagentPhase: Phase | null; hook?: string | null };

/** Such as "waiting for a sub-agent, which is waiting for a tool". */
export function waitingFor({ phase, subagentPhase, hook }: Waiting): string {
  const words = (of: Phase): string => (of === 'hook' && hook ? `waiting for its ${hook} hook` : WAITING_FOR[of]);
  return subagentPhase ? `${words(phase)}, which is itself ${words(subagentPhase)}` : words(phase);
}

/** What is known of the request that a silent turn waits on. Where frames cannot be seen, nothing is claimed. */
export function requestWords(
  { acknowledged, lastFrameSeconds, outcome }: Pick<TurnRecord, 'acknowledged' | 'lastFrameSeconds' | 'outcome'>,
  span: (seconds: number) => string = duration,
): string | null {
  if (acknowledged === null) return null;
  const open = outcome === 'open';
  if (!acknowledged)
    return `The request ${open ? 'has not been' : 'was never'} acknowledged, so it ${open ? 'is' : 'was'} most likely dead.`;
  const frame =
    lastFrameSeconds === null
      ? ''
      : ` The last frame came ${span(lastFrameSeconds)} ${open ? 'ago' : 'before the end'}.`;
  return `The request was acknowledged, then quiet: the model may ${open ? 'be' : 'have been'} thinking.${frame}`;
}

const AFTER_A_RESTART = 'Afterwards, "turnwatch waiting" says what is safe to repeat.';

/** What to do while a turn is silent. For a sub-agent, give what that one waits for. */
function stepWhileSilent(phase: Phase): string {
  switch (phase) {
    case 'tool':
      return 'A tool is running without output, and the connection is not at fault. Wait, unless the tool should have finished.';
    case 'client':
      return 'Codex is waiting for an approval or other reply. Answer it, or restart the group.';
    case 'startup':
      return 'Check that the MCP servers start and that no other Codex holds its home folder, or restart the group.';
    case 'hook':
      return 'A hook has not returned, and the connection is not at fault. Check that hook, and give it a timeout.';
    case 'review':
      return "Codex's reviewer is deciding whether to allow an action. Wait: it gives up by itself.";
    case 'safety_check':
      return 'OpenAI is holding the answer for a safety check. Wait: a restart would only begin the check again.';
    case 'model':
    case 'subagent':
    case 'compaction':
      return `Wait, or restart the group to end the turn now. ${AFTER_A_RESTART}`;
  }
}

/** What to do about an open turn's silence, given all that is known of it. */
export function stepForOpenTurn(
  record: Pick<TurnRecord, 'phase' | 'subagentPhase' | 'finalAnswerCame' | 'acknowledged'>,
): string {
  const phase = record.subagentPhase ?? record.phase ?? 'model';
  if (record.finalAnswerCame && (record.phase === 'tool' || record.phase === 'model'))
    return 'The answer is complete, but Codex has not ended the turn. Do not repeat the prompt: the work is done.';
  if (!record.acknowledged) return stepWhileSilent(phase);
  return 'Wait: a restart would throw away whatever the model has done so far. Codex retries by itself if the stream is dead.';
}

/** A failure that has no cause but a known wait: what happened, and what to do. */
export const FAILED_WHILE_WAITING: Partial<Record<Phase, { what: string; next: string }>> = {
  startup: {
    what: 'Codex never got as far as asking the model',
    next: 'Check that the MCP servers start. The next message starts Codex afresh.',
  },
  tool: {
    what: 'a tool never finished',
    next: 'See what the tool had done, then ask for a shorter step, or for the command to run in the background.',
  },
  client: {
    what: 'a request from Codex to the client was never answered',
    next: "Check the client's approval settings.",
  },
  subagent: {
    what: 'it was waiting for a sub-agent that never reported back',
    next: 'Ask the agent to carry on without waiting for it.',
  },
  compaction: {
    what: 'the compaction of the conversation never finished',
    next: 'The next message tries it again. If that hangs too, start a new thread.',
  },
  hook: { what: 'a hook never returned', next: 'Check that hook, and give it a timeout.' },
  review: {
    what: "Codex's approval review never finished",
    next: 'The action under review did not run. Check the approval settings, or approve such actions by a rule.',
  },
  safety_check: {
    what: 'OpenAI was still holding the answer for its safety check',
    next: 'Rephrase the request, or change to another model. The same words are likely to be held again.',
  },
};
