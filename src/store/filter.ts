import { OUTCOMES, WARNINGS } from '../core/turns/turn.js';
import { CAUSES } from '../journal/format.js';
import { parsePeriod } from '../typed-time/period.js';
import { BadValue } from '../user-error.js';
import { SORTS, type TurnFilter } from './query.js';

/** `failure` is any ending but `completed` or `interrupted`. */
export const OUTCOME_FILTERS = [...OUTCOMES, 'failure'] as const;
/** What has to lie between `since` and `until`: any moment of a turn, or its start. */
export const MATCHES = ['overlap', 'start'] as const;
export const DEFAULT_LIMIT = 50;
export const MAX_LIMIT = 1000;

export const FILTER_NAMES = [
  'id',
  'group',
  'outcome',
  'cause',
  'model',
  'version',
  'transport',
  'warning',
  'task',
  'since',
  'until',
  'zone',
  'match',
  'sort',
  'before',
  'limit',
] as const;
export type FilterName = (typeof FILTER_NAMES)[number];

/** A filter as it is typed: command-line options or a query string. */
export type TypedFilter = Partial<Record<FilterName, string>>;

export function isFilterName(name: string): name is FilterName {
  return (FILTER_NAMES as readonly string[]).includes(name);
}

export function oneOf<T extends string>(allowed: readonly T[]): (label: string, value: string) => T {
  return (label, value) => {
    const match = allowed.find((candidate) => candidate === value.toLowerCase().replace(/[ -]/g, '_'));
    if (!match) throw new BadValue(`${label} ${JSON.stringify(value)} is not one of ${allowed.join(', ')}`);
    return match;
  };
}

function limitFrom(label: string, value: string): number {
  const limit = /^\d+$/.test(value) ? Number(value) : 0;
  if (limit >= 1 && limit <= MAX_LIMIT) return limit;
  throw new BadValue(`${label} ${JSON.stringify(value)} is not a whole number from 1 to ${MAX_LIMIT}`);
}

/** An empty value is no filter. `prefix` goes before a field's name in errors: "--" on the command line. */
export async function parseFilter(typed: TypedFilter, now: number, prefix: string = ''): Promise<TurnFilter> {
  const text = (field: FilterName): string | undefined => typed[field]?.trim() || undefined;
  const read = <T>(field: FilterName, parse: (label: string, value: string) => T): T | undefined => {
    const value = text(field);
    return value === undefined ? undefined : parse(prefix + field, value);
  };
  return {
    id: text('id'),
    group: text('group'),
    outcome: read('outcome', oneOf(OUTCOME_FILTERS)),
    cause: read('cause', oneOf(CAUSES)),
    model: text('model'),
    version: text('version')?.replace(/^v(?=\d)/i, ''),
    transport: read('transport', oneOf(['websocket', 'http'])),
    warning: read('warning', oneOf(WARNINGS)),
    task: text('task'),
    ...(await parsePeriod(typed, now, prefix)),
    startedWithin: read('match', oneOf(MATCHES)) === 'start',
    sort: read('sort', oneOf(SORTS)),
    before: text('before'),
    limit: read('limit', limitFrom) ?? DEFAULT_LIMIT,
  };
}
