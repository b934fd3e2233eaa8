import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { ruleGroups } from '../../src/outputs/rules/rules.js';
import { MAX_GROUPS, MAX_MODELS_PER_GROUP, METRICS, OVERFLOW } from '../../src/outputs/metrics/catalogue.js';
import type { Metric } from '../../src/outputs/metrics/metric.js';

function code(values: readonly (string | number)[]): string {
  return values.map((value) => `\`${value}\``).join(', ');
}

function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function metricRows(metrics: Metric[]): string[][] {
  return metrics.map(({ name, type, labels, help }) => [code([name]), type, code(Object.keys(labels)), help]);
}

function labelRows(metrics: Metric[]): string[][] {
  const users = new Map<string, { label: string; values: readonly string[]; names: string[] }>();
  for (const { name, labels } of metrics) {
    for (const [label, values] of Object.entries(labels)) {
      if (typeof values === 'string') continue;
      const key = [label, ...values].join();
      users.set(key, { label, values, names: [...(users.get(key)?.names ?? []), name] });
    }
  }
  return [...users.values()].map(({ label, values, names }) => [code([label]), code(values), code(names)]);
}

function alertRows(): string[][] {
  return ruleGroups(DEFAULT_RULE_SETTINGS)
    .flatMap(({ rules }) => rules)
    .map(({ alert, labels, annotations, for: pending }) => [
      `[${alert}](runbooks.md#${alert.toLowerCase()})`,
      labels.severity,
      annotations.summary.replace(/\{\{ \$labels\.(\w+) \}\}/, '_$1_'),
      pending ?? '',
    ]);
}

export function metricReference(): string {
  const metrics = Object.values<Metric>(METRICS);
  const header = ['Name', 'Type', 'Labels', 'Meaning'];
  return `<!-- Written by "npm run generate" from src/outputs/metrics/catalogue.ts and src/outputs/rules/. -->

# Metrics

\`GET /metrics\` answers in OpenMetrics, with exemplars, to a scraper that asks for it, and otherwise in the classic
text format. Counters and histograms survive a restart. [Prometheus and Grafana](prometheus.md) has the setup.

Whatever is called "last" goes by when it happened, not by when it was read. If a turn seemed to have vanished and then
ended, the gauges take its real ending. A counter cannot go down, so it stays counted as \`vanished\`.

## Messages and turns

${table(header, metricRows(metrics.filter(({ labels }) => 'group' in labels)))}

## The service

${table(header, metricRows(metrics.filter(({ labels }) => !('group' in labels))))}

## Labels

A series exists at zero as soon as its group is known, unless one of its labels has no fixed values. A new group's counters,
histograms and gauges about past turns appear once its journals have been read. No turn or thread id is a label.

\`group\` is the group's current name, and its history follows a rename. If two groups share a name, one goes by its id. A
group leaves the page when its folder goes. Past ${MAX_GROUPS} groups, or ${MAX_MODELS_PER_GROUP} models in a group, the rest
share the value ${code([OVERFLOW])}.

${table(['Label', 'Values', 'On'], labelRows(metrics))}

## Histograms

The bucket edges, in seconds, are ${code(METRICS.turnDuration.buckets!)}.
Those of ${code([METRICS.timeToAck.name])} are ${code(METRICS.timeToAck.buckets!)}.
Each bucket's exemplar has the \`trace_id\` of its latest turn, which \`turnwatch show\` and \`/turns/:id\` accept.

## Alerts

${table(['Alert', 'Severity', 'Summary', 'After'], alertRows())}
`;
}
