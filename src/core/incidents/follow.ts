import { MINUTE_MS } from '../../time-units.js';
import type { RunEvent, TurnEvent } from '../turns/events.js';
import { currentStall, silenceOf } from '../turns/silence.js';
import type { OpenTurn, Source } from '../turns/source.js';
import { isRunning, isSettled, underlyingPhase, type Turn } from '../turns/turn.js';
import type { Book } from './book.js';
import { briefOf, keyOf } from './brief.js';
import { endingRetracted, turnEnded } from './endings.js';
import { limitRead, retriedUnseen } from './forewarnings.js';
import type { TurnBrief } from './incident.js';
import { tellWarnings } from './one-offs.js';
import { page, silenceOver, warnEarly } from './silences.js';
import { earlyAlertFor, silenceFactsOf, hadOnlyHiddenRetries } from './which-alert.js';

/** A turn's own dates are trusted unless they are further than this from the service's clock. */
const CLOCKS_AGREE_MS = 2 * MINUTE_MS;
const OF_INTEREST = new Set(['stall_ended', 'startup_succeeded', 'turn_settled', 'warned', 'ending_retracted']);

/** Reads the fold's events and the open turns, and hands what matters to the rules. */
export class Follower {
  /** What to add to a time on the run's clock to get the wall time, for each turn that has been seen running. */
  private readonly offsets = new WeakMap<Turn, number>();
  /** Turns whose container died in this step. Whether that is trouble is for the ledger to say. */
  private readonly killed = new Map<string, TurnBrief>();

  constructor(
    private readonly book: Book,
    private readonly isDrill: (source: Source) => boolean,
  ) {}

  consume(event: RunEvent, source: Source): void {
    const { book } = this;
    if (event.type === 'rate_limit') {
      const { window, usedPercent, resetsAt } = event.limit;
      const reading = { groupId: source.groupId, usedPercent, resetsAt: resetsAt ? resetsAt * 1000 : null };
      if (!this.isDrill(source)) limitRead(book, window, { time: Math.min(event.time, book.now), ...reading });
    } else if (OF_INTEREST.has(event.type) && !event.turn.parent) {
      const time = this.timeOf(event);
      if (!book.isOld(time) || book.memories.turns.get(keyOf(source, event.turn)))
        this.apply(event, briefOf(event.turn, source, event.at, time, this.isDrill(source)));
    }
  }

  watch({ turn, source, now, alive }: OpenTurn): void {
    if (!isRunning(turn)) return;
    const { book } = this;
    if (alive) this.offsets.set(turn, book.now - now);
    const watched = book.memories.turns.get(keyOf(source, turn));
    const silenceSeconds = silenceOf(turn, now) / 1000;
    // A drill has a shorter threshold of its own, which shows in its stalls.
    const stalled = silenceSeconds >= book.settings.silentAfterSeconds || currentStall(turn) !== undefined;
    const early = stalled ? undefined : earlyAlertFor(silenceFactsOf(turn, now), this.book.settings);
    if (!watched?.silence && !stalled && !early) return;

    const brief = briefOf(turn, source, now, book.now, this.isDrill(source));
    // A late notice reads the turn's brief. That changes at every poll, so it is replaced in place and not stored.
    if (watched?.silence && turn.lastProgress > watched.silence.since) silenceOver(book, brief);
    else if (watched) watched.brief = brief;
    // A journal that has not been heard from may be long dead, and opens no incident.
    if (alive && stalled) page(book, brief, turn.lastProgress);
    else if (alive && early) warnEarly(book, brief, turn.lastProgress, early);
  }

  /**
   * Call it once the ledger has the step's turns. NanoClaw delivers a dead container's prompt again, so such a turn is
   * trouble only if it has left somebody something to do. If the prompt is never picked up, that has its own notice.
   */
  judgeKilled(needsSomeone: (turn: TurnBrief) => boolean): void {
    for (const [key, turn] of this.killed) {
      if (this.book.memories.turns.get(key)?.silence || needsSomeone(turn)) turnEnded(this.book, turn);
      else this.book.memories.turns.delete(key);
    }
    this.killed.clear();
  }

  /** A turn is dated when it begins. If the wall clock jumps or the host sleeps after that, its dates are off. */
  private timeOf({ turn, at, time }: TurnEvent): number {
    const seen = at + (this.offsets.get(turn) ?? time - at);
    return Math.min(this.book.now, Math.abs(seen - time) > CLOCKS_AGREE_MS ? seen : time);
  }

  private apply(event: TurnEvent, brief: TurnBrief): void {
    const { book } = this;
    const { turn } = event;
    const running = { ...brief, outcome: 'open', cause: null } as const;
    switch (event.type) {
      case 'stall_ended': {
        // A stall can pass the threshold and end between two polls, as one over SSE does. It is told all the same.
        const { stall, at } = event;
        const silenceSeconds = Math.round(at - stall.start) / 1000;
        if (!book.memories.turns.get(brief.key)?.silence?.paged)
          page(book, { ...running, phase: stall.phase, wait: underlyingPhase(stall), silenceSeconds }, stall.start);
        if (stall.end !== undefined) silenceOver(book, { ...running, silenceSeconds: 0 });
        return;
      }
      case 'startup_succeeded':
        silenceOver(book, running);
        return book.memories.turns.delete(brief.key);
      case 'turn_settled':
        if (brief.outcome === 'vanished' && brief.inSession && turn.prompt.messages.length > 0)
          this.killed.set(brief.key, brief);
        else turnEnded(book, brief);
        if (hadOnlyHiddenRetries(turn)) retriedUnseen(book, brief);
        return;
      case 'warned':
        // The other warnings are known by the time that the turn has ended, and are told then.
        if (event.warning.kind === 'answer_dropped' && isSettled(turn)) tellWarnings(book, brief, ['answer_dropped']);
        return;
      case 'ending_retracted':
        this.killed.delete(brief.key);
        return endingRetracted(book, running);
      default:
        return;
    }
  }
}
