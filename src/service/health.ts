import type { RootStatus } from '../journal/tailer.js';

/** What `/healthz`, the pages and `turnwatch doctor` know about the service. */
export interface Health {
  /** It is reading its folders and storing the results. */
  ok: boolean;
  version: string;
  /** Why it is not ok. */
  errors: string[];
  /** What it is blind to or behind on, though it works. */
  warnings: string[];
  watching: RootStatus[];
  groups: string[];
  lastPollAt: string | null;
  silentAfterSeconds: number;
  /** Null when export is off. */
  export: { backlog: number; refused: number; failing: string | null } | null;
  notices: { receiver: string; backlog: number; failing: string | null }[];
}
