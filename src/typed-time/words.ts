import { casual, GB, type Chrono } from 'chrono-node/en';
import { BadValue } from '../user-error.js';
import { whenClocksShow, type Zone } from './zone.js';

/** What a typed time covers: a whole day for a date, and a single moment for 15:00. */
export interface Stretch {
  start: number;
  end: number;
}

export interface TypedTime {
  /** Oldest first. There are several if words are left out: 15:00 comes every day, and Jan 3 every year. */
  meanings: Stretch[];
  /** It has a time of day in it. */
  namesHour: boolean;
  /** It names no day. */
  comesDaily: boolean;
}

type Result = ReturnType<Chrono['parse']>[number];
type Parts = Result['start'];

const NUMERIC_DATE = /(?<![\d:./-])\d{1,2}[./-]\d{1,2}(?![\d:])/;

/** Undefined unless all of the text is one time. Reading only a part of it would be a guess. */
function parseWhole(parser: Chrono, text: string, now: number, zone: Zone): Result | undefined {
  const [result] = parser.parse(text, { instant: new Date(now), timezone: zone(now) });
  return result?.text === text && !result.end ? result : undefined;
}

function tidied(typed: string): string {
  return (
    typed
      .replace(/\s+/g, ' ')
      .replace(/ z$/i, ' UTC')
      // The + of an offset arrives as a space if it was not escaped in a query string.
      .replace(/(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$/, (all, time: string, offset: string) =>
        /^\d{4}-/.test(typed) ? `${time}+${offset}` : all,
      )
  );
}

/** The part of a date that is left out, and so lets it come again. */
function repeatOf(parts: Parts): { years: number; days: number } | undefined {
  if (parts.isCertain('year')) return undefined;
  if (parts.isCertain('month')) return { years: 1, days: 0 };
  return { years: 0, days: parts.isCertain('weekday') ? 7 : 1 };
}

function stretchOf(parts: Parts, zone: Zone, years: number, days: number): Stretch {
  const [year, month, day] = [parts.get('year')! + years, parts.get('month')! - 1, parts.get('day')! + days];
  const hasOffset = parts.isCertain('timezoneOffset');
  const at = (...fields: [year: number, month: number, ...rest: number[]]): number =>
    whenClocksShow(new Date(Date.UTC(...fields)), hasOffset ? () => parts.get('timezoneOffset')! : zone);
  if (!parts.isCertain('hour')) {
    return parts.isCertain('month') && !parts.isCertain('day')
      ? { start: at(year, month), end: at(year, month + 1) }
      : { start: at(year, month, day), end: at(year, month, day + 1) };
  }
  const time = (['hour', 'minute', 'second', 'millisecond'] as const).map((name) => parts.get(name) ?? 0);
  const start = at(year, month, day, ...time);
  // The tables cut a turn's start to the second, and a time copied from one must include that turn.
  const isCut = parts.isCertain('second') && !parts.isCertain('millisecond') && !hasOffset;
  return { start, end: start + (isCut ? 1000 : 0) };
}

/** Reads a time as people write it: yesterday, Jan 3, 3pm, 30min, 2027-01-02 15:00. */
export function readWords(label: string, typed: string, now: number, zone: Zone): TypedTime {
  const text = tidied(typed);
  const refuse = (why: string): BadValue => new BadValue(`${label} ${JSON.stringify(typed)} ${why}`);
  const result = parseWhole(casual, text, now, zone) ?? parseWhole(casual, `${text} ago`, now, zone);
  const time = result?.date().getTime() ?? NaN;
  if (!result || Number.isNaN(time))
    throw refuse('is neither an age such as 30min or 7d nor a time such as 15:00, yesterday or 2027-01-02 15:00');
  if (NUMERIC_DATE.test(text) && parseWhole(GB, text, now, zone)?.date().getTime() !== time)
    throw refuse('could have the day or the month first: name the month, as in Jan 2, or write 2027-01-02');

  const parts = result.start;
  if (parts.tags().has('result/relativeDate'))
    return { meanings: [{ start: time, end: time }], namesHour: false, comesDaily: false };
  const repeat = repeatOf(parts);
  const meanings = repeat
    ? [-2, -1, 0, 1].map((count) => stretchOf(parts, zone, repeat.years * count, repeat.days * count))
    : [stretchOf(parts, zone, 0, 0)];
  return { meanings, namesHour: parts.isCertain('hour'), comesDaily: repeat?.days === 1 };
}
