import type { Clock } from '../clock.js';
import { digest } from '../core/turns/ids.js';
import type { Run } from '../core/turns/run.js';
import type { Turn } from '../core/turns/turn.js';
import type { Database } from './database.js';

// A journal can come back from a backup after its run has been pruned, and its turns must not count again. A few bytes
// stay behind for each run, so that this does not depend on any wall clock.

export const FORGOTTEN_RUNS_TABLE = `
  CREATE TABLE forgotten_runs (
    hash INTEGER PRIMARY KEY, -- of the group's id and the run's
    mono INTEGER NOT NULL -- how far its journal had been read
  );`;

/** Format 1 kept one wall time instead, before which any turn may have been pruned. It is never raised now. */
const FORGOTTEN_BEFORE = 'forgotten before';

interface Forgotten {
  /** On the run's clock. */
  through: number;
  /** On the wall clock. */
  before: number;
}

const hashOf = (scope: string, id: string): number => parseInt(digest(scope, id).slice(0, 13), 16);

export function forgetRun(database: Database, scope: string, id: string, mono: number): void {
  database.run('INSERT OR REPLACE INTO forgotten_runs VALUES (?, ?)', hashOf(scope, id), mono);
}

/** Knows the turns that have been stored and pruned already. */
export class ForgottenTurns {
  private readonly byRun = new WeakMap<Run, Forgotten>();

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  has({ scope, run }: { scope: string; run: Run }, turn: Turn): boolean {
    let forgotten = this.byRun.get(run);
    if (!forgotten) this.byRun.set(run, (forgotten = this.load(hashOf(scope, run.state.id))));
    return turn.start <= forgotten.through || turn.startedAt < forgotten.before;
  }

  private load(hash: number): Forgotten {
    const through = this.database.get<{ mono: number }>('SELECT mono FROM forgotten_runs WHERE hash = ?', hash)?.mono;
    const before = this.database.meta(FORGOTTEN_BEFORE) ?? 0;
    return { through: through ?? -Infinity, before: before > this.clock.wall() ? 0 : before };
  }
}

/** Format 1's time is in the future if it was set by a clock that was ahead. It would then hide every new turn. */
export function mendForgottenBefore(database: Database, wall: number, horizon: number): void {
  if ((database.meta(FORGOTTEN_BEFORE) ?? 0) > wall) database.setMeta(FORGOTTEN_BEFORE, horizon);
}
