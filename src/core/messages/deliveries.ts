import {
  endOf,
  hasWarning,
  isFailure,
  isTool,
  wallTimeOf,
  workFollowed,
  type Input,
  type Steer,
  type Turn,
} from '../turns/turn.js';
import type { Activity, Delivery } from './evidence.js';
import type { TaskTurn } from './tasks.js';

// Turns a turn into the ledger's evidence.

/** `id` names the message within its chat: by NanoClaw's number, or else by its turn and its place there. */
export type NamedDelivery = Delivery & { id: string };

/** Someone who interrupts a turn that is stalled or failing is giving up on it, and still wants an answer. */
export function wasHealthy(turn: Turn): boolean {
  const { stalls, faults, lastProgress } = turn;
  // Codex interrupts a turn by itself when its reviewer has denied too much.
  if (hasWarning(turn, 'review_denied')) return false;
  return stalls.every((stall) => stall.end !== undefined) && faults.every((fault) => fault.at < lastProgress);
}

function resultOf(turn: Turn, input: Input | Steer): Delivery['result'] | undefined {
  const { fate } = input;
  if (fate === 'none') return undefined;
  // The client sends a refused steer again as a turn of its own.
  if (fate === 'rejected') return 'queued' in input && input.queued ? 'open' : undefined;
  if (fate === 'pending') return 'open';
  if (fate === 'answered') return fate;
  const outcome = endOf(turn)?.outcome;
  if (input === turn.prompt && outcome === 'interrupted' && wasHealthy(turn)) return 'dismissed';
  const reachedCodex = input === turn.prompt || (outcome === 'completed' && input.input !== undefined);
  return fate === 'lost' && reachedCodex && hasWarning(turn, 'hook_blocked') ? 'blocked' : fate;
}

/** NanoClaw's first messages to a Codex process come straight after its start-up. */
function beganQuery(turn: Turn): boolean {
  return turn.kind === 'startup' || turn.startup !== undefined || turn.serial === 1;
}

/** `inSession` is true for a journal in a NanoClaw session, where an input with no number is no chat message. */
export function deliveriesOf(turn: Turn, run: number, inSession: boolean): NamedDelivery[] {
  if (turn.parent) return [];
  const { startedAt, serial, threadId: thread } = turn;
  const end = endOf(turn);
  const endedAt = end ? wallTimeOf(turn, end.at) : null;
  const killed = end?.outcome === 'vanished';
  return [turn.prompt, ...turn.steers].flatMap((input, index) => {
    const result = resultOf(turn, input);
    if (!result) return [];
    const followUp = index > 0;
    const isMessage = !inSession && (followUp || (turn.kind === 'turn' && turn.startedBy === 'client'));
    const at = followUp ? wallTimeOf(turn, (input as Steer).at) : startedAt;
    return (input.messages.length === 0 && isMessage ? [null] : input.messages).map((message) => ({
      id: message === null ? `${run}.${serial}.${index}` : String(message),
      run,
      serial,
      startedAt,
      thread,
      message,
      at,
      followUp,
      result,
      worked: workFollowed(input),
      endedAt,
      killed,
      unfinished: message !== null && !followUp && beganQuery(turn),
    }));
  });
}

/**
 * Any turn that does work may be acting on an earlier message, also one that is still open. Only a turn for a person
 * answers that message: a task's run does not, nor does a turn that Codex began.
 */
export function activityOf(turn: Turn): Activity | undefined {
  const end = endOf(turn);
  if (turn.parent) return undefined;
  const asked = turn.startedBy === 'client' ? [turn.prompt, ...turn.steers] : turn.steers;
  const answered = end !== undefined && asked.some((input) => resultOf(turn, input) === 'answered');
  if (!answered && !workFollowed(turn.prompt) && !turn.items.some(isTool)) return undefined;
  const { startedAt, serial, threadId: thread } = turn;
  return { startedAt, serial, thread, endedAt: end ? wallTimeOf(turn, end.at) : startedAt, answered };
}

export function taskTurnOf(turn: Turn, run: number): TaskTurn | undefined {
  const { stage } = turn.life;
  if (turn.startedBy !== 'task' || turn.parent || stage === 'discarded' || stage === 'recovered') return undefined;
  const end = endOf(turn);
  const triedAgain = end?.outcome === 'vanished' && beganQuery(turn);
  const undecided = !end || end.outcome === 'interrupted' || triedAgain;
  return {
    run,
    serial: turn.serial,
    startedAt: turn.startedAt,
    endedAt: end ? wallTimeOf(turn, end.at) : null,
    failed: undecided ? null : isFailure(end.outcome) || hasWarning(turn, 'hook_blocked'),
  };
}
