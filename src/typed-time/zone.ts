import { MINUTE_MS } from '../time-units.js';
import { BadValue } from '../user-error.js';

/** How many minutes a zone's clocks are ahead of UTC at a given time. */
export type Zone = (time: number) => number;

export const localZone: Zone = (time) => -new Date(time).getTimezoneOffset();

function formatFor(label: string, timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new BadValue(`${label} ${JSON.stringify(timeZone)} is not a time zone such as Europe/Berlin`);
  }
}

export function namedZone(label: string, name: string): Zone {
  const format = formatFor(label, name);
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  };
}

/** The time at which the zone's clocks show what `reading` shows in UTC. */
export function whenClocksShow(reading: Date, zone: Zone): number {
  // The first guess can fall on the other side of a change to summer time, so the offset is looked up twice.
  const guess = reading.getTime() - zone(reading.getTime()) * MINUTE_MS;
  return reading.getTime() - zone(guess) * MINUTE_MS;
}
