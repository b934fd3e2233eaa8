import type { Statements } from './schema/step.js';

export const MAX_FAILURES_IN_A_ROW = 1000;

export interface Latest<T> {
  time: number;
  value: T;
}

export interface Mark {
  /** A kind of incident, or `failure` for one more failed turn. */
  kind: string;
  time: number;
}

/** How things last stood in a group: what its gauges are worked out from. Times are wall milliseconds. */
export interface Standing {
  /** When each kind last happened. */
  incidents: Record<string, number>;
  lastCompleted: number;
  /** The times of the failures since then. A count would not do: a turn that completed among them may be read later. */
  failures: number[];
  /** The marks of turns that seem to have vanished. They are kept apart, so that they can be taken back. */
  presumed: (Mark & { turn: string })[];
  /** By window. `resetsAt` is in seconds. */
  rateLimits: Record<string, Latest<{ used: number; resetsAt: number }>>;
  version?: Latest<string>;
  logMissing?: Latest<boolean>;
}

export function newStanding(): Standing {
  return { incidents: {}, lastCompleted: 0, failures: [], presumed: [], rateLimits: {} };
}

/** Each group's standing, by its id. They are kept in memory and written through. */
export class Standings {
  private readonly all: Map<string, Standing>;
  private readonly unsaved = new Set<string>();

  constructor(private readonly database: Statements) {
    const rows = database.all<{ grp: string; body: string }>('SELECT grp, body FROM standings');
    this.all = new Map(rows.map(({ grp, body }) => [grp, JSON.parse(body) as Standing]));
  }

  get(group: string): Standing {
    return this.all.get(group) ?? newStanding();
  }

  /** The group's standing, to be changed in place. The next `save` stores it. */
  change(group: string): Standing {
    const standing = this.get(group);
    this.all.set(group, standing);
    this.unsaved.add(group);
    return standing;
  }

  save(): void {
    for (const group of this.unsaved)
      this.database.run('INSERT OR REPLACE INTO standings VALUES (?, ?)', group, JSON.stringify(this.all.get(group)));
    this.unsaved.clear();
  }
}
