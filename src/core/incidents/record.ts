import type { Cause } from '../../journal/format.js';
import type { AlertDefinition } from './alerts.js';

/** An incident as the pages, the metrics and the report read it. Times are wall times, in milliseconds. */
export interface IncidentRecord {
  id: string;
  /** What sort of trouble it is, in one word. */
  kind: string;
  /** The most severe alert that it reached. */
  alert: string;
  severity: AlertDefinition['severity'];
  cause: Cause | null;
  title: string;
  groupIds: string[];
  /** The latest turn that it touched, and how many it touched. */
  turnId: string | null;
  turns: number;
  openedAt: number;
  closedAt: number | null;
}
