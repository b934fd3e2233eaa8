import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePeriod } from '../../src/typed-time/period.js';
import { BadValue } from '../../src/user-error.js';

/** A Monday, 15:00 in Berlin. */
const NOW = Date.parse('2027-01-04T14:00:00Z');
const zone = 'Europe/Berlin';
const utc = (time: number | undefined) => new Date(time!).toISOString().replace(/(:00)?\.000Z$/, '');

test.each([
  ['90m', '2027-01-04T12:30'],
  ['1.5 H', '2027-01-04T12:30'],
  ['30min', '2027-01-04T13:30'],
  ['1h30m', '2027-01-04T12:30'],
  ['2 hours ago', '2027-01-04T12:00'],
  ['3 days', '2027-01-01T14:00'],
  ['yesterday', '2027-01-02T23:00'],
  ['  Today ', '2027-01-03T23:00'],
  ['yesterday at 3pm', '2027-01-03T14:00'],
  ['Jan 3', '2027-01-02T23:00'],
  ['3 january', '2027-01-02T23:00'],
  ['Dec 30', '2026-12-29T23:00'],
  ['tuesday', '2026-12-28T23:00'],
  ['14:30', '2027-01-04T13:30'],
  ['4pm', '2027-01-03T15:00'],
  ['2027-01-02', '2027-01-01T23:00'],
  ['13/12/2026', '2026-12-12T23:00'],
  ['2027-01-02T12:00Z', '2027-01-02T12:00'],
  ['2027-01-02 12:00 z', '2027-01-02T12:00'],
  ['2027-01-02t12:00:00.000z', '2027-01-02T12:00'],
  ['2027-01-02 14:00+02:00', '2027-01-02T12:00'],
  ['2027-01-02T14:00:00 02:00', '2027-01-02T12:00'],
  // Summer time, although it is winter now.
  ['Jul 1 12:00', '2026-07-01T10:00'],
  // The dates of the tables and of a turn's page.
  ['2027-01-02 11:50:07', '2027-01-02T10:50:07'],
  ['2027-01-02 11:50:07 UTC', '2027-01-02T11:50:07'],
  ['Jan 2, 11:50:07', '2027-01-02T10:50:07'],
  ['Jan 2, 01:50:07\u202fPM', '2027-01-02T12:50:07'],
  ['Sat, Jan 2, 2027, 17:20:07 GMT+5:30', '2027-01-02T11:50:07'],
])('since %j is %s UTC', async (since, expected) => {
  expect(utc((await parsePeriod({ since, zone }, NOW)).since)).toBe(expected);
});

test.each([
  ['2027-01-02', '2027-01-02', '2027-01-01T23:00', '2027-01-02T23:00'],
  ['yesterday', 'yesterday', '2027-01-02T23:00', '2027-01-03T23:00'],
  ['December', 'December', '2026-11-30T23:00', '2026-12-31T23:00'],
  // The day that the clocks went back has 25 hours.
  ['Oct 25', 'Oct 25', '2026-10-24T22:00', '2026-10-25T23:00'],
  ['4pm', '12:30 AM', '2027-01-03T15:00', '2027-01-03T23:30'],
  ['14:30', '15:30', '2027-01-04T13:30', '2027-01-04T14:30'],
  ['Jan 1 14:30', '15:30', '2027-01-01T13:30', '2027-01-01T14:30'],
  ['Jan 3', 'Jan 10', '2027-01-02T23:00', '2027-01-10T23:00'],
  ['3d', '09:00', '2027-01-01T14:00', '2027-01-04T08:00'],
  ['Jan 2, 11:50:07', 'Jan 2, 11:50:07', '2027-01-02T10:50:07', '2027-01-02T10:50:08'],
])('%s until %s is %s to %s UTC', async (since, until, ...expected) => {
  const period = await parsePeriod({ since, until, zone }, NOW);
  expect([utc(period.since), utc(period.until)]).toEqual(expected);
});

test("without a zone, a time is in this machine's", async () => {
  expect((await parsePeriod({ since: '2027-01-02' }, NOW)).since).toBe(new Date(2027, 0, 2).getTime());
});

test.each([
  [{ since: '01/02' }, '--since "01/02" could have the day or the month first'],
  [{ until: '01.02.2027 15:00' }, '--until "01.02.2027 15:00" could have the day or the month first'],
  [{ since: '2027-02-30' }, '--since "2027-02-30" is neither an age'],
  [{ since: '2027-02-30T10:00Z' }, 'is neither an age'],
  [{ since: '5' }, 'is neither an age'],
  [{ since: 'not before yesterday' }, 'is neither an age'],
  [{ since: 'Jan 3 - Jan 4' }, 'is neither an age'],
  [{ since: '1h', until: '2h' }, '--since is later than --until'],
  [{ since: 'today', zone: 'Mars' }, '--zone "Mars" is not a time zone'],
])('%j is refused, not guessed at', async (typed, reason) => {
  await expect(parsePeriod(typed, NOW, '--')).rejects.toThrow(reason);
});

test('whatever is typed gives times that can be shown, or a BadValue', async () => {
  const typed = fc.oneof(
    fc.string(),
    fc.stringMatching(/^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?)?$/),
    fc.stringMatching(/^\d{1,14} ?(s|min|h|d|w|years)$/),
    fc.stringMatching(/^(Feb \d\d|friday|now|\d\d?(:\d\d|pm))$/),
  );
  await fc.assert(
    fc.asyncProperty(typed, typed, async (since, until) => {
      const isSound = await parsePeriod({ since, until, zone }, NOW).then(
        (period) => [period.since, period.until].every((time) => new Date(time ?? 0).toJSON() !== null),
        (error: unknown) => error instanceof BadValue,
      );
      expect(isSound).toBe(true);
    }),
    { seed: 6, numRuns: 1000 },
  );
});
