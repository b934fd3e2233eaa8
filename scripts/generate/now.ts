import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { page, upStat, type Panels } from './dashboard.js';
import { ALL_TURNS } from './marks.js';
import { link, stat, table, type PanelSpec } from './panels.js';
import { FIRING, orZero, selected } from './queries.js';

const GROUP_TURNS = page('Open the turns of this group', '/?group=${__data.fields.Group:percentencode}');

function figure(title: string, description: string, expr: string, rest: Partial<PanelSpec>): Builder<Panel> {
  return stat({
    title,
    description,
    queries: { [title]: orZero(expr) },
    width: 3,
    links: [ALL_TURNS],
    ...rest,
  }).decimals(0);
}

function total(metric: Metric, matcher?: string): string {
  return `sum(${selected(metric, matcher)})`;
}

function figures(): Panels {
  const red: Partial<PanelSpec> = { steps: [[1, 'red']] };
  const blindSpots = [METRICS.unreadableRoots, METRICS.blind, METRICS.logMissing];
  return [
    upStat(3),
    figure(
      'Waiting',
      'Messages that are queued or in a running turn. Nobody need send them again.',
      total(METRICS.waitingMessages, 'state=~"queued|in_turn"'),
      {},
    ),
    figure(
      'Lost or unanswered',
      'Messages that will get no answer unless someone acts. "turnwatch waiting" says what is safe to do.',
      total(METRICS.waitingMessages, 'state=~"lost|unanswered"'),
      red,
    ),
    figure('Longest wait', METRICS.oldestWaiting.help, `max(${selected(METRICS.oldestWaiting)})`, {
      unit: 's',
      steps: [[DEFAULT_RULE_SETTINGS.silentAfterSeconds, 'orange']],
    }),
    figure('Longest in the queue', METRICS.oldestQueued.help, `max(${selected(METRICS.oldestQueued)})`, {
      unit: 's',
      steps: [[DEFAULT_RULE_SETTINGS.followUpAfterSeconds, 'red']],
    }),
    figure('Undelivered replies', METRICS.undeliveredReplies.help, total(METRICS.undeliveredReplies), red),
    figure(
      'Groups with an incident',
      'Groups that an open incident touches.',
      `count(sum by (instance, group) (${selected(METRICS.openIncidents)}) > 0)`,
      red,
    ),
    figure(
      'Blind spots',
      "Unreadable folders, groups that cannot be seen, and groups without Codex's log. See the health dashboard.",
      blindSpots.map((metric) => `(${orZero(total(metric))})`).join(' + '),
      { steps: [[1, 'orange']] },
    ),
  ];
}

function tables(): Panels {
  const above0 = (title: string, metric: Metric, label: string, heading: string, value?: string): Builder<Panel> =>
    table(
      {
        title,
        description: metric.help,
        queries: { [title]: `sum by (group, ${label}) (${selected(metric)}) > 0` },
        width: 6,
        unit: 'short',
        links: [GROUP_TURNS],
      },
      { group: 'Group', [label]: heading, ...(value && { Value: value }) },
    );
  const runbook = page('Open the runbook', '/runbooks#${__value.raw}');
  return [
    above0('Who is waiting', METRICS.waitingMessages, 'state', 'State', 'Messages'),
    above0('Open incidents', METRICS.openIncidents, 'kind', 'Incident'),
    table(
      {
        title: 'Alerts',
        description:
          'What Prometheus has firing now, inhibited and silenced alerts included. A name links to its runbook.',
        queries: { alerts: FIRING },
        width: 6,
      },
      { alertname: 'Alert', severity: 'Severity', group: 'Group', instance: 'Instance' },
    ).overrideByName('Alert', [{ id: 'links', value: [link(runbook).build()] }]),
    above0('Failing tasks', METRICS.taskFailures, 'task', 'Task', 'Failures in a row'),
  ];
}

/** The first screen: who is waiting, and what is wrong now. */
export function waitingRow(): Panels {
  return [...figures(), ...tables()];
}
