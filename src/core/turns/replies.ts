import type { FactOf } from '../../journal/facts.js';
import { hasEvidence, type Run } from './run.js';
import { REPLIES, workFollowed, type Fate, type Input, type Outcome, type Reply, type Turn } from './turn.js';

/** The prompt, and the steers that are in the thread's history. */
export function inputsHeard(turn: Turn): Input[] {
  return [turn.prompt, ...turn.steers.filter((steer) => steer.echoed)];
}

function raise(input: Input, reply: Reply): void {
  if (!input.reply || REPLIES.indexOf(reply) > REPLIES.indexOf(input.reply)) input.reply = reply;
}

/** What the model does is a reply to the prompt, and to each steer that was in the history when it began to. */
export function replied(turn: Turn, reply: Reply, began: number = Infinity): void {
  raise(turn.prompt, reply);
  for (const steer of turn.steers) if (steer.echoed && steer.at <= began) raise(steer, reply);
}

export function toolCalled(turn: Turn): void {
  replied(turn, 'work');
  turn.scratch.endsInMessage = false;
}

export function messageCame(turn: Turn, { phase }: FactOf<'message'>): void {
  replied(turn, phase === 'final_answer' ? 'answer' : phase === 'commentary' ? 'commentary' : 'work');
  turn.scratch.endsInMessage = phase !== 'commentary';
}

/** Not every model marks its final message. But once the model has finished, its last message was the final one. */
export function modelFinished(turn: Turn): void {
  if (turn.scratch.endsInMessage)
    for (const input of inputsHeard(turn)) if (workFollowed(input)) input.reply = 'answer';
}

export function hasAnsweredAll(turn: Turn): boolean {
  return turn.prompt.reply === 'answer' && inputsHeard(turn).every(({ reply }) => reply === 'answer');
}

/** The model has nothing left to do. After a final message, a stop hook can still send it back to work. */
export function hasFinished(turn: Turn): boolean {
  return turn.scratch.endsInMessage === true && hasAnsweredAll(turn);
}

function isAnswered(run: Run, turn: Turn, input: Input, outcome: Outcome): boolean {
  if (!hasEvidence(run)) return outcome === 'completed' && (input === turn.prompt || input.reply !== undefined);
  if (input.dropped) return false;
  return input.reply === 'answer' || (input.reply === 'work' && outcome === 'completed');
}

/** The fate of a prompt or steer, now that its turn has ended. */
export function fateOf(run: Run, turn: Turn, input: Input, outcome: Outcome): Fate {
  if (isAnswered(run, turn, input, outcome)) return 'answered';
  // A gap can hide an echo or an answer. In format 1, a prompt that was echoed kept its fate despite a gap.
  if (turn.gap && (hasEvidence(run) || input !== turn.prompt || !input.echoed)) return 'unknown';
  if (input.echoed || (input.reply && hasEvidence(run))) return 'unanswered';
  return input.held && !turn.scratch.interruptAsked ? 'requeued' : 'lost';
}
