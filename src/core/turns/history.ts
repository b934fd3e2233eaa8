import type { Fact } from '../../journal/facts.js';
import { sendAgainAmong } from '../messages/send-again.js';
import type { RunEvent } from './events.js';
import { applyFact } from './fold.js';
import { recordOf, type TurnRecord } from './record.js';
import { startRun, type Run } from './run.js';
import type { Turn } from './turn.js';

/** Folds one whole journal in memory, with no store, and keeps every turn. */
export class History {
  private run: Run | undefined;

  constructor(
    private readonly group: string,
    private readonly stallAfterMs: number,
  ) {}

  add(fact: Fact): readonly RunEvent[] {
    if (!this.run && fact.type === 'journal') this.run = startRun(fact, this.group, this.stallAfterMs);
    return (this.run && applyFact(this.run, fact)) ?? [];
  }

  /** Oldest first, each with the time of the last fact. A start-up that went well is left out. */
  get turns(): { turn: Turn; now: number }[] {
    const now = this.run?.state.mono ?? 0;
    return [...(this.run?.changed ?? [])]
      .filter(({ life }) => life.stage !== 'discarded' && life.stage !== 'recovered')
      .map((turn) => ({ turn, now }));
  }

  /** In the order of `turns`. */
  get records(): TurnRecord[] {
    const { turns } = this;
    const sendAgain = sendAgainAmong(turns.map(({ turn }) => turn));
    return turns.map(({ turn, now }) => recordOf(turn, now, sendAgain.get(turn)));
  }
}
