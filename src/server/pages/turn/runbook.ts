import { ALERTS } from '../../../core/incidents/alerts.js';
import { alertForStall } from '../../../core/incidents/which-alert.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { isStalled } from '../readings.js';

/** The anchor in docs/runbooks.md that says more about a turn's next step. */
export function runbookFor(record: TurnRecord): string {
  const { outcome, cause, phase, steers } = record;
  if (outcome !== 'open') return cause ? `cause-${cause}` : ALERTS.steersLost.name.toLowerCase();
  const isEarly = !isStalled(record) && phase !== 'client' && steers.some(({ waiting }) => waiting);
  return (isEarly ? ALERTS.followUpWaiting : alertForStall(phase ?? 'model')).name.toLowerCase();
}
