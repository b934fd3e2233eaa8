import { MAX_FAILURES_IN_A_ROW, newStanding, Standings, type Standing } from '../standings.js';
import { KNOWN_GROUP, Totals, UNCLAIMED_GROUP } from '../totals.js';
import type { MigrationStep, Statements } from './step.js';

// Format 1 kept every metric in `totals`, under the group's name. Format 2 keeps the counters and histograms there
// under its id, and what the gauges need in `standings`.

const OVERFLOW = '(other)';
const FAILURE_KINDS = ['timeout', 'auth', 'usage_limit', 'other_failure'];

function isCountOfAGroup(name: string): boolean {
  return (
    /_total$|^turnwatch_(time_to|turn_duration)/.test(name) && !/^turnwatch_(facts|refusals|export|notice)/.test(name)
  );
}

/** Format 1 did not date its failures, limits or versions, so each takes the latest time that could be its own. */
function standingOf(old: Totals, group: string): Standing {
  const valuesOf = (name: string): [label: string, value: number][] =>
    old
      .labelsOf(`turnwatch_${name}`)
      .flatMap((labels) => (labels[0] === group ? [[labels[1]!, old.get(`turnwatch_${name}`, labels)!]] : []));
  const valueOf = (name: string, ...labels: string[]): number => old.get(`turnwatch_${name}`, [group, ...labels]) ?? 0;

  const incidents = Object.fromEntries(
    valuesOf('last_incident_timestamp_seconds').map(([kind, seconds]) => [kind, Math.round(seconds * 1000)]),
  );
  const lastCompleted = Math.round(valueOf('last_completed_timestamp_seconds') * 1000);
  const time = Math.max(lastCompleted, ...FAILURE_KINDS.map((kind) => incidents[kind] ?? 0));
  const failures = Math.min(MAX_FAILURES_IN_A_ROW, valueOf('consecutive_failures'));
  const limits = valuesOf('rate_limit_reset_timestamp_seconds').map(
    ([window, resetsAt]) =>
      [window, { time, value: { used: valueOf('rate_limit_used_ratio', window), resetsAt } }] as const,
  );
  const version = valuesOf('codex_info')[0]?.[0];
  return {
    ...newStanding(),
    incidents,
    lastCompleted,
    failures: Array.from({ length: failures }, () => time),
    rateLimits: Object.fromEntries(limits),
    version: version === undefined ? undefined : { time, value: version },
    logMissing: { time, value: valueOf('codex_log_missing') > 0 },
  };
}

/** A group that was renamed has totals under each of its names. They add up, and the latest standing is kept. */
function keepById(database: Statements): void {
  const old = new Totals(database);
  database.run('DELETE FROM totals');
  const [totals, standings] = [new Totals(database), new Standings(database)];
  const named = database.all<{ name: string; id: string }>(
    `SELECT body ->> '$.state.group' AS name, scope AS id FROM runs GROUP BY 1, 2 ORDER BY max(key)`,
  );
  const ids = new Map([...named.map(({ name, id }) => [name, id] as const), [OVERFLOW, OVERFLOW]]);
  const idOf = (name: string): string => ids.get(name) ?? name;

  for (const [name] of old.labelsOf(KNOWN_GROUP) as [string][]) {
    totals.set(ids.has(name) ? KNOWN_GROUP : UNCLAIMED_GROUP, [idOf(name)], 1);
    const [known, standing] = [standings.change(idOf(name)), standingOf(old, name)];
    if (standing.logMissing!.time >= (known.logMissing?.time ?? 0)) Object.assign(known, standing);
  }
  for (const name of old.names().filter((metric) => metric.endsWith('_total') || isCountOfAGroup(metric))) {
    for (const labels of old.labelsOf(name)) {
      const kept = isCountOfAGroup(name) ? labels.with(0, idOf(labels[0]!)) : labels;
      totals.add(name, kept, old.get(name, labels)!, old.exemplar(name, labels));
    }
  }
  totals.save();
  standings.save();
}

export const METRIC_TABLES: MigrationStep[] = [
  'CREATE TABLE standings (grp TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID',
  keepById,
];
