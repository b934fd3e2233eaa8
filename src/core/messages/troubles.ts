import type { Cause } from '../../journal/format.js';
import { DAY_MS } from '../../time-units.js';

// What is wrong in NanoClaw's queues now. Times are the host's wall clock, in milliseconds.

/** A group with a message that has been due for too long. */
export interface NotPickedUp {
  groupId: string;
  /** When the oldest fell due. */
  since: number;
  /** All the group's queued messages, also those that are not overdue yet. */
  count: number;
}

/** Names one row of one of NanoClaw's queues. */
export interface QueuedMessage {
  chat: string;
  message: number;
}

/** A chat in which NanoClaw gave up on delivering replies within the last day. */
export interface Undelivered {
  groupId: string;
  chat: string;
  count: number;
  /** When the latest failed. */
  at: number;
  /** A later reply has reached the chat. Those that failed are not sent again. */
  deliveringAgain: boolean;
}

/** A task that has not run for this long has most likely been cancelled. A weekly one has run again by then. */
export const TASK_LAPSES_AFTER_MS = 8 * DAY_MS;

/** A scheduled task whose latest runs have failed. Chats in its group do not reset the count. */
export interface FailingTask {
  groupId: string;
  chat: string;
  /** NanoClaw's series id, or the session's id if the queue has not named the series. */
  task: string;
  failures: number;
  /** When the latest of them failed. */
  at: number;
  /** Null if the run failed outside a turn: its script broke, no container took it, or NanoClaw gave up on it. */
  turnId: string | null;
  cause: Cause | null;
}
