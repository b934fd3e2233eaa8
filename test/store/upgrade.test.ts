import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test, vi } from 'vitest';
import type { TurnRecord } from '../../src/core/turns/record.js';
import { Database } from '../../src/store/database.js';
import { databasePath } from '../../src/store/paths.js';
import { ExportQueue } from '../../src/store/export-queue.js';
import { Lookup } from '../../src/store/lookup.js';
import { FakeClock } from '../support/clock.js';
import { totalsIn } from '../support/exposition.js';
import { ROOT, tempDir, write } from '../support/files.js';
import { Harness } from '../support/harness.js';

// The first release was killed with turns open, notices unsent and nothing exported. `expected.json` has what it showed
// at that moment, and what it showed when it was started again and had read the rest of the journals.

interface Shown {
  records: TurnRecord[];
  totals: string[];
}

const FIXTURE = join(ROOT, 'test/fixtures/format-1/killed');
const expected = JSON.parse(readFileSync(join(FIXTURE, 'expected.json'), 'utf8')) as {
  linesRead: Record<string, number>;
  unexported: number;
  notices: { turnId: string }[];
  atUpgrade: Shown;
  atEnd: Shown;
};
/** The model put it in the name of a resource tool. */
const SECRET = 'MARK_hunter2';
const WAL_FRAME_BYTES = 24 + 4096;

/** A database's two files, as a kill would leave them. */
type Image = { file: Buffer; wal: Buffer };

function imageOf(data: string): Image {
  const path = databasePath(data);
  return { file: readFileSync(path), wal: existsSync(`${path}-wal`) ? readFileSync(`${path}-wal`) : Buffer.alloc(0) };
}

function restore({ file, wal }: Image, data = tempDir()) {
  write(databasePath(data), file);
  write(`${databasePath(data)}-wal`, wal);
  return data;
}

const filesWithSecret = (data: string) =>
  readdirSync(data).filter((name) => readFileSync(join(data, name)).includes(SECRET));

function writeJournals(harness: Harness, part: (lines: string[], read: number) => string[]) {
  for (const [path, read] of Object.entries(expected.linesRead)) {
    const lines = readFileSync(join(FIXTURE, 'journals', path), 'utf8').split(/(?<=\n)/);
    harness.append(join(harness.journals, path), part(lines, read).join(''));
  }
}

async function upgraded() {
  const harness = new Harness();
  harness.stop();
  rmSync(harness.data, { recursive: true });
  restore(imageOf(FIXTURE), harness.data);
  writeJournals(harness, (lines, read) => lines.slice(0, read));
  harness.restart();
  await harness.pass(0.25);
  return harness;
}

/** Of the totals, those of the metrics that the first release had. */
async function shownBy(harness: Harness): Promise<Shown> {
  const metricOf = (sample: string) => /^\w+/.exec(sample)![0];
  const released = new Set(expected.atEnd.totals.map(metricOf));
  const totals = totalsIn(await harness.page()).filter((sample) => released.has(metricOf(sample)));
  return sorted({ records: harness.records(), totals });
}

const sorted = ({ records, totals }: Shown): Shown => ({ records, totals: totals.toSorted() });

test('turns and totals are as they were, and open turns carry on without anything counting twice', async () => {
  const harness = await upgraded();
  expect(await shownBy(harness)).toMatchObject(sorted(expected.atUpgrade));
  harness.stop();
  writeJournals(harness, (lines, read) => lines.slice(read));
  harness.restart();
  await harness.pass(0.25);
  // A turn that ends now can have an HTTP status where the first release found none.
  const records = expected.atEnd.records.map(({ httpStatus, ...rest }) => ({
    ...rest,
    ...(httpStatus && { httpStatus }),
  }));
  expect(await shownBy(harness)).toMatchObject({ ...sorted(expected.atEnd), records });
});

test('the notices that were waiting are sent, once', async () => {
  const harness = await upgraded();
  await harness.pass(11);
  // Those about turns that had ended come as one summary.
  const naming = (turnId: string) => harness.sent.filter((notice) => JSON.stringify(notice).includes(turnId));
  expect(expected.notices.map(({ turnId }) => naming(turnId).length)).toEqual([1, 1, 1, 1, 1]);
});

