import type { Reason, Tokens } from '../../journal/facts.js';
import type { RescueKind, ToolKind } from '../../journal/format.js';
import type { Fate, Phase, Transport, WarningKind } from './vocabulary.js';

// The things that happen within a turn. Times are in milliseconds on the run's monotonic clock.

export interface Interval {
  start: number;
  /** Missing while it lasts, and if it lasted until the turn ended. */
  end?: number;
}

/** One request to the model, as Codex's log tells it. */
export interface Attempt extends Interval {
  transport?: Transport;
  /** When the upstream first answered. Null while it has not, and missing where that cannot be seen. */
  acknowledged?: number | null;
  lastFrame?: number;
  /** It is known to have left, but Codex has yet to log it. */
  unlogged?: boolean;
  tokens?: Tokens;
  /** Its index in `faults`, if it failed. */
  fault?: number;
}

/** A failed attempt, merged from all the reports of it. */
export interface Fault extends Reason {
  at: number;
  /** Codex repeated the attempt or said that it would, which makes this a retry. */
  retried?: boolean;
  /** Codex sent an `error` notification for it. */
  reported?: boolean;
  fatal?: boolean;
  fallback?: boolean;
  logged?: boolean;
  warned?: boolean;
  /** Codex's own count: the 2 in "2/5". */
  number?: number;
  /** When the retry was taken as final, and its event given. */
  settledAt?: number;
}

/** What a turn can wait for, other than the model and tools. */
const WAITS = ['compaction', 'approval', 'hook', 'review', 'safety_check'] as const;

export interface Item extends Interval {
  id: string;
  kind: ToolKind | (typeof WAITS)[number];
  /** A tool's name, or a hook's event. */
  name: string;
  failed?: boolean;
  /** The threads that a wait is for. Empty means any sub-agent. */
  waitsFor?: string[];
  /** Codex's log has told of this call: alone, or as well as stdout. */
  logged?: 'only' | 'too';
  /** It was taken to have ended, and had not. */
  reopened?: boolean;
}

export type Tool = Item & { kind: ToolKind };

/**
 * The most that has followed an input, from least to most. `output` is anything from the model, such as reasoning.
 * `work` is a tool call, or a message that may turn out to be the final one. `answer` is the final message.
 */
export const REPLIES = ['output', 'commentary', 'work', 'answer'] as const;
export type Reply = (typeof REPLIES)[number];

/** A prompt or a steer. */
export interface Input {
  fate: Fate;
  /** NanoClaw's numbers for the chat messages in it. */
  messages: number[];
  /** The shim's number for the request that sent it. Missing if it never left the client's memory. */
  input?: number;
  /** The shim's number for the follow-up that it carries. */
  followUp?: number;
  /** Codex has put it in the thread's history. */
  echoed?: boolean;
  reply?: Reply;
  /** The client stopped listening before its answer came. */
  dropped?: boolean;
  /** Rescue has NanoClaw deliver it again, unless Codex echoes it. */
  held?: boolean;
}

export interface Steer extends Input {
  at: number;
  /** When the fate became known. */
  end?: number;
  via?: 'start' | 'steer';
  /** It waits in the client's memory. */
  queued?: boolean;
  accepted?: boolean;
  /** The turn id in Codex's reply. */
  acceptedAs?: string;
  /** The turn before refused it as a steer, and the client still holds it. */
  refusedBefore?: boolean;
  /** It was given a fate when its turn was wrongly taken to have vanished. */
  reopened?: boolean;
}

export interface Stall extends Interval {
  /** The phase in which most of it was spent. */
  phase: Phase;
  /** In the phase `subagent`, what the sub-agent was waiting for. */
  subagentPhase?: Phase;
  /** Whether the request that it waited on had been acknowledged. Missing if there was none, or that cannot be seen. */
  acknowledged?: boolean;
  confirmed?: boolean;
}

export interface Warning {
  kind: WarningKind;
  at: number;
  /** What it is about: the missing tools, a hook's event, or the model that was asked for. */
  names?: string[];
}

export interface Rescue {
  kind: RescueKind;
  at: number;
}

/** Null if there is no request, or its acknowledgement cannot be seen. */
export function isAcknowledged(request: Pick<Attempt, 'acknowledged'> | undefined): boolean | null {
  return request?.acknowledged === undefined ? null : request.acknowledged !== null;
}

/** Someone is waiting for an answer that the model has not begun. */
export function isWaiting(steer: Steer): boolean {
  return steer.fate === 'pending' ? !steer.reply : steer.fate === 'rejected' && steer.queued === true;
}

/** After it, a tool ran or a message went out. So sending it again may repeat the work. */
export function workFollowed({ reply }: Input): boolean {
  return reply !== undefined && reply !== 'output';
}

export function isTool(item: Item): item is Tool {
  return !(WAITS as readonly string[]).includes(item.kind);
}
