import type { DashboardBuilder } from '@grafana/grafana-foundation-sdk/dashboard';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';
import { newDashboard, upStat, type Panels } from './dashboard.js';
import { counts, lines, stat, table } from './panels.js';
import { BAR, count, occurred, ofTurnwatch, orZero, selected, TARGETS } from './queries.js';

function peak(metric: Metric): string {
  return `max_over_time(${selected(metric)}[${BAR}])`;
}

function status(): Panels {
  const shouldBeZero = (title: string, metric: Metric): Panels[number] =>
    stat({
      title,
      description: metric.help,
      queries: { [title]: orZero(`sum(${selected(metric)})`) },
      width: 3,
      steps: [[1, 'orange']],
    });
  return [
    upStat(3),
    stat({
      title: 'Last poll',
      description: 'The longest time since an instance polled its journals, the age of the scrape included.',
      queries: { age: `max(time() - ${selected(METRICS.lastPoll)})` },
      width: 3,
      unit: 's',
      steps: [[90, 'red']],
    }).noValue('Unknown'),
    shouldBeZero('Unreadable folders', METRICS.unreadableRoots),
    shouldBeZero('Blind groups', METRICS.blind),
    shouldBeZero("Without Codex's log", METRICS.logMissing),
    shouldBeZero('Export backlog', METRICS.exportBacklog),
    shouldBeZero('Refused exports', METRICS.exportRefused),
    shouldBeZero('Notice backlog', METRICS.noticeBacklog),
    lines({
      title: 'Scrapes that succeeded',
      description: 'A dip is a restart or an outage. The journals are read afterwards, so no turn is lost.',
      queries: { '{{instance}}': ofTurnwatch(`avg_over_time(up{${TARGETS}}[${BAR}])`) },
      width: 6,
      unit: 'percentunit',
    }).max(1),
    table(
      {
        title: 'Why a group is blind',
        description: METRICS.blind.help,
        queries: { blind: `${selected(METRICS.blind)} > 0` },
        width: 6,
      },
      { group: 'Group', instance: 'Instance', reason: 'Reason' },
    ),
    table(
      {
        title: 'Instances',
        description: 'Each instance, and the silence that it counts as a stall. The rules should have the same.',
        queries: {
          instances: `${selected(METRICS.silentAfter)} * on (job, instance) group_left (version) ${selected(METRICS.buildInfo)}`,
        },
        width: 6,
        unit: 'suffix: s',
      },
      { instance: 'Instance', version: 'turnwatch', Value: 'Stall after' },
    ),
    table(
      {
        title: 'Codex versions',
        description: METRICS.codexInfo.help,
        queries: { versions: selected(METRICS.codexInfo) },
        width: 6,
      },
      { group: 'Group', instance: 'Instance', version: 'Codex' },
    ),
  ];
}

function reading(): Panels {
  return [
    counts({
      title: 'Facts read',
      description: `${METRICS.facts.help} None is normal while no turn runs.`,
      queries: { '{{instance}}': count(METRICS.facts, BAR, { by: 'instance' }) },
      width: 8,
    }),
    lines({
      title: 'Journals and folders',
      description: 'How many are watched, and how many wait to be read. A backlog should drain in seconds.',
      queries: { '{{instance}} watched': peak(METRICS.watched), '{{instance}} waiting': peak(METRICS.readBacklog) },
      width: 8,
    }),
    counts({
      title: 'Refusals',
      description: `${METRICS.refusals.help} The service's log names the folder.`,
      queries: { '{{reason}}': occurred(count(METRICS.refusals, BAR, { by: 'reason' }), 'reason') },
      width: 8,
    }),
  ];
}

function sending(): Panels {
  return [
    counts({
      title: 'Export',
      description: 'Turns that the trace backend acknowledged, requests that failed, and spans that it rejected.',
      queries: {
        turns: count(METRICS.exported, BAR),
        failures: count(METRICS.exportFailures, BAR),
        'rejected spans': count(METRICS.exportRejected, BAR),
      },
      width: 8,
      colors: { turns: 'green', failures: 'red' },
    }),
    counts({
      title: 'Notices',
      description: 'Built-in notices. A failed one is tried again, and a dropped one is not.',
      queries: {
        sent: count(METRICS.noticesSent, BAR),
        failed: count(METRICS.noticeFailures, BAR),
        dropped: count(METRICS.noticesDropped, BAR),
      },
      width: 8,
      colors: { sent: 'green', failed: 'orange', dropped: 'red' },
    }),
    lines({
      title: 'Waiting to be sent',
      description: 'Both queues are on disk, and survive a restart.',
      queries: {
        '{{instance}} turns': peak(METRICS.exportBacklog),
        '{{instance}} notices': `sum by (instance) (${peak(METRICS.noticeBacklog)})`,
      },
      width: 8,
    }),
  ];
}

function resources(): Panels {
  const resource = (title: string, description: string, unit: string, expr: string): Panels[number] =>
    lines({ title, description, unit, queries: { '{{instance}}': ofTurnwatch(expr) }, width: 6 });
  return [
    resource('CPU', 'Share of one core.', 'percentunit', `rate(${selected(METRICS.cpu)}[${BAR}])`),
    resource('Memory', METRICS.memory.help, 'bytes', selected(METRICS.memory)),
    resource('Store', `${METRICS.storeSize.help} --retention-days bounds it.`, 'bytes', selected(METRICS.storeSize)),
    resource('Uptime', 'Time since the process started.', 's', `(time() - ${selected(METRICS.startTime)})`),
  ];
}

export function healthDashboard(): DashboardBuilder {
  return newDashboard('turnwatch-health', 'turnwatch / Health', "turnwatch's own health.", {
    'Is turnwatch watching?': status(),
    'Reading journals': reading(),
    'Export and notices': sending(),
    Resources: resources(),
  });
}
