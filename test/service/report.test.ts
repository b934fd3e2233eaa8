import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COUNTS, packTurn, type Count } from '../../src/core/trends/measures.js';
import { BREAKDOWNS, type Report } from '../../src/core/trends/report.js';
import { Database } from '../../src/store/database.js';
import { Groups } from '../../src/store/groups.js';
import { rollUp } from '../../src/store/trends/rollups.js';
import { restate } from '../../src/store/trends/samples.js';
import { Trends } from '../../src/store/trends/trends.js';
import { DAY_MS, HOUR_MS } from '../../src/time-units.js';
import { ROOT, tempDir } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import type { Journal } from '../support/journal.js';

const healthy = (journal: Journal) => journal.start().at(2).complete().stop();
const ask = async (harness: Harness, query = '') => (await harness.app()).inject(`/api/report${query}`);
const reportOf = async (harness: Harness, query = '') => (await ask(harness, query)).json<Report>();

async function rollAllUp(harness: Harness) {
  for (let round = 0; round < 2; round++) while ((await harness.service.step('trends')) === 0);
}

test('the report has the same figures before and after its samples are rolled up, and after the turns have gone', async () => {
  const harness = new Harness({ retentionDays: 1 });
  await harness.load(healthy, 'work');
  harness.clock.advance(8 * DAY_MS);
  harness.play(harness.journal().stall());
  await harness.pass(601);
  await harness.load(healthy, 'work');
  await harness.load((journal) => journal.stall(), 'drill');
  const week = `?since=2027-01-04T00:00Z&until=2027-01-10T13:00Z&by=group`;
  const report = await reportOf(harness, week);
  expect(report).toMatchObject({
    since: '2027-01-04T00:00:00.000Z',
    until: '2027-01-10T13:00:00.000Z',
    total: {
      turns: 2,
      failures: 1,
      answeredShare: 0.5,
      lostMessages: 1,
      incidents: { count: 1 },
      tokens: { input: 120 },
    },
    previous: { turns: 1, failures: 0, incidents: { count: 0 } },
    rows: [
      { key: 'family', turns: 1, failures: 1, previous: { turns: 0 } },
      { key: 'work', turns: 1, failures: 0, previous: { turns: 1 } },
    ],
  });
  expect(report.total.estimatedCostUsd).toBeGreaterThan(0);
  expect((await reportOf(harness, '?group=Drill')).total.failures).toBe(1);

  await rollAllUp(harness);
  for (let day = 0; day < 10; day++) {
    harness.clock.advance(DAY_MS);
    await harness.pass(1);
  }
  expect(harness.records()).toEqual([]);
  const figures = ({ total, previous, rows }: Report) => [{ ...total, incidents: 0 }, previous, rows];
  expect(figures(await reportOf(harness, week))).toEqual(figures(report));
});

test('a turn that seemed to have vanished counts once, with its real ending', async () => {
  const harness = new Harness();
  harness.play(harness.journal().start().at(100).complete());
  await harness.pass(70);
  await rollAllUp(harness);
  expect((await reportOf(harness, '?by=cause')).rows).toMatchObject([{ failures: 1 }]);
  await harness.pass(35);
  expect(await reportOf(harness, '?by=cause')).toMatchObject({ total: { turns: 1, failures: 0 }, rows: [] });
  await rollAllUp(harness);
  expect(await reportOf(harness, '?by=cause')).toMatchObject({ total: { turns: 1, failures: 0 }, rows: [] });
});

test('the rollups are filled from the turns that format 1 had stored', async () => {
  const data = tempDir();
  cpSync(join(ROOT, 'test/fixtures/format-1/turnwatch.db'), join(data, 'turnwatch.db'));
  const harness = new Harness({ data });
  harness.clock.advance(DAY_MS);
  const turns = harness.records().filter(({ parentId }) => !parentId);
  const { total, rows } = await reportOf(harness);
  expect([total.turns, total.failures]).toEqual([turns.length, turns.filter(({ failure }) => failure).length]);
  expect([rows.length, rows.reduce((sum, row) => sum + row.turns, 0)]).toEqual([31, 10]);
});

