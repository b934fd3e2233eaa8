import { foldCase } from './fold-case.js';
import { Groups } from './groups.js';
import type { TurnFilter } from './query.js';
import type { Reference } from './reference.js';
import type { Statements } from './schema/step.js';
import { HEAD_DIGITS, HEADS, type IdField } from './turn-index/block.js';
import type { Facets } from './turn-index/facets.js';
import type { IdMatch, Selection } from './turn-index/scan.js';

const beginsWith = (column: string): string => `${column} >= ?1 AND ${column} < ?1 || char(127)`;

const KEYS_BY = {
  turn: `SELECT json_group_array(key) AS keys FROM turns WHERE ${beginsWith('id')}`,
  alias: `SELECT json_group_array(turn) AS keys FROM turn_aliases WHERE ${beginsWith('id')}`,
  thread: `SELECT json_group_array(key) AS keys FROM turns WHERE ${beginsWith('thread_id')}`,
  trace: `SELECT json_group_array(key) AS keys FROM turns WHERE ${beginsWith('trace_id')}`,
};

/** The turns that have one of these kinds of id beginning with the reference. */
export function idMatch(database: Statements, { dashed, plain }: Reference, fields: IdField[]): IdMatch {
  const keysBy = (field: keyof typeof KEYS_BY): number[] =>
    JSON.parse(database.all<{ keys: string }>(KEYS_BY[field], field === 'trace' ? plain : dashed)[0]!.keys) as number[];
  if (!plain) return { keys: [] };
  const aliased = fields.includes('turn') ? keysBy('alias') : [];
  // Codex's ids begin with the time. A short prefix can match every turn, but one of eight digits only a minute's.
  if (plain.length > HEAD_DIGITS || !/^[0-9a-f]+$/.test(plain)) return { keys: aliased.concat(...fields.map(keysBy)) };
  const [low, high] = ['0', 'f'].map((digit) => parseInt(plain.padEnd(HEAD_DIGITS, digit), 16)) as [number, number];
  return { heads: { columns: fields.map((field) => HEADS[field]), low, high }, keys: aliased };
}

function nameTest(typed: string | undefined): (name: string | null) => boolean {
  if (!typed) return () => true;
  const wanted = foldCase(typed);
  // Thousands of kinds share a few names, and folding is slow.
  const verdicts = new Map<string | null, boolean>([[null, false]]);
  return (name) => {
    let verdict = verdicts.get(name);
    if (verdict === undefined) verdicts.set(name, (verdict = foldCase(name!) === wanted));
    return verdict;
  };
}

/** A filter, apart from its id, as the index takes it. */
export function selectionOf(database: Statements, filter: Partial<TurnFilter>, ids?: IdMatch): Selection {
  const { group, outcome, cause, topLevel, since, until, startedWithin } = filter;
  const groupIds = group ? new Set(new Groups(database).idsNamed(group)) : undefined;
  const [isModel, isVersion] = [nameTest(filter.model), nameTest(filter.version)];
  const [isTransport, isTask, isWarning] = [
    nameTest(filter.transport),
    nameTest(filter.task),
    nameTest(filter.warning),
  ];
  const accepts = (facets: Facets): boolean =>
    (!groupIds || groupIds.has(facets.groupId)) &&
    (!topLevel || facets.topLevel) &&
    (!outcome || (outcome === 'failure' ? facets.cause !== null : facets.outcome === outcome)) &&
    (!cause || facets.cause === cause) &&
    isModel(facets.model) &&
    isVersion(facets.version) &&
    isTransport(facets.transport) &&
    isTask(facets.task) &&
    (!filter.warning || facets.warnings.some(isWarning));
  return { accepts, since, until, startedWithin, ids };
}
