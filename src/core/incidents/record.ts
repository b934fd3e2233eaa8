import type { Cause } from '../../journal/format.js';
import { alertNamed, type AlertDefinition } from './alerts.js';
import type { Incident, IncidentKind } from './incident.js';

/** An incident as the pages, the metrics and the report read it. Times are wall times, in milliseconds. */
export interface IncidentRecord {
  id: string;
  kind: IncidentKind;
  /** The most severe alert that it reached. */
  alert: string;
  severity: AlertDefinition['severity'];
  cause: Cause | null;
  title: string;
  groupIds: string[];
  /** Their names. */
  groups: string[];
  /** The latest turn that it touched, and how many it touched. */
  turnId: string | null;
  turns: number;
  openedAt: number;
  closedAt: number | null;
}

export function recordOfIncident(incident: Incident, nameOf: (groupId: string) => string): IncidentRecord {
  const { id, kind, alert, headline, latestTurn, detail, turns, openedAt, closedAt } = incident;
  const groupIds = incident.groups.map(({ groupId }) => groupId);
  const groups = groupIds.map(nameOf);
  const subject = groups.length > 3 ? `${groups.length} groups` : groups.join(', ') || 'turnwatch';
  return {
    id,
    kind,
    alert,
    severity: alertNamed(alert).severity,
    cause: latestTurn?.cause ?? detail?.cause ?? null,
    title: `${subject}${headline}${detail?.task ? ` (${detail.task})` : ''}`,
    groupIds,
    groups,
    turnId: latestTurn?.id ?? detail?.turnId ?? null,
    turns,
    openedAt,
    closedAt,
  };
}
