import type { FactOf, Tokens } from '../../journal/facts.js';
import type { Attempt, Ending, ErrorSource, Fault, Rescue, Stall, Steer, Tool, Turn, Warning } from './turn.js';

export type ToolResult = 'ok' | 'failed' | 'unfinished';

/**
 * What can happen to a turn. Each thing is given once, however the journal is cut or read again. The exception is
 * marked `again`: it was given when the turn seemed to have vanished, and this is what really became of it.
 */
export type TurnChange =
  /** A start-up begins this way too, and is followed by `startup_succeeded` or `turn_ended`. */
  | { type: 'turn_began' }
  | { type: 'startup_succeeded' }
  | { type: 'request_acknowledged'; attempt: Readonly<Attempt> }
  | { type: 'first_output' }
  | { type: 'first_error'; source: ErrorSource }
  | { type: 'retried'; fault: Readonly<Fault> }
  | { type: 'tool_ended'; tool: Readonly<Tool>; result: ToolResult; again: boolean }
  | { type: 'tokens_used'; tokens: Tokens }
  /** A follow-up now waits on this turn, in the client's memory or as a steer. It can come more than once. */
  | { type: 'follow_up_joined'; steer: Readonly<Steer> }
  /** A follow-up went into the running turn, or was lost before it could. */
  | { type: 'steer_sent'; steer: Readonly<Steer> }
  /** The turn has ended, and the steer has its last fate: answered, lost, unanswered, unknown or requeued. */
  | { type: 'steer_decided'; steer: Readonly<Steer>; again: boolean }
  | { type: 'stall_began'; stall: Readonly<Stall> }
  /** The turn made progress again, or ended. */
  | { type: 'stall_ended'; stall: Readonly<Stall> }
  | { type: 'warned'; warning: Readonly<Warning> }
  | { type: 'rescued'; rescue: Readonly<Rescue> }
  | { type: 'turn_ended'; ending: Readonly<Ending>; again: boolean }
  /** The fate of every input is known. It comes again if a follow-up is lost later, with the dead query. */
  | { type: 'turn_settled'; ending: Readonly<Ending> }
  /** The turn had not vanished after all, and is running again. */
  | { type: 'ending_retracted'; ending: Readonly<Ending> };

interface Timed {
  /** When it happened, on the run's clock. */
  at: number;
  /** The same moment as a wall time. Whatever is called "latest" goes by this. */
  time: number;
}

/** `turn` is as the fact left it. The next fact can change it, so a consumer copies what it needs. */
export type TurnEvent = TurnChange & Timed & { turn: Readonly<Turn> };

export type RateLimitEvent = Timed & { type: 'rate_limit'; turn?: undefined; limit: FactOf<'rate_limit'> };

export type RunEvent = TurnEvent | RateLimitEvent;
export type EventOf<T extends RunEvent['type']> = Extract<RunEvent, { type: T }>;
