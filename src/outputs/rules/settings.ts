import { DEFAULT_LIMITS, thresholdsFor, type Limits, type Thresholds } from '../../core/incidents/alerts.js';

/** Stands for the scraped host and port in `publicUrl`, so that each alert of a fleet links to its own host. */
export const INSTANCE_PLACEHOLDER = '{instance}';

export interface RuleSettings extends Thresholds, Limits {
  /** How long an alert about a single event fires, and how long a gap in the scrapes is bridged. */
  holdSeconds: number;
  job: string;
  publicUrl: string;
  /** By default, the copy that the service serves. */
  runbookUrl?: string;
}

export const DEFAULT_RULE_SETTINGS: RuleSettings = {
  ...thresholdsFor(),
  ...DEFAULT_LIMITS,
  holdSeconds: 180,
  job: 'turnwatch',
  publicUrl: 'http://127.0.0.1:13338',
};
