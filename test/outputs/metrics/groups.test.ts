import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { History } from '../../../src/core/turns/history.js';
import { MAX_GROUPS } from '../../../src/outputs/metrics/catalogue.js';
import { Metrics } from '../../../src/outputs/metrics/metrics.js';
import { Database } from '../../../src/store/database.js';
import { databasePath } from '../../../src/store/paths.js';
import { Groups } from '../../../src/store/groups.js';
import { FakeClock, NOON } from '../../support/clock.js';
import { sample } from '../../support/exposition.js';
import { ROOT, tempDir } from '../../support/files.js';
import { Journal } from '../../support/journal.js';

function open(data = tempDir()) {
  const database = Database.openForWriting(data);
  onTestFinished(() => database.close());
  const [clock, groups] = [new FakeClock(), new Groups(database)];
  const metrics = new Metrics(database, clock);
  const page = async (accept = '') => (await metrics.render(accept, [])).body.toString();
  const fail = (groupId: string, more = false) => {
    const history = new History('any', 300_000);
    for (const fact of new Journal(NOON - 1000).start().error('auth', true).stop().facts)
      for (const event of history.add(fact)) metrics.consume(event, { run: 1, groupId, folder: '' });
    metrics.stepped(more);
  };
  const failures = async (group: string) => {
    const text = await page();
    return ['failures_total', 'consecutive_failures'].map((name) => sample(text, `turnwatch_${name}`, { group }));
  };
  return { clock, groups, metrics, page, fail, failures };
}

test('a renamed group keeps its history, and nothing is left under its old name', async () => {
  const { groups, page, fail, failures } = open();
  groups.see('g1', 'Family');
  fail('g1');
  expect(await failures('Family')).toEqual([1, 1]);
  groups.see('g1', 'Home');
  fail('g1');
  expect(await failures('Home')).toEqual([2, 2]);
  expect(await page()).not.toContain('Family');
});

test('a group leaves the page with its folder, and has its history if the folder comes back', async () => {
  const { groups, page, fail, failures } = open();
  groups.see('g1', 'Family');
  fail('g1');
  groups.leave('g1');
  fail('g1');
  expect(await page()).not.toContain('group=');
  groups.see('g1', 'Family');
  fail('g1');
  expect(await failures('Family')).toEqual([3, 3]);
});

test('two groups with one name stay apart', async () => {
  const { groups, fail, failures } = open();
  for (const id of ['g1', 'g2', 'g2']) {
    groups.see(id, 'Family');
    fail(id);
  }
  expect([await failures('Family'), await failures('g2')]).toEqual([
    [1, 1],
    [2, 2],
  ]);
});

test('a group past the cap shares (other), until one that has left frees its place', async () => {
  const { groups, metrics, fail, failures } = open();
  for (let index = 0; index < MAX_GROUPS; index++) metrics.series.place(`g${index}`);
  fail('late');
  expect(await failures('(other)')).toEqual([1, 1]);
  groups.see('g7', 'g7');
  groups.leave('g7');
  fail('new');
  expect(await failures('new')).toEqual([1, 1]);
});

test("a new group's totals first show when its history has been read, so that they never seem to climb", async () => {
  const { clock, page, fail, failures } = open();
  fail('known');
  fail('new', true);
  fail('known', true);
  expect(await failures('known')).toEqual([2, 2]);
  expect(await page()).toContain('turnwatch_open_turns{group="new"} 0');
  expect(await page()).not.toMatch(/^turnwatch_(\w+_(total|count)|last_\w+|consecutive_failures)\{group="new"/m);
  fail('new');
  expect(await failures('new')).toEqual([2, 2]);

  fail('starved', true);
  clock.advance(600_000);
  fail('known', true);
  expect(await failures('starved')).toEqual([1, 1]);
});

function formatOne(edit = '') {
  const data = tempDir();
  cpSync(join(ROOT, 'test/fixtures/format-1/turnwatch.db'), databasePath(data));
  const old = new DatabaseSync(databasePath(data));
  old.exec(edit);
  const totals = old.prepare('SELECT series, value FROM totals').all() as { series: string; value: number }[];
  old.close();
  return { ...open(data), totals: totals.map(({ series, value }) => ({ key: series.split('\t'), value })) };
}

test('every total and gauge of format 1 has the same value after the upgrade', async () => {
  const { clock, page, totals } = formatOne();
  clock.advance(12 * 3600_000);
  const text = await page('application/openmetrics-text');
  const expected = new Map<string, number>();
  for (const { key, value } of totals.filter(({ key: [name] }) => name !== 'groups' && !name!.includes('rate_limit'))) {
    const isHistogram = /time_to|duration/.test(key[0]!);
    const name = key[0] + (isHistogram ? (key.at(-1) === 'sum' ? '_sum' : '_count') : '');
    expected.set(name, (expected.get(name) ?? 0) + value);
  }
  expect([...expected.keys()]).toEqual(
    expect.arrayContaining(['turnwatch_turn_duration_seconds_count', 'turnwatch_last_incident_timestamp_seconds']),
  );
  for (const [name, value] of expected) expect([name, sample(text, name)]).toEqual([name, expect.closeTo(value, 2)]);
  expect(text).toContain('# {trace_id=');
});

test("format 1's totals under a group's old name, or under a name with no run left, reach that group", async () => {
  const { groups, fail, failures } = formatOne(`
    DELETE FROM totals;
    INSERT INTO runs (scope, id, folder, live, mono, heard_at, body)
      SELECT 'g1', name, folder, 0, mono, heard_at, json_set(body, '$.state.group', name)
      FROM (SELECT * FROM runs LIMIT 1), (SELECT 'Old' AS name UNION ALL SELECT 'Renamed');
    INSERT INTO totals (series, value) VALUES
      ('groups\tOld', 1), ('turnwatch_failures_total\tOld\tauth', 3), ('turnwatch_consecutive_failures\tOld', 3),
      ('turnwatch_last_incident_timestamp_seconds\tOld\tauth', 100),
      ('groups\tRenamed', 1), ('turnwatch_failures_total\tRenamed\tauth', 1),
      ('turnwatch_last_completed_timestamp_seconds\tRenamed', 200),
      ('groups\tIdle', 1), ('turnwatch_failures_total\tIdle\tauth', 5)`);
  expect(await failures('Renamed')).toEqual([4, 0]);
  groups.see('g2', 'Idle');
  fail('g2');
  expect(await failures('Idle')).toEqual([6, 1]);
});
