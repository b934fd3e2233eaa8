import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import type { DashboardBuilder, Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';
import { DEFAULT_TURN_TIMEOUT_SECONDS } from '../../src/shim/observer.js';
import { newDashboard, page, upStat, type Panels } from './dashboard.js';
import { bars, counts, levels, lines, link, stat, table, type Link, type PanelSpec } from './panels.js';
import { BAR, count, FIRING, mean, occurred, orZero, quantile, RANGE, selected } from './queries.js';

const { silentAfterSeconds, headroomPercent } = DEFAULT_RULE_SETTINGS;
const DEADLINES: PanelSpec['steps'] = [
  [silentAfterSeconds, 'orange'],
  [DEFAULT_TURN_TIMEOUT_SECONDS, 'red'],
];
const PAST_BOTH_DEADLINES = DEFAULT_TURN_TIMEOUT_SECONDS * 1.1;
const LINES = `The lines are the stall threshold (${silentAfterSeconds} s) and NanoClaw's timer (${DEFAULT_TURN_TIMEOUT_SECONDS} s).`;
const EXEMPLARS = 'Each dot is a turn, and links to its trace.';
const ALL_TURNS = page('Open the turns', '/');

function turnsBy(label: 'group' | 'outcome' | 'cause'): Link {
  return page(`Open the turns of this ${label}`, `/?${label}=\${__field.labels.${label}:percentencode}`);
}

function figuresNow(): Panels {
  const missing = (title: string, description: string, metric: Metric): Builder<Panel> =>
    stat({
      title,
      description: `${description} "turnwatch show --messages" prints them.`,
      queries: { [title]: orZero(count(metric, RANGE)) },
      width: 3,
      steps: [[1, 'red']],
      links: [ALL_TURNS],
    });
  return [
    upStat(3),
    stat({
      title: 'Silence now',
      description: 'The longest silence of any open turn that is not waiting for a tool.',
      queries: { silence: orZero(`max(${selected(METRICS.silence, 'phase!="tool"')})`) },
      width: 3,
      unit: 'suffix: s',
      steps: DEADLINES,
      links: [page('Open the running turns', '/?outcome=open')],
    }).decimals(0),
    stat({
      title: 'Open turns',
      description: METRICS.openTurns.help,
      queries: { open: orZero(`sum(${selected(METRICS.openTurns)})`) },
      width: 3,
    }),
    stat({
      title: 'Pending steers',
      description: `${METRICS.pendingSteers.help} They go unanswered if their turn fails.`,
      queries: { pending: orZero(`sum(${selected(METRICS.pendingSteers)})`) },
      width: 3,
      steps: [[1, 'yellow']],
    }),
    missing('Lost steers', 'Follow-ups in the time range that never reached the thread.', METRICS.lostSteers),
    missing('Unanswered steers', 'Follow-ups in the time range that got no answer.', METRICS.unansweredSteers),
    stat({
      title: 'Firing alerts',
      description: 'Alerts that Prometheus has firing, inhibited and silenced ones included.',
      queries: { firing: orZero(`count(${FIRING})`) },
      width: 3,
      steps: [[1, 'red']],
    }),
    stat({
      title: 'Blind spots',
      description:
        "Unreadable folders, groups with no journal and groups without Codex's log. See the health dashboard.",
      queries: {
        blind: [METRICS.unreadableRoots, METRICS.unwatched, METRICS.logMissing]
          .map((metric) => `(${orZero(`sum(${selected(metric)})`)})`)
          .join(' + '),
      },
      width: 3,
      steps: [[1, 'orange']],
    }),
  ];
}

function detailsNow(): Panels {
  const peak = (phases: string): string =>
    `max by (group) (max_over_time(${selected(METRICS.silence, phases)}[${BAR}]))`;
  const runbook = page('Open the runbook', '/runbooks#${__value.raw}');
  return [
    lines({
      title: 'Silence of open turns',
      description: `Time since a turn last made progress. A stall is a ramp. ${LINES}`,
      queries: {
        '{{group}}': occurred(peak('phase!="tool"'), 'group'),
        '{{group}}, in a tool': `${peak('phase="tool"')} > 0`,
      },
      width: 14,
      unit: 'suffix: s',
      steps: DEADLINES,
      links: [turnsBy('group')],
    }).axisSoftMax(PAST_BOTH_DEADLINES),
    table(
      {
        title: 'Alerts',
        description: 'What is firing now. A name links to its runbook.',
        queries: { alerts: FIRING },
        width: 10,
      },
      { alertname: 'Alert', severity: 'Severity', group: 'Group', instance: 'Instance' },
    ).overrideByName('Alert', [{ id: 'links', value: [link(runbook).build()] }]),
    counts({
      title: 'Follow-ups that got no answer',
      description: 'The same stall leaves a follow-up lost on one Codex version and unanswered on another.',
      queries: {
        '{{group}}: lost': occurred(count(METRICS.lostSteers, BAR, { by: 'group' }), 'group'),
        '{{group}}: unanswered': occurred(count(METRICS.unansweredSteers, BAR, { by: 'group' }), 'group'),
      },
      width: 14,
      links: [turnsBy('group')],
    }),
    table(
      {
        title: 'Latest incidents',
        description:
          'When each kind of incident last happened. Unlike the counts, it includes those before the first scrape.',
        queries: { incidents: `max by (group, kind) (${selected(METRICS.lastIncident)} > 0) * 1000` },
        width: 10,
        unit: 'dateTimeFromNow',
        links: [page('Open the turns of this group', '/?group=${__data.fields.Group:percentencode}')],
      },
      { group: 'Group', kind: 'Incident', Value: 'When' },
    ).withTransformation({ id: 'sortBy', options: { sort: [{ field: 'When', desc: true }] } }),
  ];
}

function outcomes(): Panels {
  return [
    counts({
      title: 'Turns by outcome',
      description: 'Every outcome but completed and interrupted is a failure. NanoClaw leaves most failures abandoned.',
      queries: { '{{outcome}}': occurred(count(METRICS.turns, BAR, { by: 'outcome' }), 'outcome') },
      width: 10,
      colors: { completed: 'green', interrupted: 'blue', timeout: 'red', abandoned: 'orange', failed: 'dark-red' },
      links: [turnsBy('outcome')],
    }),
    levels({
      title: 'Failures by cause',
      description: 'Failures in the time range, whatever their outcome.',
      queries: { '{{cause}}': occurred(count(METRICS.failures, RANGE, { by: 'cause' }), 'cause') },
      width: 7,
      steps: [[1, 'red']],
      links: [turnsBy('cause')],
    }),
    levels({
      title: 'Stalls by phase',
      description: 'Silences in the time range that passed the threshold, by what the turn was waiting for.',
      queries: { '{{phase}}': occurred(count(METRICS.stalls, RANGE, { by: 'phase' }), 'phase') },
      width: 7,
      steps: [[1, 'orange']],
    }),
  ];
}

function faults(): Panels {
  const timeTo = (title: string, metric: Metric): Builder<Panel> =>
    bars({
      title,
      description: `${metric.help} The client is blind from the first fault to the first error. ${LINES} ${EXEMPLARS}`,
      queries: { mean: mean(metric, BAR) },
      width: 12,
      unit: 'suffix: s',
      steps: DEADLINES,
      exemplars: true,
    }).axisSoftMax(PAST_BOTH_DEADLINES);
  const retries = (title: string, description: string, hidden: boolean): Builder<Panel> =>
    counts({
      title,
      description,
      queries: {
        '{{cause}}': occurred(count(METRICS.retries, BAR, { by: 'cause', where: `hidden="${hidden}"` }), 'cause'),
      },
      width: 12,
    });
  return [
    timeTo('Time to first error', METRICS.timeToFirstError),
    timeTo('Time to first fault', METRICS.timeToFirstFault),
    retries('Reported retries', 'Retries that the client was told of. NanoClaw ends the turn at the first.', false),
    retries(
      'Hidden retries',
      "Retries that only Codex's log shows. Zero means nothing where that log is missing.",
      true,
    ),
  ];
}

function latency(): Panels {
  const time = (title: string, metric: Metric): Builder<Panel> =>
    bars({
      title,
      description: `${metric.help} The percentile is an estimate from buckets. ${EXEMPLARS}`,
      queries: { mean: mean(metric, BAR), '95th percentile': quantile(0.95, metric, BAR) },
      width: 12,
      unit: 's',
      exemplars: true,
    }).overrideByName('95th percentile', [{ id: 'custom.fillOpacity', value: 20 }]);
  return [time('Time to first output', METRICS.timeToFirstOutput), time('Turn duration', METRICS.turnDuration)];
}

function usage(): Panels {
  return [
    counts({
      title: 'Tool calls',
      description: METRICS.toolCalls.help,
      queries: { '{{kind}} {{result}}': occurred(count(METRICS.toolCalls, BAR, { by: 'kind, result' }), 'kind') },
      width: 8,
    }),
    levels({
      title: 'Tokens',
      description: `${METRICS.tokens.help} A group's first turn on each model is not counted.`,
      queries: { '{{model}} {{type}}': occurred(count(METRICS.tokens, RANGE, { by: 'model, type' }), 'model') },
      width: 8,
    }),
    lines({
      title: 'Rate limit used',
      description: 'As Codex last reported it. It reports only during a turn, and 0 also stands for no report.',
      queries: { '{{window}}': occurred(`max by (window) (${selected(METRICS.rateLimitUsed)})`, 'window') },
      width: 8,
      unit: 'percentunit',
      steps: [[(100 - headroomPercent) / 100, 'orange']],
    }).max(1),
  ];
}

export function overviewDashboard(): DashboardBuilder {
  return newDashboard('turnwatch-overview', 'turnwatch / Turns', 'Stalls, lost messages and failures of Codex turns.', {
    'Is anything stuck now, and did anyone lose a message?': [...figuresNow(), ...detailsNow()],
    'Outcomes and causes': outcomes(),
    'Errors, faults and retries': faults(),
    Latency: latency(),
    'Tools, tokens and rate limits': usage(),
  });
}
