import type { Fact } from '../../journal/facts.js';
import { applyFact } from './fold.js';
import { startRun, type Run } from './run.js';
import type { Turn } from './turn.js';

/** Folds one whole journal in memory, with no store, and keeps every turn. */
export class History {
  private run: Run | undefined;

  constructor(
    private readonly group: string,
    private readonly stallAfterMs: number,
  ) {}

  add(fact: Fact): void {
    if (this.run) applyFact(this.run, fact);
    else if (fact.type === 'journal') this.run = startRun(fact, this.group, this.stallAfterMs);
  }

  /** Oldest first, each with the time of the last fact. */
  get turns(): { turn: Turn; now: number }[] {
    const now = this.run?.state.mono ?? 0;
    return [...(this.run?.changed ?? [])].filter((turn) => !turn.discarded).map((turn) => ({ turn, now }));
  }
}
