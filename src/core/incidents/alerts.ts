import { DEFAULT_SILENT_AFTER_SECONDS } from '../turns/silence.js';
import { CAUSE_WORDS } from '../explain/wording.js';

// The built-in notices and the Prometheus rules both take their thresholds, severities and headlines from here.

export interface Thresholds {
  /** A silence this long is a stall. */
  silentAfterSeconds: number;
  /** A silence this long is worth a warning if a follow-up is waiting on it. A message may be queued this long. */
  followUpAfterSeconds: number;
  /** A request that the upstream has not acknowledged for this long is probably dead. */
  ackTimeoutSeconds: number;
}

/** Unless they are set themselves, the early thresholds keep their share of the first: 120 s and 60 s of 300 s. */
export function thresholdsFor(
  silentAfterSeconds: number = DEFAULT_SILENT_AFTER_SECONDS,
  followUpAfterSeconds?: number,
  ackTimeoutSeconds?: number,
): Thresholds {
  return {
    silentAfterSeconds,
    followUpAfterSeconds: followUpAfterSeconds ?? Math.round(silentAfterSeconds * 400) / 1000,
    ackTimeoutSeconds: ackTimeoutSeconds ?? Math.round(silentAfterSeconds * 200) / 1000,
  };
}

export interface AlertDefinition<Settings = Thresholds> {
  name: string;
  severity: 'critical' | 'warning';
  /** One line that names the group. */
  summary(group: string, thresholds: Settings): string;
}

const TURN_ALERTS = {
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
  unacknowledged: {
    name: 'CodexRequestUnacknowledged',
    severity: 'warning',
    summary: (group, { ackTimeoutSeconds }) =>
      `${group}: OpenAI has not acknowledged a request for over ${ackTimeoutSeconds} s`,
  },
  turnHeld: {
    name: 'CodexTurnHeld',
    severity: 'warning',
    summary: (group, { silentAfterSeconds }) =>
      `${group}: a review or safety check has held a turn for over ${silentAfterSeconds} s`,
  },
  turnWarning: {
    name: 'CodexTurnWarning',
    severity: 'warning',
    summary: (group) => `${group}: a turn ended, but not as it should`,
  },
  notPickedUp: {
    name: 'NanoClawMessagesWaiting',
    severity: 'critical',
    summary: (group, { followUpAfterSeconds }) =>
      `${group}: a message has not been picked up for over ${followUpAfterSeconds} s`,
  },
  undelivered: {
    name: 'NanoClawRepliesUndelivered',
    severity: 'warning',
    summary: (group) => `${group}: NanoClaw could not deliver a reply`,
  },
  taskFailing: {
    name: 'NanoClawTaskFailing',
    severity: 'warning',
    summary: (group) => `${group}: a scheduled task is failing`,
  },
  groupBlind: {
    name: 'TurnwatchGroupBlind',
    severity: 'warning',
    summary: (group) => `${group}: turnwatch cannot see this group`,
  },
} satisfies Record<string, AlertDefinition>;

/** The warnings on a turn that someone has to act on. The others are only shown. */
export const TOLD_WARNINGS = [
  'answer_dropped',
  'hook_blocked',
  'review_denied',
  'no_reply',
  'history_lost',
  'tools_missing',
] as const;

/** The limits for what takes more than one turn to see. */
export interface Limits {
  failuresInARow: number;
  hiddenRetriesPerDay: number;
  headroomPercent: number;
}

export const DEFAULT_LIMITS: Limits = { failuresInARow: 3, hiddenRetriesPerDay: 3, headroomPercent: 10 };

/** The alerts about several turns, or about turnwatch itself. `subject` is the group, or the instance or job where no group applies. */
const WIDER_ALERTS = {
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

export const ALERTS = { ...TURN_ALERTS, ...WIDER_ALERTS };

export type AlertSettings = Thresholds & Limits;
export type AnyAlert = AlertDefinition<AlertSettings>;

/** The more pressing, the lower. */
export const RANK = { critical: 0, warning: 1, info: 2 };

export function alertNamed(name: string): AnyAlert {
  return Object.values(ALERTS).find((alert) => alert.name === name)!;
}
