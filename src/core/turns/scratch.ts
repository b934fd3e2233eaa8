import type { Reason, Tokens } from '../../journal/facts.js';
import type { Phase } from './vocabulary.js';

/** What the fold needs in order to read the next fact. Nothing outside the fold reads it. */
export interface Scratch {
  /** The id by which Codex now names the turn, if that is not `id`. */
  wireId?: string;
  /** Codex has sent `turn/started`. */
  started?: boolean;
  interruptAsked?: boolean;
  /** Codex has gone back to the model, whatever commands are still open. */
  backToModel?: boolean;
  lastError?: Reason & { at: number };
  fatal?: Reason & { at: number };
  /** It was once taken to have vanished. */
  revived?: boolean;
  /** The indexes in `items` of those that are open. */
  openItems: number[];
  /** The milliseconds of the current silence that were spent in earlier phases. */
  silentIn?: Partial<Record<Phase, number>>;
  /** The tokens that each of Codex's two streams has reported, and those that events have given. */
  tokenSums?: Record<'log' | 'stdout' | 'announced', Tokens>;
  /** When the first of the requests that have had no acknowledgement left. */
  unacknowledgedSince?: number;
  /** The last thing that the model did was to write a message that may be its final one. */
  endsInMessage?: boolean;
  /** For a start-up: the shim's number for its request, and whether that resumes a thread. */
  request?: number;
  resume?: boolean;
  /** The latest reconnect. `input` is rescue's note, which contains the steers in `resent`. */
  reconnect?: {
    at: number;
    step: 'interrupting' | 'interrupted' | 'resuming' | 'resumed';
    resent: number[];
    input?: number;
  };
  /** A measure of the memory that the turn's lists take. */
  weight: number;
}
