import { DEFAULT_SILENT_AFTER_SECONDS } from '../turns/silence.js';
import { CAUSE_WORDS } from '../turns/wording.js';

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

export interface AlertDefinition {
  name: string;
  severity: 'critical' | 'warning';
  /** One line that names the group. */
  summary(group: string, thresholds: Thresholds): string;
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
