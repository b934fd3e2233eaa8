import { stringify } from 'yaml';
import type { Refusal } from '../../ingest/refusals.js';
import { METRICS } from '../metrics/catalogue.js';
import { stepWhileSilent } from '../../core/explain/diagnosis.js';
import { CAUSE_WORDS } from '../../core/explain/wording.js';
import { ALERTS, PROMETHEUS_ALERTS, type AlertDefinition } from '../../core/incidents/alerts.js';
import { Conditions } from './conditions.js';
import { INSTANCE_PLACEHOLDER, type RuleSettings } from './settings.js';

const POLL_OVERDUE_SECONDS = 60;
/** The refusals that leave whole journals unread. */
const BLINDING_REFUSALS: Refusal[] = ['unreadable', 'newer_format', 'too_large', 'too_many_files'];

interface Rule {
  alert: AlertDefinition<RuleSettings>;
  expr: string;
  for?: string;
  /** The label that the summary starts with, if not the group. */
  subject?: 'instance' | 'job';
  /** What to do. It has to stand alone, for whoever cannot open the runbook. */
  next: string;
}

export interface AlertingRule {
  alert: string;
  expr: string;
  for?: string;
  labels: { severity: string };
  annotations: { summary: string; description: string; runbook_url: string; turns_url?: string };
}

export interface RuleGroup {
  name: string;
  interval: string;
  rules: AlertingRule[];
}

/** None of these has a `for`: the threshold is the wait. */
function turnRules(settings: RuleSettings, when: Conditions): Rule[] {
  const explain = 'Run "turnwatch show" for the cause. The next message resumes the thread.';
  return [
    { alert: ALERTS.turnSilent, expr: when.stalled('phase!="tool"', 'stall'), next: stepWhileSilent('model') },
    { alert: ALERTS.toolSilent, expr: when.stalled('phase="tool"', 'tool_stall'), next: stepWhileSilent('tool') },
    {
      alert: ALERTS.followUpWaiting,
      expr: `${when.latest(METRICS.pendingSteerSilence)} > ${settings.followUpAfterSeconds}`,
      next: 'Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost.',
    },
    {
      alert: ALERTS.steersLost,
      expr: when.happened(['lost_steer', 'unanswered_steer']),
      next: 'NanoClaw will not deliver them again. Run "turnwatch show --messages" to see which, and send them again.',
    },
    { alert: ALERTS.turnTimedOut, expr: when.happened(['timeout']), next: explain },
    { alert: ALERTS.turnFailed, expr: when.happened(['other_failure']), next: explain },
    { alert: ALERTS.authFailing, expr: when.unmended('auth'), next: CAUSE_WORDS.auth.next },
    { alert: ALERTS.usageLimitReached, expr: when.unmended('usage_limit'), next: CAUSE_WORDS.usage_limit.next },
    {
      alert: PROMETHEUS_ALERTS.failingInARow,
      expr: [
        `${when.latest(METRICS.consecutiveFailures)} >= ${settings.failuresInARow}`,
        when.withinADay('timeout', 'auth', 'usage_limit', 'other_failure'),
      ].join('\nand\n'),
      next: 'The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.',
    },
  ];
}

function trendRules(settings: RuleSettings, when: Conditions): Rule[] {
  return [
    {
      alert: PROMETHEUS_ALERTS.hiddenRetries,
      expr: `${when.timesInADay('hidden_retry')} >= ${settings.hiddenRetriesPerDay}`,
      next: "Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.",
    },
    {
      alert: PROMETHEUS_ALERTS.headroomLow,
      expr: `max without (window) (${when.latest(METRICS.rateLimitUsed)}) >= ${(100 - settings.headroomPercent) / 100}`,
      next: 'Put off scheduled work until the window resets, or raise the limit.',
    },
  ];
}

