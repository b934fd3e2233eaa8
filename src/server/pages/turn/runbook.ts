import { thresholdsFor } from '../../../core/incidents/alerts.js';
import { alertForStall, alertForTurn } from '../../../core/incidents/which-alert.js';
import type { TurnRecord } from '../../../core/turns/record.js';

/** The anchor in docs/runbooks.md that says more about a turn's next step. The most specific one is chosen. */
export function runbookFor(record: TurnRecord, stallSeconds: number): string {
  const { outcome, cause, warnings, startupStep, subagentPhase, phase } = record;
  if (cause) return `cause-${cause}`;
  if (startupStep) return 'cause-startup';
  const alert = alertForTurn(record, thresholdsFor(stallSeconds));
  if (warnings[0] && !(outcome === 'open' && alert)) return `warning-${warnings[0]}`;
  return (alert ?? alertForStall(subagentPhase ?? phase ?? 'model')).name.toLowerCase();
}
