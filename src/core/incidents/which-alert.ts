import type { Cause } from '../../journal/format.js';
import type { TurnRecord } from '../turns/record.js';
import { isFailure, isMissing, type Outcome } from '../turns/turn.js';
import { ALERTS, NEW_ALERTS, TOLD_WARNINGS, type AlertDefinition, type Thresholds } from './alerts.js';

// Which alert an ending or a silence is. The notices, the metrics and the pages all ask here.

/** Waits in which the answer is being held on purpose, so that a restart would only begin them again. */
export const HELD_WAITS: readonly string[] = ['review', 'safety_check'];

export interface EndingFacts {
  outcome: Outcome;
  cause: Cause | null;
  warnings?: readonly string[];
  /** Follow-ups that were lost or got no answer. */
  messagesMissing?: number;
}

export function alertForEnding(ending: EndingFacts): AlertDefinition | undefined {
  const { outcome, cause, warnings = [], messagesMissing = 0 } = ending;
  if (cause === 'auth') return ALERTS.authFailing;
  if (cause === 'usage_limit') return ALERTS.usageLimitReached;
  if (outcome === 'timeout') return ALERTS.turnTimedOut;
  if (isFailure(outcome)) return ALERTS.turnFailed;
  if (TOLD_WARNINGS.some((kind) => warnings.includes(kind))) return NEW_ALERTS.turnWarning;
  return messagesMissing > 0 ? ALERTS.steersLost : undefined;
}

/** `wait` is the turn's phase or, if it waits for a sub-agent, what that one waits for. */
export function alertForStall(wait: string): AlertDefinition {
  if (wait === 'tool') return ALERTS.toolSilent;
  return HELD_WAITS.includes(wait) ? NEW_ALERTS.turnHeld : ALERTS.turnSilent;
}

/** The alert that a turn is, whether it is open or has ended. A healthy turn is none. */
export function alertForTurn(record: TurnRecord, thresholds: Thresholds): AlertDefinition | undefined {
  const { outcome, cause, phase, steers, silenceSeconds } = record;
  if (outcome !== 'open') return alertForEnding({ outcome, cause, messagesMissing: steers.filter(isMissing).length });
  const wait = phase ?? 'model';
  if (silenceSeconds >= thresholds.silentAfterSeconds) return alertForStall(wait);
  const keptWaiting = wait !== 'tool' && steers.some(({ waiting }) => waiting);
  return keptWaiting && silenceSeconds >= thresholds.followUpAfterSeconds ? ALERTS.followUpWaiting : undefined;
}
