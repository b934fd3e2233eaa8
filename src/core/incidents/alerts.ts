import { DEFAULT_SILENT_AFTER_SECONDS } from '../turns/silence.js';
import { CAUSE_WORDS } from '../explain/wording.js';

// The built-in notices and the Prometheus rules both take their thresholds, severities and headlines from here.

export interface Thresholds {
  /** A silence this long is a stall. */
  silentAfterSeconds: number;
  /** A silence this long is worth a warning if a follow-up is waiting on it. */
  followUpAfterSeconds: number;
}

/** The follow-up threshold keeps its share of the other, 120 s to 300 s, unless it is set itself. */
export function thresholdsFor(
  silentAfterSeconds: number = DEFAULT_SILENT_AFTER_SECONDS,
  followUpAfterSeconds?: number,
): Thresholds {
  return {
    silentAfterSeconds,
    followUpAfterSeconds: followUpAfterSeconds ?? Math.round(silentAfterSeconds * 400) / 1000,
  };
}

export interface AlertDefinition<Settings = Thresholds> {
  name: string;
  severity: 'critical' | 'warning';
  /** One line that names the group. */
  summary(group: string, thresholds: Settings): string;
}

export const ALERTS = {
  turnSilent: {
    name: 'CodexTurnSilent',
    severity: 'critical',
    summary: (group, { silentAfterSeconds }) => `${group}: a turn has been silent for over ${silentAfterSeconds} s`,
  },
  toolSilent: {
    name: 'CodexToolSilent',
    severity: 'warning',
    summary: (group, { silentAfterSeconds }) =>
      `${group}: a tool has run for over ${silentAfterSeconds} s without output`,
  },
  followUpWaiting: {
    name: 'CodexFollowUpWaiting',
    severity: 'warning',
    summary: (group, { followUpAfterSeconds }) =>
      `${group}: a follow-up is waiting on a turn silent for over ${followUpAfterSeconds} s`,
  },
  steersLost: {
    name: 'CodexSteersLost',
    severity: 'warning',
    summary: (group) => `${group}: messages were lost or got no answer`,
  },
  turnTimedOut: {
    name: 'CodexTurnTimedOut',
    severity: 'warning',
    summary: (group) => `${group}: a turn timed out`,
  },
  turnFailed: {
    name: 'CodexTurnFailed',
    severity: 'warning',
    summary: (group) => `${group}: a turn failed`,
  },
  authFailing: {
    name: 'CodexAuthFailing',
    severity: 'critical',
    summary: (group) => `${group}: ${CAUSE_WORDS.auth.what}`,
  },
  usageLimitReached: {
    name: 'CodexUsageLimitReached',
    severity: 'critical',
    summary: (group) => `${group}: ${CAUSE_WORDS.usage_limit.what}`,
  },
} satisfies Record<string, AlertDefinition>;

/** What only Prometheus judges, because it takes more than one turn to see. */
export interface Limits {
  failuresInARow: number;
  hiddenRetriesPerDay: number;
  headroomPercent: number;
}

export const DEFAULT_LIMITS: Limits = { failuresInARow: 3, hiddenRetriesPerDay: 3, headroomPercent: 10 };

/** The alerts that have no built-in notice. `subject` is the group, or the instance or job where no group applies. */
export const PROMETHEUS_ALERTS = {
  failingInARow: {
    name: 'CodexTurnsFailing',
    severity: 'critical',
    summary: (subject, { failuresInARow }) => `${subject}: ${failuresInARow} or more turns in a row have failed`,
  },
  hiddenRetries: {
    name: 'CodexHiddenRetriesRecurring',
    severity: 'warning',
    summary: (subject, { hiddenRetriesPerDay }) =>
      `${subject}: Codex has retried without telling the client ${hiddenRetriesPerDay} or more times in a day`,
  },
  headroomLow: {
    name: 'CodexRateLimitHeadroomLow',
    severity: 'warning',
    summary: (subject, { headroomPercent }) => `${subject}: ${headroomPercent}% or less of a rate limit is left`,
  },
  down: {
    name: 'TurnwatchDown',
    severity: 'critical',
    summary: (subject) => `${subject}: turnwatch cannot be scraped, so no group there is watched`,
  },
  absent: {
    name: 'TurnwatchAbsent',
    severity: 'critical',
    summary: (subject) => `${subject}: Prometheus has no target in this job, so no group is watched`,
  },
  notReading: {
    name: 'TurnwatchNotReading',
    severity: 'critical',
    summary: (subject) => `${subject}: turnwatch is up but is not reading journals`,
  },
  journalsRefused: {
    name: 'TurnwatchJournalsRefused',
    severity: 'warning',
    summary: (subject) => `${subject}: turnwatch cannot read some journals`,
  },
  groupUnwatched: {
    name: 'TurnwatchGroupUnwatched',
    severity: 'warning',
    summary: (subject) => `${subject}: the group uses Codex but writes no journal`,
  },
  logMissing: {
    name: 'TurnwatchCodexLogMissing',
    severity: 'warning',
    summary: (subject) => `${subject}: Codex's log does not arrive, so hidden retries go uncounted`,
  },
  exportBacklog: {
    name: 'TurnwatchExportBacklog',
    severity: 'warning',
    summary: (subject) => `${subject}: traces are not reaching the backend`,
  },
  noticeBacklog: {
    name: 'TurnwatchNoticeBacklog',
    severity: 'warning',
    summary: (subject) => `${subject}: notices are not being delivered`,
  },
} satisfies Record<string, AlertDefinition<Limits>>;