test.each([
  ['?by=week', 'by "week" is not one of day, group'],
  ['?group=nobody', 'no group is called "nobody"'],
  ['?sinse=7d', '"sinse" is not one of since'],
  ['?since=2030-01-01T00:00Z', 'since is in the future'],
])('%s is refused, with the cause', async (query, message) => {
  const response = await ask(new Harness(), query);
  expect([response.statusCode, response.json().error]).toEqual([400, expect.stringContaining(message)]);
});

test("the digest is last week's opening, sent once from Monday morning, and not by a new install", async () => {
  const harness = new Harness({ digest: 'weekly' });
  await harness.load(healthy);
  await harness.pass(61);
  expect(harness.sent).toEqual([]);
  for (const hour of [8, 9, 10]) {
    harness.clock.advance(new Date(2027, 0, 4, hour).getTime() - harness.clock.wallMs);
    harness.restart();
    await harness.pass(62);
    expect(harness.sent).toHaveLength(hour < 9 ? 0 : 1);
  }
  expect(harness.sent[0]).toMatchObject({
    kind: 'digest',
    message: expect.stringMatching(/1 of 1 turn.*\nFor more: turnwatch report/),
  });
});

test('any period, group and breakdown gives what counting the turns gives', () => {
  const database = Database.openForWriting(tempDir());
  const pick = <T>(...values: T[]) => fc.constantFrom(...values);
  const labels = fc.record({
    group: pick('a', 'b', 'drill'),
    cause: pick('', '', 'auth'),
    model: pick('', 'm1', 'm2'),
    version: pick('1', '2'),
    transport: pick('', 'http'),
    task: pick('', 't'),
  });
  const turns = fc.sample(fc.record({ labels, hour: fc.nat(2400) }), { seed: 13, numRuns: 1500 });
  const zero = Object.fromEntries(COUNTS.map((count) => [count, 0])) as Record<Count, number>;
  const first = NOON - 100 * DAY_MS;
  database.transaction(() => {
    for (const group of ['a', 'b', 'drill']) new Groups(database).see(group, group);
    for (const [serial, turn] of turns.entries()) {
      const measures = packTurn({ ...zero, turns: 1 }, {});
      restate(database, 1, serial, { labels: turn.labels, measures, startedAt: first + turn.hour * HOUR_MS + 1 });
    }
    for (let batch = 0; batch < 4; batch++) rollUp(database, NOON, 300);
  });
  fc.assert(
    fc.property(
      fc.nat(2400),
      fc.integer({ min: 1, max: 2400 }),
      pick(undefined, 'a', 'drill'),
      (from, hours, group) => {
        const period = { since: first + from * HOUR_MS, until: first + (from + hours) * HOUR_MS };
        const { total, previous, rows } = new Trends(database).overview(
          { ...period, group, shown: BREAKDOWNS },
          NOON,
          () => undefined,
        );
        const own = turns.filter((turn) => (group ? turn.labels.group === group : turn.labels.group !== 'drill'));
        const within = (start: number) => own.filter(({ hour }) => hour >= start && hour < start + hours);
        expect([total.turns, previous.turns]).toEqual([within(from).length, within(from - hours).length]);
        expect(rows.day!.reduce((sum, day) => sum + day.turns, 0)).toBe(total.turns);
        for (const by of ['group', 'cause', 'model', 'version', 'transport', 'task'] as const) {
          const keys = within(from).map((turn) => turn.labels[by]);
          const named = [...new Set(keys)].filter((key) => key || (by !== 'cause' && by !== 'task'));
          expect(Object.fromEntries(rows[by].map(({ key, turns: count }) => [key ?? '', count]))).toEqual(
            Object.fromEntries(named.map((key) => [key, keys.filter((other) => other === key).length])),
          );
        }
      },
    ),
    { seed: 13, numRuns: 40 },
  );
  database.close();
});
