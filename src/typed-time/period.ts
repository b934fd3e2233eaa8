import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time-units.js';
import { BadValue } from '../user-error.js';
import type { Stretch, TypedTime } from './words.js';
import { localZone, namedZone, type Zone } from './zone.js';

export interface Period {
  since?: number;
  /** The first moment after the period. */
  until?: number;
}

/** `zone` is where times without an offset are meant. The default is this machine's zone. */
export type TypedPeriod = Partial<Record<'since' | 'until' | 'zone', string>>;

const UNIT_MS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const AGE = /^(\d{1,6}(?:\.\d+)?) ?([smhdw])$/;
const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?Z$/;

/** The two forms that links and scripts use, which are not worth loading a parser for. */
function exactTime(typed: string, now: number): number | undefined {
  const [, amount, unit] = AGE.exec(typed.toLowerCase()) ?? [];
  if (unit) return now - Number(amount) * UNIT_MS[unit]!;
  const date = new Date(UTC_TIME.test(typed) ? typed : NaN);
  // Date turns 30 February into March.
  return date.toJSON()?.startsWith(typed.slice(0, 16)) ? date.getTime() : undefined;
}

async function read(label: string, text: string, now: number, zone: () => Zone): Promise<TypedTime> {
  const time = exactTime(text, now);
  if (time === undefined) return (await import('./words.js')).readWords(label, text, now, zone());
  return { meanings: [{ start: time, end: time }], namesHour: false, comesDaily: false };
}

function latest({ meanings }: TypedTime, now: number): Stretch {
  return meanings.findLast(({ start }) => start <= now) ?? meanings[0]!;
}

/**
 * From the start of what `since` names to the end of what `until` names, so that one date in both is that day.
 * `prefix` goes before a field's name in errors: "--" on the command line.
 */
export async function parsePeriod(typed: TypedPeriod, now: number, prefix: string = ''): Promise<Period> {
  const [sinceText, untilText, zoneName] = [typed.since?.trim(), typed.until?.trim(), typed.zone?.trim()];
  const zone = (): Zone => (zoneName ? namedZone(`${prefix}zone`, zoneName) : localZone);
  const from = sinceText ? await read(`${prefix}since`, sinceText, now, zone) : undefined;
  const since = from && latest(from, now).start;
  if (!untilText) return { since };

  const to = await read(`${prefix}until`, untilText, now, zone);
  const until = latest(to, now).end;
  if (since === undefined) return { until };
  // "Jan 3 14:30 until 15:30" is one hour, and "Jan 3 until Jan 10" is one week, whichever day it is now.
  const followsSince = to.meanings.length > 1 && (until <= since || (to.comesDaily && from!.namesHour));
  if (followsSince) {
    const { meanings } = await read(`${prefix}until`, untilText, since, zone);
    return { since, until: meanings.find(({ start, end }) => start >= since || end > since)!.end };
  }
  if (since > until) throw new BadValue(`${prefix}since is later than ${prefix}until`);
  return { since, until };
}
