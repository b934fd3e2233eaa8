import { CAUSE_WORDS } from '../../core/explain/wording.js';
import { ALERTS, TOLD_WARNINGS } from '../../core/incidents/alerts.js';
import { HELD_WAITS } from '../../core/incidents/which-alert.js';
import { METRICS } from '../metrics/catalogue.js';
import { anyOf, type Conditions } from './conditions.js';
import type { Rule } from './rule.js';
import type { RuleSettings } from './settings.js';

// A rule knows nothing of the messages involved, so its advice never says to send one again: that may repeat work.
const WHO_WAITS = 'Send nothing again unless "turnwatch waiting" says so.';
const FIND_CAUSE = `Run "turnwatch show" for the cause. ${WHO_WAITS}`;

/** The label matcher for the silences that page. */
export const PAGING_PHASES = `phase!~"${['tool', ...HELD_WAITS].join('|')}"`;

/** Someone is waiting now. None of these has a `for`: the threshold is the wait. */
export function waitingRules(settings: RuleSettings, when: Conditions): Rule[] {
  return [
    {
      alert: ALERTS.notPickedUp,
      expr: `${when.latest(METRICS.oldestQueued)} > ${settings.followUpAfterSeconds}`,
      next: "Check that NanoClaw is running and that the group's container starts. The message is still in the queue, so do not repeat it.",
    },
    {
      alert: ALERTS.unacknowledged,
      expr: `${when.latest(METRICS.unacknowledged)} > ${settings.ackTimeoutSeconds}`,
      next: `The connection is probably dead. Restart the group, or wait for Codex to retry. ${WHO_WAITS}`,
    },
    {
      alert: ALERTS.turnSilent,
      expr: when.stalled(PAGING_PHASES, 'stall'),
      next: `Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. ${WHO_WAITS}`,
    },
    {
      alert: ALERTS.toolSilent,
      expr: when.stalled('phase="tool"', 'tool_stall'),
      next: 'The connection is not at fault. Wait if the tool is meant to take this long. A restart may run it again.',
    },
    {
      alert: ALERTS.turnHeld,
      expr: when.stalled(`phase=~"${HELD_WAITS.join('|')}"`, 'held'),
      next: 'The connection is not at fault, and a restart would only begin the wait again.',
    },
    {
      alert: ALERTS.followUpWaiting,
      expr: `${when.latest(METRICS.pendingSteerSilence)} > ${settings.followUpAfterSeconds}`,
      next: 'Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost.',
    },
  ];
}

/** A turn ended badly. */
export function endingRules(settings: RuleSettings, when: Conditions): Rule[] {
  return [
    {
      alert: ALERTS.steersLost,
      expr: when.happened(['lost_steer', 'unanswered_steer']),
      next: 'Run "turnwatch waiting" to see which, and what is safe to do about each.',
    },
    { alert: ALERTS.turnTimedOut, expr: when.happened(['timeout']), next: FIND_CAUSE },
    { alert: ALERTS.turnFailed, expr: when.happened(['other_failure']), next: FIND_CAUSE },
    {
      alert: ALERTS.turnWarning,
      // Missing tools mark every turn until they are mended, so that warning stays one alert.
      expr: anyOf(
        when.eachHappened(TOLD_WARNINGS.filter((kind) => kind !== 'tools_missing')),
        when.forADay('tools_missing'),
      ),
      next: `Run "turnwatch turns --warning {{ $labels.kind }}" to find the turn, and "turnwatch show" for what to do. ${WHO_WAITS}`,
    },
    { alert: ALERTS.authFailing, expr: when.unmended('auth'), next: CAUSE_WORDS.auth.next },
    { alert: ALERTS.usageLimitReached, expr: when.unmended('usage_limit'), next: CAUSE_WORDS.usage_limit.next },
    {
      alert: ALERTS.failingInARow,
      expr: [
        `${when.latest(METRICS.consecutiveFailures)} >= ${settings.failuresInARow}`,
        when.withinADay('timeout', 'auth', 'usage_limit', 'other_failure'),
      ].join('\nand\n'),
      next: 'The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.',
    },
  ];
}

/** Trouble that lasts, and can wait a minute to be told. */
export function trendRules(settings: RuleSettings, when: Conditions): Rule[] {
  return [
    {
      alert: ALERTS.undelivered,
      expr: `${when.latest(METRICS.undeliveredReplies)} > 0`,
      next: "The agent has done the work, so do not ask for it again. Check the channel's token and connection.",
    },
    {
      alert: ALERTS.taskFailing,
      expr: `${when.latest(METRICS.taskFailures)} > 0`,
      next: 'Run "turnwatch turns --task {{ $labels.task }}" and look for a cause that the runs share.',
    },
    {
      alert: ALERTS.hiddenRetries,
      // The second clause ends the alert under a group's old name, whose samples stay in the day's range.
      expr: `${when.timesInADay('hidden_retry')} >= ${settings.hiddenRetriesPerDay}\nand\n${when.withinADay('hidden_retry')}`,
      next: "Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.",
    },
    {
      alert: ALERTS.headroomLow,
      expr: `max without (window) (${when.latest(METRICS.rateLimitUsed)}) >= ${(100 - settings.headroomPercent) / 100}`,
      next: 'Put off scheduled work until the window resets, or raise the limit.',
    },
  ];
}