test("the resource tools' names are gone from the files, free pages included, as soon as they are open", () => {
  const data = restore(imageOf(FIXTURE));
  const old = new DatabaseSync(databasePath(data));
  old.exec('CREATE TABLE pruned AS SELECT body FROM turns; DROP TABLE pruned; PRAGMA wal_checkpoint');
  const image = imageOf(data);
  old.close();
  const copy = restore(image);
  expect(filesWithSecret(copy)).toEqual(['turnwatch.db', 'turnwatch.db-wal']);

  const database = Database.openForWriting(copy);
  expect(filesWithSecret(copy)).toEqual([]);
  const turns = new Lookup(database, new FakeClock()).list({ limit: 100 });
  expect(turns.flatMap(({ turn }) => turn.items).filter(({ name }) => name === 'read_mcp_resource')).toHaveLength(3);
  database.close();
});

test('with no room to rewrite the file, it opens all the same, and is rewritten at the next start', () => {
  const data = restore(imageOf(FIXTURE));
  const exec = Reflect.get(Database.prototype, 'exec');
  const spy = vi.spyOn(Database.prototype, 'exec').mockImplementation(function (this: Database, sql) {
    if (sql === 'VACUUM') throw new Error('database or disk is full');
    exec.call(this, sql);
  });
  const told: string[] = [];
  const open = () => {
    const database = Database.openForWriting(data, (news) => told.push(news));
    const pending = database.meta('needs rewriting');
    database.close();
    return pending;
  };
  const first = open();
  spy.mockRestore();
  expect([first, open(), filesWithSecret(data)]).toEqual([1, 0, []]);
  expect(told).toEqual([expect.stringContaining('disk is full')]);
});

test('a command reads format 1 without changing it', () => {
  const data = restore(imageOf(FIXTURE));
  const database = Database.openForReading(data);
  const found = new Lookup(database, new FakeClock()).list({ outcome: 'failure', limit: 100 });
  database.close();
  expect(found.map(({ record }) => record)).toMatchObject(expected.atUpgrade.records.filter(({ failure }) => failure));
  expect(imageOf(data).file.equals(imageOf(FIXTURE).file)).toBe(true);
});

/** What is on disk before each statement of an upgrade, and part of the way through each write to the log. */
function imagesDuringUpgrade(): Image[] {
  const data = restore(imageOf(FIXTURE));
  const images = [imageOf(data)];
  const look = () => {
    const [last, now] = [images.at(-1)!, imageOf(data)];
    if (now.file.equals(last.file) && now.wal.equals(last.wal)) return;
    for (
      let cut = last.wal.length + 100;
      now.file.equals(last.file) && cut < now.wal.length;
      cut += 7 * WAL_FRAME_BYTES
    )
      images.push({ file: now.file, wal: now.wal.subarray(0, cut) });
    images.push(now);
  };
  const spies = (['run', 'all', 'exec'] as const).map((method) => {
    const original = Database.prototype[method] as (...values: unknown[]) => never;
    return vi.spyOn(Database.prototype, method).mockImplementation(function (this: Database, ...values: unknown[]) {
      look();
      return original.apply(this, values);
    });
  });
  Database.openForWriting(data).close();
  for (const spy of spies) spy.mockRestore();
  return images;
}

function contentsAfterOpening(image: Image) {
  const data = restore(image);
  const database = Database.openForWriting(data);
  const tables = database.all<{ name: string }>(`SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name`);
  const contents = {
    rows: JSON.stringify(tables.map(({ name }) => [name, database.all(`SELECT * FROM ${name}`)])),
    unexported: new ExportQueue(database).due(0, 100).length,
    counted: new ExportQueue(database).size().waiting,
    leaks: filesWithSecret(data),
  };
  database.close();
  return contents;
}

test('an upgrade that is killed at any point is finished by the next start, with nothing lost', () => {
  const [untouched, ...killed] = imagesDuringUpgrade();
  const whole = contentsAfterOpening(untouched!);
  expect(whole).toMatchObject({ unexported: expected.unexported, counted: expected.unexported, leaks: [] });
  expect(killed.length).toBeGreaterThan(15);
  for (const image of killed) expect(contentsAfterOpening(image)).toEqual(whole);
});
