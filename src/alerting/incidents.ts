import { phaseOf, silenceOf } from '../turns/silence.js';
import { isMissing, isWaiting } from '../turns/steers.js';
import { isFailure, isSettled, type Told, type Turn } from '../turns/turn.js';
import type { Thresholds } from './definitions.js';

type Opening = Told['alerts'][number];

/** Something to tell the operator about a turn. */
export type News =
  | { kind: Opening; escalation: boolean }
  /** `closes` says that an earlier notice opened the incident. */
  | { kind: 'recovered' | 'ended' | 'corrected'; closes: boolean };

function openingFor(turn: Turn, now: number, thresholds: Thresholds): Opening | undefined {
  const silence = silenceOf(turn, now) / 1000;
  if (silence < Math.min(thresholds.followUpAfterSeconds, thresholds.silentAfterSeconds)) return undefined;
  const inTool = phaseOf(turn) === 'tool';
  if (silence >= thresholds.silentAfterSeconds) return inTool ? 'tool_silent' : 'turn_silent';
  return !inTool && turn.steers.some(isWaiting) ? 'follow_up_waiting' : undefined;
}

/**
 * Decides what the operator has yet to hear about a top-level turn, and notes on the turn that it is being told.
 * `now` is on the run's clock. While `watching` is false, the turn is history or may be, and opens no incident.
 */
export function newsOf(turn: Turn, now: number, thresholds: Thresholds, watching: boolean): News[] {
  const news: News[] = [];
  const told: Told = turn.told ?? { alerts: [] };
  const open = (kind: Opening, silentSince: number): void => {
    if (told.alerts.includes(kind) || told.alerts.includes('turn_silent')) return;
    news.push({ kind, escalation: told.alerts.length > 0 });
    told.alerts.push(kind);
    told.silentSince = silentSince;
  };
  const close = (kind: 'recovered' | 'ended' | 'corrected'): void => {
    news.push({ kind, closes: told.alerts.length > 0 });
    told.alerts = [];
  };

  if (turn.revived) {
    delete turn.revived;
    if (told.outcome) close('corrected');
    delete told.outcome;
    delete told.missing;
  }

  // A stall can pass the threshold and end between two polls, as one over SSE does. It is told all the same.
  const stall = turn.stalls.at(-1);
  const stallIsOver = stall && (stall.end !== undefined || turn.end);
  const untold =
    stall && (stall.start > (told.silentSince ?? -1) || (stall.start === told.silentSince && told.alerts.length > 0));
  const unseenStall = stallIsOver && untold && !told.outcome ? stall : undefined;
  if (unseenStall && watching) open(unseenStall.phase === 'tool' ? 'tool_silent' : 'turn_silent', unseenStall.start);

  if (turn.discarded) {
    if (told.alerts.length > 0) close('recovered');
  } else if (isSettled(turn)) {
    const { outcome } = turn.end!;
    const missing = turn.steers.filter(isMissing).length;
    const worthTelling = told.alerts.length > 0 || isFailure(outcome) || unseenStall !== undefined;
    if ((worthTelling && !told.outcome) || missing > (told.missing ?? 0)) {
      close('ended');
      Object.assign(told, { outcome, missing });
    }
  } else if (!turn.end && !turn.ending) {
    if (told.alerts.length > 0 && turn.lastProgress > told.silentSince!) close('recovered');
    const opening = watching ? openingFor(turn, now, thresholds) : undefined;
    if (opening) open(opening, turn.lastProgress);
  }
  if (news.length > 0) turn.told = told;
  return news;
}
