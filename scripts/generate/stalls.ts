import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';
import { PAGING_PHASES } from '../../src/outputs/rules/bot-rules.js';
import { page, type Panels } from './dashboard.js';
import { ALL_TURNS, DEADLINES, LINES, PAST_BOTH_DEADLINES, turnsBy } from './marks.js';
import { counts, lines, stat, table } from './panels.js';
import { BAR, count, FIRING, occurred, orZero, RANGE, selected } from './queries.js';

function figures(): Panels {
  const missing = (title: string, description: string, metric: Metric): Builder<Panel> =>
    stat({
      title,
      description: `${description} "turnwatch waiting" says what to do about them.`,
      queries: { [title]: orZero(count(metric, RANGE)) },
      width: 4,
      steps: [[1, 'red']],
      links: [ALL_TURNS],
    });
  return [
    stat({
      title: 'Silence now',
      description: 'The longest silence of any open turn that is not waiting for a tool, a review or a safety check.',
      queries: { silence: orZero(`max(${selected(METRICS.silence, PAGING_PHASES)})`) },
      width: 4,
      unit: 'suffix: s',
      steps: DEADLINES,
      links: [page('Open the running turns', '/?outcome=open')],
    }).decimals(0),
    stat({
      title: 'Open turns',
      description: METRICS.openTurns.help,
      queries: { open: orZero(`sum(${selected(METRICS.openTurns)})`) },
      width: 4,
    }),
    stat({
      title: 'Pending steers',
      description: `${METRICS.pendingSteers.help} They go unanswered if their turn fails.`,
      queries: { pending: orZero(`sum(${selected(METRICS.pendingSteers)})`) },
      width: 4,
      steps: [[1, 'yellow']],
    }),
    missing('Lost steers', 'Follow-ups in the time range that never reached the thread.', METRICS.lostSteers),
    missing('Unanswered steers', 'Follow-ups in the time range that got no answer.', METRICS.unansweredSteers),
    stat({
      title: 'Firing alerts',
      description: 'Alerts that Prometheus has firing, inhibited and silenced ones included.',
      queries: { firing: orZero(`count(${FIRING})`) },
      width: 4,
      steps: [[1, 'red']],
    }),
  ];
}

function details(): Panels {
  const peak = (phases: string): string =>
    `max by (group) (max_over_time(${selected(METRICS.silence, phases)}[${BAR}]))`;
  return [
    lines({
      title: 'Silence of open turns',
      description: `Time since a turn last made progress. A stall is a ramp. ${LINES}`,
      queries: {
        '{{group}}': occurred(peak(PAGING_PHASES), 'group'),
        '{{group}}, in a tool or held': `${peak(PAGING_PHASES.replace('!~', '=~'))} > 0`,
      },
      width: 10,
      unit: 'suffix: s',
      steps: DEADLINES,
      links: [turnsBy('group')],
    }).axisSoftMax(PAST_BOTH_DEADLINES),
    counts({
      title: 'Follow-ups that got no answer',
      description: 'The same stall leaves a follow-up lost on one Codex version and unanswered on another.',
      queries: {
        '{{group}}: lost': occurred(count(METRICS.lostSteers, BAR, { by: 'group' }), 'group'),
        '{{group}}: unanswered': occurred(count(METRICS.unansweredSteers, BAR, { by: 'group' }), 'group'),
      },
      width: 7,
      links: [turnsBy('group')],
    }),
    table(
      {
        title: 'Latest incidents',
        description:
          'When each kind of incident last happened. Unlike the counts, it includes those before the first scrape.',
        queries: { incidents: `max by (group, kind) (${selected(METRICS.lastIncident)} > 0) * 1000` },
        width: 7,
        unit: 'dateTimeFromNow',
        links: [page('Open the turns of this group', '/?group=${__data.fields.Group:percentencode}')],
      },
      { group: 'Group', kind: 'Incident', Value: 'When' },
    ).withTransformation({ id: 'sortBy', options: { sort: [{ field: 'When', desc: true }] } }),
  ];
}

export function stallsRow(): Panels {
  return [...figures(), ...details()];
}
