import { ALERTS, type AlertDefinition } from '../../../core/incidents/alerts.js';
import { alertForStall } from '../../../core/incidents/which-alert.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { isStalled } from '../readings.js';

/** The anchor in docs/runbooks.md that says more about a turn's next step. */
export function runbookFor(record: TurnRecord): string {
  const { outcome, cause, warnings, steers, acknowledged } = record;
  if (cause) return cause;
  const wait = record.subagentPhase ?? record.phase ?? 'model';
  const anchorOf = ({ name }: AlertDefinition): string => name.toLowerCase();
  if (outcome !== 'open') {
    if (warnings[0]) return warnings[0];
    return record.startupStep ? 'startup' : anchorOf(ALERTS.steersLost);
  }
  if (isStalled(record) || wait === 'client') return anchorOf(alertForStall(wait));
  if (acknowledged === false) return anchorOf(ALERTS.unacknowledged);
  if (steers.some(({ waiting }) => waiting)) return anchorOf(ALERTS.followUpWaiting);
  return warnings[0] ?? anchorOf(alertForStall(wait));
}
