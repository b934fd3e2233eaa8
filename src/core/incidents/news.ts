import { keepsFollowUpWaiting, silenceOf } from '../turns/silence.js';
import {
  endingOf,
  endOf,
  isFailure,
  isMissing,
  isSettled,
  type Outcome,
  type Phase,
  type Turn,
} from '../turns/turn.js';
import type { Thresholds } from './alerts.js';

/** What the operator has been told about a turn. */
export interface Told {
  /** The notices sent about the incident that is open. */
  alerts: ('follow_up_waiting' | 'tool_silent' | 'turn_silent')[];
  /** The start of the silence that the latest incident is about. */
  silentSince?: number;
  outcome?: Outcome;
  missing?: number;
}

type Opening = Told['alerts'][number];
type Closing = 'recovered' | 'ended' | 'corrected';

/** Something to tell the operator about a turn. */
export type News =
  /** `over` says that the stall had ended by the time it was seen. */
  | { kind: Opening; escalation: boolean; over: boolean }
  /** `closes` says that an earlier notice opened the incident, and `missed` that it ended while the service was down. */
  | { kind: Closing; closes: boolean; missed: boolean };

/** The service's view of a turn. Times are on the run's clock. */
export interface Vantage {
  now: number;
  /** When the service started. */
  watchingSince: number;
  /** The journal has been heard from lately. If not, its open turn may be long dead, and opens no incident. */
  alive: boolean;
}

function stallIn(phase: Phase): Opening {
  return phase === 'tool' ? 'tool_silent' : 'turn_silent';
}

function openingFor(
  turn: Turn,
  now: number,
  { silentAfterSeconds, followUpAfterSeconds }: Thresholds,
): Opening | undefined {
  const silence = silenceOf(turn, now) / 1000;
  if (silence >= silentAfterSeconds) return stallIn(turn.wait.phase);
  return silence >= followUpAfterSeconds && keepsFollowUpWaiting(turn) ? 'follow_up_waiting' : undefined;
}

/** Decides what the operator has yet to hear about a top-level turn, and notes in `told` that it is being told. */
export function newsOf(turn: Turn, told: Told, { now, watchingSince, alive }: Vantage, thresholds: Thresholds): News[] {
  const news: News[] = [];
  const startedUp = turn.life.stage === 'discarded' || turn.life.stage === 'recovered';
  const end = startedUp ? undefined : endOf(turn);
  const open = (kind: Opening, over: boolean): void => {
    if (told.alerts.includes(kind) || told.alerts.includes('turn_silent')) return;
    news.push({ kind, escalation: told.alerts.length > 0, over });
    told.alerts.push(kind);
  };
  const close = (kind: Closing, at: number): void => {
    news.push({ kind, closes: told.alerts.length > 0, missed: at < watchingSince });
    told.alerts = [];
  };

  if (told.outcome === 'vanished' && turn.life.stage !== 'vanished') {
    close('corrected', Infinity);
    delete told.outcome;
    delete told.missing;
  }
  // A turn that is ending is told of in a moment, when the fates of its steers are known.
  if (!isSettled(turn) && endingOf(turn)) return news;

  // A stall can pass the threshold and end between two polls, as one over SSE does. It is told all the same.
  const stall = turn.stalls.at(-1);
  const stallEnd = stall && (stall.end ?? end?.at);
  const unclosed =
    stall && (stall.start > (told.silentSince ?? -1) || (stall.start === told.silentSince && told.alerts.length > 0));
  const stallToClose = stallEnd !== undefined && unclosed && !told.outcome;
  if (stallToClose) {
    told.silentSince = stall.start;
    if (stallEnd >= watchingSince) open(stallIn(stall.phase), true);
  }

  if (end) {
    const { outcome, at } = end;
    const missing = turn.steers.filter(isMissing).length;
    const worthTelling = told.alerts.length > 0 || isFailure(outcome) || stallToClose;
    if ((worthTelling && !told.outcome) || missing > (told.missing ?? 0)) {
      close('ended', at);
      Object.assign(told, { outcome, missing });
    }
  } else {
    const movedOn = startedUp || turn.lastProgress > (told.silentSince ?? Infinity);
    if (stallToClose || (movedOn && told.alerts.length > 0)) close('recovered', stallToClose ? stallEnd : Infinity);
    const opening = alive && !startedUp ? openingFor(turn, now, thresholds) : undefined;
    if (opening) {
      told.silentSince = turn.lastProgress;
      open(opening, false);
    }
  }
  return news;
}
