import type { Cause, Detail } from '../../journal/format.js';
import type { TurnRecord } from '../turns/record.js';
import { isBeingRescued, keepsFollowUpWaiting, silenceOf, unacknowledgedFor } from '../turns/silence.js';
import { endOf, isFailure, isMissing, type Outcome, type Phase, type Turn } from '../turns/turn.js';
import { ALERTS, TOLD_WARNINGS, type AlertDefinition, type Thresholds } from './alerts.js';

// Which alert an ending or a silence is. The notices, the metrics and the pages all ask here.

/** Waits in which the answer is being held on purpose, so that a restart would only begin them again. */
export const HELD_WAITS: readonly Phase[] = ['review', 'safety_check'];

export interface EndingFacts {
  outcome: Outcome;
  cause: Cause | null;
  detail?: Detail | null;
  warnings?: readonly string[];
  /** Follow-ups that were lost or got no answer. */
  messagesMissing?: number;
}

export function alertForEnding(ending: EndingFacts): AlertDefinition | undefined {
  const { outcome, cause, detail, warnings = [], messagesMissing = 0 } = ending;
  if (cause === 'auth') return ALERTS.authFailing;
  // A thread's own budget is no limit of the account's.
  if (cause === 'usage_limit' && detail !== 'session_budget') return ALERTS.usageLimitReached;
  if (outcome === 'timeout') return ALERTS.turnTimedOut;
  if (isFailure(outcome)) return ALERTS.turnFailed;
  if (TOLD_WARNINGS.some((kind) => warnings.includes(kind))) return ALERTS.turnWarning;
  return messagesMissing > 0 ? ALERTS.steersLost : undefined;
}

/** `wait` is the turn's phase or, if it waits for a sub-agent, what that one waits for. */
export function alertForStall(wait: Phase): AlertDefinition {
  if (wait === 'tool') return ALERTS.toolSilent;
  return HELD_WAITS.includes(wait) ? ALERTS.turnHeld : ALERTS.turnSilent;
}

export interface SilenceFacts {
  silenceSeconds: number;
  /** 0 if the request in flight has been acknowledged, or that cannot be seen. */
  unacknowledgedSeconds: number;
  /** A follow-up waits, and the model has not acknowledged its request. One that has may well be thinking. */
  followUpAtRisk: boolean;
}

/** What the early warnings go by, as notices and as rules. A rescue that may still work leaves nothing to warn of. */
export function silenceFactsOf(turn: Turn, now: number): SilenceFacts {
  const unacknowledgedSeconds = unacknowledgedFor(turn, now) / 1000;
  const beingRescued = isBeingRescued(turn, now);
  const acknowledged = typeof turn.wait.request?.acknowledged === 'number';
  return {
    silenceSeconds: silenceOf(turn, now) / 1000,
    unacknowledgedSeconds: beingRescued ? 0 : unacknowledgedSeconds,
    followUpAtRisk: keepsFollowUpWaiting(turn) && !acknowledged && !beingRescued,
  };
}

/** The warning, if any, for a silence that is not a stall yet. */
export function earlyAlertFor(silence: SilenceFacts, thresholds: Thresholds): AlertDefinition | undefined {
  const { silenceSeconds, unacknowledgedSeconds, followUpAtRisk } = silence;
  if (unacknowledgedSeconds >= thresholds.ackTimeoutSeconds) return ALERTS.unacknowledged;
  const overdue = followUpAtRisk && silenceSeconds >= thresholds.followUpAfterSeconds;
  return overdue ? ALERTS.followUpWaiting : undefined;
}

/** The alert that a turn is, whether it is open or has ended. A healthy turn is none. */
export function alertForTurn(record: TurnRecord, thresholds: Thresholds): AlertDefinition | undefined {
  const { outcome, steers, silenceSeconds, acknowledged } = record;
  if (outcome !== 'open')
    return alertForEnding({ ...record, detail: record.causeDetail, messagesMissing: steers.filter(isMissing).length });
  const wait = record.subagentPhase ?? record.phase ?? 'model';
  if (silenceSeconds >= thresholds.silentAfterSeconds || record.stalls.at(-1)?.recovered === false)
    return alertForStall(wait);
  if (record.beingRescued) return undefined;
  const silence = {
    silenceSeconds,
    unacknowledgedSeconds: acknowledged === false ? silenceSeconds : 0,
    followUpAtRisk: acknowledged !== true && wait !== 'tool' && steers.some(({ waiting }) => waiting),
  };
  return earlyAlertFor(silence, thresholds);
}

/** Only its end shows that a turn did not fail and its client never had an error. Else the retries hid nothing. */
export function hadOnlyHiddenRetries(turn: Turn): boolean {
  if (turn.firstError || isFailure(endOf(turn)?.outcome ?? 'open')) return false;
  return [...turn.faults, ...(turn.subagentFaults ?? [])].some(({ retried, reported }) => retried && !reported);
}
