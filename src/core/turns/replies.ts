import { REPLIES, type Fate, type Input, type Outcome, type Reply, type Turn } from './turn.js';

function raise(input: Input, reply: Reply): void {
  if (!input.reply || REPLIES.indexOf(reply) > REPLIES.indexOf(input.reply)) input.reply = reply;
}

/** What the model does is a reply to the prompt, and to each steer that is in the history by then. */
export function replied(turn: Turn, reply: Reply): void {
  raise(turn.prompt, reply);
  for (const steer of turn.steers) if (steer.echoed) raise(steer, reply);
}

/** The fate of a prompt or steer, now that its turn has ended. */
export function fateOf(turn: Turn, input: Input, outcome: Outcome): Fate {
  if (outcome === 'completed' && (input.reply || input === turn.prompt)) return 'answered';
  if (turn.gap && !(input === turn.prompt && input.echoed)) return 'unknown';
  return input.echoed ? 'unanswered' : 'lost';
}
