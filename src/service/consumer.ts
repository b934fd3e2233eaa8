import type { RunEvent } from '../core/turns/events.js';
import type { OpenTurn, Source } from '../core/turns/source.js';

/** One reader of the fold's events. It keeps its own state, and never writes to a turn. */
export interface Consumer {
  /** The name under which its failures are reported. */
  readonly name: string;
  /** Called straight after the fact that gave the event. */
  consume(event: RunEvent, source: Source): void;
  /** Called at each poll with the open top-level turns, for what only the passing of time can show. */
  watch?(open: OpenTurn[]): void;
  /** Called at the end of each step, in the transaction that stores its cursors and turns. */
  save?(): void;
}
