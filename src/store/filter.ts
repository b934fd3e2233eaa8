import { CAUSES, type Cause } from '../journal/format.js';
import { timeOfDay } from '../time-of-day.js';
import { OUTCOMES } from '../core/turns/turn.js';
import { BadValue } from '../user-error.js';

/** `failure` is any ending but `completed` or `interrupted`. */
export const OUTCOME_FILTERS = [...OUTCOMES, 'failure'] as const;
export const DEFAULT_LIMIT = 50;
export const MAX_LIMIT = 1000;

export interface TurnFilter {
  /** A turn, trace or thread id, or the beginning of one. */
  id?: string;
  group?: string;
  outcome?: (typeof OUTCOME_FILTERS)[number];
  cause?: Cause;
  since?: number;
  until?: number;
  /** The id of the last turn on the previous page. */
  before?: string;
  topLevel?: boolean;
  limit: number;
}

/** A filter as it is typed: command-line options or a query string. */
export type TypedFilter = Partial<
  Record<'id' | 'group' | 'outcome' | 'cause' | 'since' | 'until' | 'before' | 'limit', string>
>;

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:( ?z)|( ?[+-]| )(\d\d):?(\d\d))?)?$/;

function oneOf<T extends string>(label: string, value: string, allowed: readonly T[]): T {
  const match = allowed.find((candidate) => candidate === value.toLowerCase().replace(/[ -]/g, '_'));
  if (!match) throw new BadValue(`${label} ${JSON.stringify(value)} is not one of ${allowed.join(', ')}`);
  return match;
}

function timeFrom(label: string, value: string, now: number, after?: number): number {
  const today = timeOfDay(value, now, after);
  if (today) return today.getTime();
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(value.toLowerCase()) ?? [];
  if (unit) return now - Number(amount) * UNIT_MS[unit]!;
  const [, date, time = '00:00', utc, sign, hours, minutes] = DATE_TIME.exec(value.toLowerCase()) ?? [];
  // An unescaped + in a query string arrives as a space.
  const zone = utc ? 'Z' : sign ? `${sign.trim() || '+'}${hours}:${minutes}` : '';
  const parsed = Date.parse(`${date}T${time}${zone}`);
  // Date.parse turns 30 February into March.
  if (Number.isNaN(parsed) || !new Date(`${date}T00:00Z`).toISOString().startsWith(date!)) {
    throw new BadValue(
      `${label} ${JSON.stringify(value)} is neither an age such as 90m or 7d nor a time such as 15:00 or 2027-01-02T15:00`,
    );
  }
  return parsed;
}

function limitFrom(label: string, value: string): number {
  const limit = /^\d+$/.test(value) ? Number(value) : 0;
  if (limit >= 1 && limit <= MAX_LIMIT) return limit;
  throw new BadValue(`${label} ${JSON.stringify(value)} is not a whole number from 1 to ${MAX_LIMIT}`);
}

/** An empty value is no filter. `prefix` goes before a field's name in errors: "--" on the command line. */
export function parseFilter(typed: TypedFilter, now: number, prefix: string = ''): TurnFilter {
  const read = <T>(field: keyof TypedFilter, parse: (label: string, value: string) => T): T | undefined => {
    const value = typed[field]?.trim();
    return value ? parse(prefix + field, value) : undefined;
  };
  const since = read('since', (label, value) => timeFrom(label, value, now));
  // "Since 14:30 until 15:30" is one hour. After an age such as 2d, 15:30 is the latest that there has been.
  const sinceClock = timeOfDay(typed.since?.trim() ?? '', now)?.getTime();
  const until = read('until', (label, value) => timeFrom(label, value, now, sinceClock));
  if (since !== undefined && until !== undefined && since > until)
    throw new BadValue(`${prefix}since is later than ${prefix}until`);
  return {
    id: read('id', (_, value) => value),
    group: read('group', (_, value) => value),
    before: read('before', (_, value) => value),
    outcome: read('outcome', (label, value) => oneOf(label, value, OUTCOME_FILTERS)),
    cause: read('cause', (label, value) => oneOf(label, value, CAUSES)),
    since,
    until,
    limit: read('limit', limitFrom) ?? DEFAULT_LIMIT,
  };
}
