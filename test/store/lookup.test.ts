import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseFilter, type TypedFilter } from '../../src/store/filter.js';
import { AmbiguousTurn } from '../../src/store/lookup.js';
import { BadValue } from '../../src/user-error.js';
import { Harness, NOON } from '../support/harness.js';

async function stocked() {
  const harness = new Harness();
  const stalled = await harness.load((journal) => journal.stall());
  const refused = await harness.load((journal) => journal.start().at(100).error('auth', true).stop(), 'Work');
  const good = await harness.load((journal) => {
    for (let turn = 0; turn < 30; turn++) journal.start().complete();
  });
  const { lookup } = harness.service;
  const ids = (typed: TypedFilter) =>
    lookup.list(parseFilter(typed, harness.clock.wallMs)).map(({ record }) => record.id);
  return { lookup, ids, stalled, refused, good };
}

test('a turn is found by whatever people paste', async () => {
  const { lookup, stalled } = await stocked();
  const { turn, thread } = stalled;
  const trace = turn.replaceAll('-', '');
  const pasted = [
    turn,
    trace,
    thread,
    turn.slice(0, 11),
    trace.slice(0, 11),
    thread.slice(0, 9),
    ` "${turn.toUpperCase()}",\r\n`,
    `${trace.slice(0, 10)}…`,
    `http://127.0.0.1:13338/turns/${turn}?x=1`,
    `00-${trace}-00f067aa0ba902b7-01`,
    `tr-${trace}`,
    `turn_id=${turn} retries=1`,
  ];
  expect(pasted.map((reference) => lookup.find(reference).record.id)).toEqual(pasted.map(() => turn));
});

test('a thread stands for its latest turn, and last-failed for the latest failure', async () => {
  const { lookup, stalled, refused, good } = await stocked();
  expect(lookup.find(good.thread).record.id).toBe(good.turn);
  expect([lookup.find('last-failed'), lookup.find('Last failed', 'family')].map(({ record }) => record.id)).toEqual([
    refused.turn,
    stalled.turn,
  ]);
});

test('an unknown or ambiguous id says so', async () => {
  const { lookup, ids } = await stocked();
  const firsts = ids({}).map((id) => id[0]!);
  expect(() => lookup.find(firsts.find((first, index) => firsts.indexOf(first) < index)!)).toThrow(AmbiguousTurn);
  for (const reference of ['nope', '', '%', "' OR 1=1 --"])
    expect(() => lookup.find(reference)).toThrow('no turn, trace or thread has an id');
});

test('filters go by group, outcome, failure, cause, time and id, in any letter case', async () => {
  const { ids, stalled, refused, good } = await stocked();
  expect(ids({ outcome: 'failure' })).toEqual([refused.turn, stalled.turn]);
  expect(ids({ outcome: ' Timeout ' })).toEqual([stalled.turn]);
  expect(ids({ cause: 'Idle timeout', group: 'FAMILY' })).toEqual([stalled.turn]);
  expect(ids({ group: 'work', outcome: '' })).toEqual([refused.turn]);
  expect(ids({ since: '5m', until: '2027-01-02T11:59Z' })).toEqual([refused.turn]);
  expect(ids({ id: good.thread, outcome: 'completed' })).toHaveLength(30);
  expect(ids({ outcome: 'open' })).toEqual([]);
});

test('pages cover every turn once, also when turns start in the same millisecond', async () => {
  const { lookup, ids } = await stocked();
  const seen: string[] = [];
  let before: string | undefined;
  do {
    const page = lookup.page({ limit: 8, before });
    seen.push(...page.found.map(({ record }) => record.id));
    before = page.nextPage;
  } while (before);
  expect(seen).toHaveLength(32);
  expect(seen).toEqual(ids({}));
});

describe('a typed filter', () => {
  test.each([
    ['90m', NOON - 90 * 60_000],
    ['1.5 H', NOON - 90 * 60_000],
    ['2027-01-02 14:00+02:00', NOON],
    ['2027-01-02T14:00:00 02:00', NOON],
    ['2027-01-02t12:00:00.000z', NOON],
    ['2027-01-02', new Date(2027, 0, 2).getTime()],
  ])('reads the time %s', (since, expected) => {
    expect(parseFilter({ since }, NOON).since).toBe(expected);
  });

  test('reads a time of day as the latest one, and a second as the next after the first', () => {
    const at = (day: number, hours: number, minutes = 0) => new Date(2027, 0, day, hours, minutes).getTime();
    expect(parseFilter({ since: '3pm', until: '12:30 AM' }, at(2, 12))).toMatchObject({
      since: at(1, 15),
      until: at(2, 0, 30),
    });
    expect(parseFilter({ since: '3d', until: '09:00' }, at(2, 12)).until).toBe(at(2, 9));
    expect(() => parseFilter({ since: '1h', until: '2h' }, NOON)).toThrow('since is later than until');
  });

  test.each([
    { since: '01/02/2027' },
    { until: '2027-02-30' },
    { since: '5' },
    { outcome: 'bad' },
    { cause: 'x' },
    { limit: '0' },
    { limit: '1e9' },
  ])('refuses %j by name', (typed) => {
    const [[field, value]] = Object.entries(typed) as [[string, string]];
    expect(() => parseFilter(typed, NOON, '--')).toThrow(`--${field} "${value}"`);
  });

  test('gives a time or a BadValue, whatever is typed', () => {
    const nearlyATime = fc.stringMatching(/^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?)?$/);
    const outcome = (since: string) => {
      try {
        return Number.isFinite(parseFilter({ since }, NOON).since ?? 0);
      } catch (error) {
        return error instanceof BadValue;
      }
    };
    fc.assert(
      fc.property(fc.oneof(fc.string(), nearlyATime), (since) => {
        expect(outcome(since)).toBe(true);
      }),
      { seed: 6, numRuns: 2000 },
    );
  });
});
