import type { Fact, Observation } from '../../journal/facts.js';
import type { Event, Machine } from './machine.js';
import type { Notification, Runtime, Server } from './nanoclaw.js';
import type { Sight } from './sight.js';

/** What a rule is told of. If a hook throws, that rule switches off, and NanoClaw's own call goes ahead. */
export interface Rule {
  /** Each fact of the shim's, before NanoClaw has read the line that it came from. */
  fact?(fact: Fact): void;
  moved?(event: Event): void;
  /** Whether NanoClaw must not hear this notification. */
  withholds?(notification: Notification): boolean;
  /** NanoClaw steers the turn. A rule that returns a promise has taken on sending it. */
  steer?(text: string, send: () => Promise<unknown>): Promise<unknown> | undefined;
  /** NanoClaw stops Codex. A rule that returns a promise has taken on the kill, and the query ends only after it. */
  kill?(kill: () => void): Promise<void> | undefined;
  /** The rule is being switched off, and must leave nothing half done. */
  off?(): void;
}

/** What a rule can see and do. */
export interface Scope {
  readonly machine: Machine;
  readonly sight: Sight;
  /** NanoClaw's own functions, without rescue. */
  readonly runtime: Runtime;
  /** The server as NanoClaw holds it. */
  readonly server: Server;
  /** Writes a fact to the journal. */
  readonly note: (observation: Observation) => void;
  /** Records an act of this rule. */
  readonly act: (details?: { followUp: number }) => void;
  /** Gives NanoClaw a notification that means nothing, on which it touches its heartbeat. */
  readonly beat: () => void;
  /** Kills Codex, and resumes the thread on a new process. */
  readonly replaceProcess: () => Promise<void>;
  /** Ends NanoClaw's turn with an error, as an exit of Codex would. */
  readonly fail: (error: unknown) => void;
  /** Wraps a callback of the rule's own, so that a throw in it also switches the rule off. */
  readonly guarded: (callback: () => void) => () => void;
}
