import { METRICS } from '../../src/outputs/metrics/catalogue.js';
import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import type { Panels } from './dashboard.js';
import { EXEMPLARS, turnsBy } from './marks.js';
import { bars, counts, levels, lines } from './panels.js';
import { BAR, count, mean, occurred, orZero, quantile, RANGE, selected } from './queries.js';

const { ackTimeoutSeconds } = DEFAULT_RULE_SETTINGS;

/** The requests in the time range that were acknowledged, but only after this many seconds. */
function slowerThan(seconds: number): string {
  const within = (edge: string): string =>
    `sum(increase(${selected(METRICS.timeToAck, `le${edge}`, '_bucket')}[${RANGE}]))`;
  // Prometheus 3 stores the edge 60 as "60.0".
  return orZero(`round(${within('="+Inf"')} - ${within(`=~"${seconds}([.]0)?"`)})`);
}

export function acknowledgementsRow(): Panels {
  const longest = `max by (group) (max_over_time(${selected(METRICS.unacknowledged)}[${BAR}]))`;
  return [
    bars({
      title: 'Time to acknowledgement',
      description: `${METRICS.timeToAck.help} The percentile is an estimate from buckets. ${EXEMPLARS}`,
      queries: { mean: mean(METRICS.timeToAck, BAR), '95th percentile': quantile(0.95, METRICS.timeToAck, BAR) },
      width: 9,
      unit: 's',
      exemplars: true,
    }).overrideByName('95th percentile', [{ id: 'custom.fillOpacity', value: 20 }]),
    levels({
      title: 'Slow acknowledgements',
      description:
        'Requests in the time range that were acknowledged late. A timeout is safe on this host if none comes near it.',
      queries: Object.fromEntries([2, 10, 30, ackTimeoutSeconds].map((edge) => [`over ${edge} s`, slowerThan(edge)])),
      width: 6,
      steps: [[1, 'orange']],
    }),
    lines({
      title: 'Unacknowledged requests',
      description: `${METRICS.unacknowledged.help} The line is the timeout (${ackTimeoutSeconds} s).`,
      queries: { '{{group}}': occurred(longest, 'group') },
      width: 9,
      unit: 'suffix: s',
      steps: [[ackTimeoutSeconds, 'orange']],
      links: [turnsBy('group')],
    }).axisSoftMax(ackTimeoutSeconds * 1.1),
  ];
}

export function warningsAndRescuesRow(): Panels {
  return [
    counts({
      title: 'Warnings',
      description: `${METRICS.warnings.help} A turn can complete and still have one.`,
      queries: { '{{kind}}': occurred(count(METRICS.warnings, BAR, { by: 'kind' }), 'kind') },
      width: 8,
      links: [turnsBy('warning', 'kind')],
    }),
    counts({
      title: 'Rescues',
      description: 'Acts of rescue, by rule. There are none unless rescue is installed.',
      queries: { '{{kind}}': occurred(count(METRICS.rescues, BAR, { by: 'kind' }), 'kind') },
      width: 8,
    }),
    levels({
      title: 'What came of rescues',
      description: `${METRICS.rescuedTurns.help} A requeued follow-up becomes a turn of its own, and is left out.`,
      queries: { '{{kind}} {{result}}': occurred(count(METRICS.rescuedTurns, RANGE, { by: 'kind, result' }), 'kind') },
      width: 8,
    }),
  ];
}
