import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import type { DashboardBuilder, Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { newDashboard, type Panels } from './dashboard.js';
import { acknowledgementsRow, warningsAndRescuesRow } from './early-signs.js';
import { DEADLINES, EXEMPLARS, LINES, PAST_BOTH_DEADLINES, turnsBy } from './marks.js';
import { waitingRow } from './now.js';
import { bars, counts, levels, lines } from './panels.js';
import { BAR, count, mean, occurred, quantile, RANGE, selected } from './queries.js';
import { stallsRow } from './stalls.js';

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
      steps: [[(100 - DEFAULT_RULE_SETTINGS.headroomPercent) / 100, 'orange']],
    }).max(1),
  ];
}

export function overviewDashboard(): DashboardBuilder {
  return newDashboard('turnwatch-overview', 'turnwatch / Turns', 'Who is waiting for the bot, and why.', {
    'Who is waiting, and what is wrong?': waitingRow(),
    'Does OpenAI acknowledge requests?': acknowledgementsRow(),
    'Warnings and rescues': warningsAndRescuesRow(),
    'Stalls and follow-ups': stallsRow(),
    'Outcomes and causes': outcomes(),
    'Errors, faults and retries': faults(),
    Latency: latency(),
    'Tools, tokens and rate limits': usage(),
  });
}