function serviceRules({ job }: RuleSettings, when: Conditions): Rule[] {
  const up = `up{job=${JSON.stringify(job)}}`;
  const doctor = 'Run "turnwatch doctor" on that host.';
  return [
    {
      alert: PROMETHEUS_ALERTS.down,
      subject: 'instance',
      expr: `${up} == 0`,
      for: '2m',
      next: "Start the service. If it runs, Prometheus's Targets page has the error: 401 is the password, and 403 is --allowed-host.",
    },
    {
      alert: PROMETHEUS_ALERTS.absent,
      subject: 'job',
      expr: `absent(${up})`,
      for: '5m',
      next: 'Add the scrape job, or print the rules for the name that it has with "turnwatch rules --job".',
    },
    {
      alert: PROMETHEUS_ALERTS.notReading,
      subject: 'instance',
      expr: `time() - ${METRICS.lastPoll.name} > ${POLL_OVERDUE_SECONDS}\nor\n${when.latest(METRICS.unreadableRoots)} > 0`,
      for: '2m',
      next: `A watched folder is gone or unreadable, or the store cannot be written. ${doctor}`,
    },
    {
      alert: PROMETHEUS_ALERTS.journalsRefused,
      subject: 'instance',
      expr: when.rose(`${METRICS.refusals.name}{reason=~"${BLINDING_REFUSALS.join('|')}"}`, 'reason'),
      next: "Their turns are not watched. The service's log names the folder and the reason.",
    },
    { alert: PROMETHEUS_ALERTS.groupUnwatched, expr: `${when.latest(METRICS.unwatched)} > 0`, for: '5m', next: doctor },
    { alert: PROMETHEUS_ALERTS.logMissing, expr: `${when.latest(METRICS.logMissing)} > 0`, for: '5m', next: doctor },
    {
      alert: PROMETHEUS_ALERTS.exportBacklog,
      subject: 'instance',
      expr: `${when.latest(METRICS.exportBacklog)} > 0`,
      for: '15m',
      next: `They are kept and sent again. ${doctor}`,
    },
    {
      alert: PROMETHEUS_ALERTS.noticeBacklog,
      subject: 'instance',
      expr: `sum without (receiver) (${when.latest(METRICS.noticeBacklog)}) > 0`,
      for: '10m',
      next: 'They are kept and sent again. Run "turnwatch doctor --notify" on that host.',
    },
  ];
}

function alertingRule({ alert, expr, for: pending, subject, next }: Rule, settings: RuleSettings): AlertingRule {
  const service = settings.publicUrl.replaceAll(INSTANCE_PLACEHOLDER, '{{ $labels.instance }}');
  return {
    alert: alert.name,
    expr,
    for: pending,
    labels: { severity: alert.severity },
    annotations: {
      summary: alert.summary(`{{ $labels.${subject ?? 'group'} }}`, settings),
      description: next,
      runbook_url: `${settings.runbookUrl ?? `${service}/runbooks`}#${alert.name.toLowerCase()}`,
      turns_url: subject ? undefined : `${service}/?group={{ $labels.group | urlquery }}`,
    },
  };
}

export function ruleGroups(settings: RuleSettings): RuleGroup[] {
  const when = new Conditions(settings);
  const group = (name: string, interval: string, rules: Rule[]): RuleGroup => ({
    name,
    interval,
    rules: rules.map((rule) => alertingRule(rule, settings)),
  });
  return [
    // Its own interval, because Prometheus's default of a minute would be added to the time to a page.
    group('turnwatch-turns', '5s', turnRules(settings, when)),
    group('turnwatch-trends', '1m', trendRules(settings, when)),
    group('turnwatch-service', '30s', serviceRules(settings, when)),
  ];
}

export function rulesFile(settings: RuleSettings): string {
  const header = '# Printed by "turnwatch rules". For other thresholds or links, see "turnwatch rules --help".\n';
  return header + stringify({ groups: ruleGroups(settings) }, { lineWidth: 0 });
}
