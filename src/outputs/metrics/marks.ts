import { ALERTS, TOLD_WARNINGS, type AlertDefinition } from '../../core/incidents/alerts.js';
import { alertForEnding, alertForStall, hadOnlyHiddenRetries } from '../../core/incidents/which-alert.js';
import type { EventOf, TurnEvent } from '../../core/turns/events.js';
import { VANISH_AFTER_MS } from '../../core/turns/fold.js';
import { isFailure, isMissing, underlyingPhase } from '../../core/turns/turn.js';
import type { IncidentKind } from './catalogue.js';

/** The `kind` of timestamp that each alert's rule reads. */
const KIND_OF = new Map<AlertDefinition | undefined, IncidentKind>([
  [ALERTS.turnSilent, 'stall'],
  [ALERTS.toolSilent, 'tool_stall'],
  [ALERTS.turnHeld, 'held'],
  [ALERTS.turnTimedOut, 'timeout'],
  [ALERTS.authFailing, 'auth'],
  [ALERTS.usageLimitReached, 'usage_limit'],
  [ALERTS.turnFailed, 'other_failure'],
]);

function kindOfEnding({ turn, ending }: EventOf<'turn_ended'>): IncidentKind | undefined {
  if (isFailure(ending.outcome)) return KIND_OF.get(alertForEnding(ending));
  return hadOnlyHiddenRetries(turn) ? 'hidden_retry' : undefined;
}

/** Which of the timestamps that the rules read an event of a top-level turn moves, if any. */
export function incidentKindOf(event: TurnEvent): IncidentKind | undefined {
  switch (event.type) {
    case 'steer_decided':
      if (!isMissing(event.steer)) return undefined;
      return event.steer.fate === 'lost' ? 'lost_steer' : 'unanswered_steer';
    case 'stall_ended':
      // The gauge of silence shows a stall that lasts. This shows one that began and ended between two scrapes.
      return KIND_OF.get(alertForStall(underlyingPhase(event.stall)));
    case 'warned':
      return TOLD_WARNINGS.find((kind) => kind === event.warning.kind);
    case 'turn_ended':
      return kindOfEnding(event);
    default:
      return undefined;
  }
}

/** A vanished turn ends at its last heartbeat, but nobody can know until a minute later. */
export function noticedAt({ turn: { life }, time }: TurnEvent): number {
  return life.stage === 'vanished' && !life.ending.superseded ? time + VANISH_AFTER_MS : time;
}
