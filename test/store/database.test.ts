import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { databasePath } from '../../src/store/paths.js';
import { ROOT, write } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import type { Journal } from '../support/journal.js';

const DAY = 86_400_000;
const manyTurns = (count: number) => (journal: Journal) => {
  for (let turn = 0; turn < count; turn++) journal.at(turn).start().complete();
  journal.stop();
};

async function stoppedWithTurns(count: number) {
  const harness = new Harness();
  await harness.load(manyTurns(count));
  harness.stop();
  return { harness, path: databasePath(harness.data) };
}

function edit(data: string, change: (database: Database) => unknown) {
  const database = Database.openForWriting(data);
  change(database);
  database.close();
}

test('a second service on the same data is refused, and a reader is not', async () => {
  const harness = new Harness();
  await harness.load(manyTurns(1));
  expect(() => Database.openForWriting(harness.data)).toThrow(
    `another "turnwatch serve" is already using ${harness.data}`,
  );
  const reader = Database.openForReading(harness.data);
  expect(reader.all('SELECT 1 FROM turns')).toHaveLength(1);
  reader.close();
});

test('a database from a newer version is refused, and left as it is', async () => {
  const { harness, path } = await stoppedWithTurns(1);
  edit(harness.data, (database) => database.run('PRAGMA user_version = 99'));
  const before = readFileSync(path);
  expect(() => harness.restart()).toThrow(/from a newer turnwatch \(format 99/);
  expect(() => Database.openForReading(harness.data)).toThrow(/Upgrade turnwatch/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.each([
  ['at its start', 0],
  ['in the middle', 0.5],
])(
  'a database that is damaged %s is refused and left as it is, and the remedy brings every turn back',
  async (_, where) => {
    const { harness, path } = await stoppedWithTurns(500);
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0xff, bytes.length * where, bytes.length * where + 20_000));
    expect(() => harness.restart()).toThrow(/is damaged .* Move it/);
    expect(readFileSync(path).equals(bytes)).toBe(true);
    rmSync(path);
    harness.restart();
    await harness.pass(1);
    expect(await harness.metric('turns_total')).toBe(500);
  },
);

// Each set of files was written by the release that brought its format. Every later version must open them whole.
describe.each([
  [1, NOON + DAY],
  [2, NOON + 3 * DAY],
])('format %i', (format, now) => {
  const fixtures = join(ROOT, `test/fixtures/format-${format}`);
  const expected = JSON.parse(readFileSync(join(fixtures, 'turns.json'), 'utf8'));

  async function opened(copy: (harness: Harness) => void) {
    const harness = new Harness();
    harness.stop();
    harness.clock.wallMs = now;
    rmSync(harness.data, { recursive: true });
    copy(harness);
    harness.restart();
    await harness.pass(1);
    return {
      records: harness.records(),
      turns: await harness.metric('turns_total'),
      lost: await harness.metric('lost_steers_total'),
      refused: await harness.metric('refusals_total'),
    };
  }
  const journals = (harness: Harness) => cpSync(join(fixtures, 'journals'), harness.journals, { recursive: true });
  const database = (harness: Harness) =>
    write(databasePath(harness.data), readFileSync(join(fixtures, 'turnwatch.db')));

  test.each([
    ['journals', [journals]],
    ['database', [database]],
    ['database with its journals in a new place', [database, journals]],
  ])('the %s', async (_, copies) => {
    expect(await opened((harness) => copies.forEach((copy) => copy(harness)))).toMatchObject(expected);
  });
});
