import type { Outcome } from '../core/turns/turn.js';
import type { Cause } from '../journal/format.js';

export const SORTS = ['newest', 'duration'] as const;

/** Which turns to list. Names match in any letter case. */
export interface TurnFilter {
  /** A turn, trace or thread id, or the beginning of one. */
  id?: string;
  /** A group's name or id. */
  group?: string;
  /** `failure` is any ending but `completed` or `interrupted`. */
  outcome?: Outcome | 'failure';
  cause?: Cause;
  model?: string;
  /** Codex's version. */
  version?: string;
  warning?: string;
  task?: string;
  transport?: string;
  /** A turn matches if it was running at any moment from `since` and before `until`. */
  since?: number;
  until?: number;
  /** Only a turn's start counts for `since` and `until`, as in charts and reports. */
  startedWithin?: boolean;
  topLevel?: boolean;
  /** `duration` is longest first. */
  sort?: (typeof SORTS)[number];
  /** The id of the last turn on the previous page. */
  before?: string;
  limit: number;
}
