import { keepsFollowUpWaiting, phaseOf, silenceOf } from '../turns/silence.js';
import { isFailure, isMissing, isSettled, type Phase, type Told, type Turn } from '../turns/turn.js';
import type { Thresholds } from './alerts.js';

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
  if (silence >= silentAfterSeconds) return stallIn(phaseOf(turn));
  return silence >= followUpAfterSeconds && keepsFollowUpWaiting(turn) ? 'follow_up_waiting' : undefined;
}

/** Decides what the operator has yet to hear about a top-level turn, and notes on the turn that it is being told. */
export function newsOf(turn: Turn, { now, watchingSince, alive }: Vantage, thresholds: Thresholds): News[] {
  const news: News[] = [];
  const told: Told = turn.told ?? { alerts: [] };
  const open = (kind: Opening, over: boolean): void => {
    if (told.alerts.includes(kind) || told.alerts.includes('turn_silent')) return;
    news.push({ kind, escalation: told.alerts.length > 0, over });
    told.alerts.push(kind);
  };
  const close = (kind: Closing, at: number): void => {
    news.push({ kind, closes: told.alerts.length > 0, missed: at < watchingSince });
    told.alerts = [];
  };

  if (turn.revived) {
    delete turn.revived;
    if (told.outcome) close('corrected', Infinity);
    delete told.outcome;
    delete told.missing;
  }
  // A turn that is ending is told of in a moment, when the fates of its steers are known.
  if (!isSettled(turn) && (turn.end || turn.ending)) return news;

  // A stall can pass the threshold and end between two polls, as one over SSE does. It is told all the same.
  const stall = turn.stalls.at(-1);
  const stallEnd = stall && (stall.end ?? turn.end?.at);
  const unclosed =
    stall && (stall.start > (told.silentSince ?? -1) || (stall.start === told.silentSince && told.alerts.length > 0));
  const stallToClose = stallEnd !== undefined && unclosed && !told.outcome;
  if (stallToClose) {
    told.silentSince = stall.start;
    if (stallEnd >= watchingSince) open(stallIn(stall.phase), true);
  }

  if (turn.end) {
    const { outcome, at } = turn.end;
    const missing = turn.steers.filter(isMissing).length;
    const worthTelling = told.alerts.length > 0 || isFailure(outcome) || stallToClose;
    if ((worthTelling && !told.outcome) || missing > (told.missing ?? 0)) {
      close('ended', at);
      Object.assign(told, { outcome, missing });
    }
  } else {
    const movedOn = turn.discarded || turn.lastProgress > (told.silentSince ?? Infinity);
    if (stallToClose || (movedOn && told.alerts.length > 0)) close('recovered', stallToClose ? stallEnd : Infinity);
    const opening = alive && !turn.discarded ? openingFor(turn, now, thresholds) : undefined;
    if (opening) {
      told.silentSince = turn.lastProgress;
      open(opening, false);
    }
  }
  if (news.length > 0) turn.told = told;
  return news;
}
