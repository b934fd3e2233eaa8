import { DEFAULT_LIMITS, thresholdsFor } from '../../src/core/incidents/alerts.js';
import { Book } from '../../src/core/incidents/book.js';
import { briefOf } from '../../src/core/incidents/brief.js';
import { review } from '../../src/core/incidents/closing.js';
import { turnEnded } from '../../src/core/incidents/endings.js';
import type { TurnBrief } from '../../src/core/incidents/incident.js';
import { Remembered } from '../../src/core/incidents/remembered.js';
import type { Cause } from '../../src/journal/format.js';
import { NOON } from './clock.js';
import { Script } from './script.js';

export const SOURCE = { run: 1, groupId: 'family', folder: 'family/session/.turnwatch' };
export const SETTINGS = { ...thresholdsFor(), ...DEFAULT_LIMITS };

/** The rules of incidents alone, with no journal, store or receiver. */
export class Desk {
  readonly book = new Book(
    SETTINGS,
    { turns: new Remembered(), groups: new Remembered(), limits: new Remembered(), marks: new Remembered() },
    [],
  );
  private readonly plain = briefOf(new Script().start().turns[0]!, SOURCE, 0, NOON, false);
  private serial = 0;

  constructor() {
    this.book.now = NOON;
  }

  get incident() {
    return [...this.book.incidents.values()].at(-1)!;
  }

  /** A new open turn, as it stands now. */
  turn(changes: Partial<TurnBrief> = {}): TurnBrief {
    const key = `1/${++this.serial}`;
    return { ...this.plain, key, id: key, time: this.book.now, ...changes };
  }

  fail(cause: Cause, changes: Partial<TurnBrief> = {}) {
    turnEnded(this.book, this.turn({ outcome: 'failed', cause, ...changes }));
    return this;
  }

  answer(changes: Partial<TurnBrief> = {}) {
    turnEnded(this.book, this.turn({ outcome: 'completed', ...changes }));
    return this;
  }

  /** Passes time, and does what is then due. */
  pass(seconds = 0) {
    this.book.now += seconds * 1000;
    review(this.book, -Infinity);
    return this;
  }

  /** The notices owed since this was last called. */
  told() {
    const { news } = this.book.takeChanges();
    return news.map(({ kind, alert, closes }) => [kind, alert, closes && 'closes'].filter(Boolean).join(' '));
  }
}
