import type { RunState } from '../core/turns/run.js';
import type { FactOf } from '../journal/facts.js';
import { fromOneProcess } from '../journal/names.js';
import type { WatchedFile } from './entries.js';
import type { Pulse } from './pulse.js';

// NanoClaw runs one container for a session at a time. So when a new container's journal appears in the session, the
// one before it is dead, and its open turns need not wait a minute for their heartbeats to be missed.

interface Contender {
  state: RunState;
  /** What has been added to the journal's own wall times. */
  skew: number;
  pulse: Pulse;
}

/** Notes the run as its session's latest, if it is. Returns whether that is news. */
export function claimSession(file: WatchedFile, header: FactOf<'journal'>, pulse: Pulse): boolean {
  const { latestRun } = file.parent;
  if (!file.group.root.nanoclaw || header.shim !== 'nanoclaw') return false;
  if (latestRun && latestRun.began >= header.wall) return false;
  file.parent.latestRun = { id: header.run, began: header.wall, foundAt: pulse.heardAt };
  return true;
}

/** Whether another process has taken the run's session over, and all that the run wrote has been read. */
export function isSuperseded(file: WatchedFile, { state, skew, pulse }: Contender): boolean {
  const { latestRun } = file.parent;
  if (!latestRun || latestRun.id === state.id || state.shim !== 'nanoclaw') return false;
  // A provider can run two queries at once. Its shim is then alive, and will tell how each of them ends.
  if (fromOneProcess(latestRun.id, state.id)) return false;
  const spokeSince = state.wall - skew >= latestRun.began || (pulse.alive && pulse.heardAt > latestRun.foundAt);
  return !spokeSince && !pulse.behind && !file.later && !file.gone && !file.group.isUnread(file);
}
