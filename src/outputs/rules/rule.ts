import type { AlertDefinition } from '../../core/incidents/alerts.js';
import type { RuleSettings } from './settings.js';

export interface Rule {
  alert: AlertDefinition<RuleSettings>;
  expr: string;
  for?: string;
  /** The label that the summary starts with, if not the group. */
  subject?: 'instance' | 'job';
  /** What to do. It has to stand alone, for whoever cannot open the runbook. */
  next: string;
}
