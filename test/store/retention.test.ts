import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Database } from '../../src/store/database.js';
import { prune } from '../../src/store/retention.js';
import { Mirror } from '../../src/store/turn-index/mirror.js';
import { DAY_MS } from '../../src/time-units.js';
import { Harness, NOON } from '../support/harness.js';
import type { Journal } from '../support/journal.js';

const manyTurns = (count: number) => (journal: Journal) => {
  for (let turn = 0; turn < count; turn++) journal.at(turn).start().complete();
  journal.stop();
};

async function withTurns(count: number) {
  const harness = new Harness();
  return { harness, journal: await harness.load(manyTurns(count)) };
}

/** How many turns are listed, and how many have been counted. */
const turnsOf = async (harness: Harness) => [
  harness.service.lookup.page({ limit: 1 }).total,
  await harness.metric('turns_total'),
];

async function runFor(harness: Harness, days: number) {
  harness.clock.advance(days * DAY_MS);
  await harness.pass(1);
  return turnsOf(harness);
}

async function restartAt(harness: Harness, days: number) {
  harness.stop();
  harness.clock.wallMs = NOON + days * DAY_MS;
  harness.restart();
  await harness.pass(1);
  return turnsOf(harness);
}

function whileStopped<T>(harness: Harness, use: (database: Database) => T): T {
  harness.stop();
  const database = Database.openForWriting(harness.data);
  const result = use(database);
  database.close();
  harness.restart();
  return result;
}

test('turns go after 30 days and give their space back, and the totals stay', async () => {
  const { harness } = await withTurns(10_000);
  expect(await runFor(harness, 29)).toEqual([10_000, 10_000]);
  const size = await harness.metric('store_size_bytes');
  expect(await runFor(harness, 2)).toEqual([0, 10_000]);
  expect(await harness.metric('store_size_bytes')).toBeLessThan(size / 2);
  expect(harness.service.lookup.choices().models).toEqual([]);
});

test('a pruned turn is never read in again, whether its journal stayed, was copied, or came back much later', async () => {
  const { harness, journal } = await withTurns(3);
  expect(await runFor(harness, 31)).toEqual([0, 3]);
  const copy = harness.append(harness.pathOf(journal).replace('.jsonl', '-copy.jsonl'), journal.text());
  expect(await runFor(harness, 1)).toEqual([0, 3]);
  for (const path of [harness.pathOf(journal), copy]) rmSync(path);
  await runFor(harness, 0);
  await runFor(harness, 40);
  const left = 'SELECT 1 FROM runs UNION ALL SELECT 1 FROM cursors UNION ALL SELECT 1 FROM turn_blocks';
  expect(whileStopped(harness, (database) => database.all(left))).toEqual([]);
  harness.append(harness.pathOf(journal), journal.text());
  expect(await runFor(harness, 1)).toEqual([0, 3]);

  // What the same process writes after that, in a file of its own, is new.
  rmSync(harness.pathOf(journal));
  await runFor(harness, 0);
  await runFor(harness, 40);
  const carriedOn = harness.journal({ run: journal.run }).at(100).start().complete();
  harness.append(harness.pathOf(journal).replace('.jsonl', '_0001.jsonl'), carriedOn.text());
  expect(await runFor(harness, 0)).toEqual([1, 4]);
  // The ledger can still have rows about the two runs that were pruned, so their keys are not given out again.
  expect(harness.service.lookup.find(carriedOn.turn).run).toBe(3);
});

test('a group past its cap keeps only its newest turns, and other groups keep theirs', async () => {
  const { harness, journal } = await withTurns(300);
  await harness.load(manyTurns(10), 'work');
  const retention = { now: NOON, days: 30, maxPerGroup: 10 };
  whileStopped(harness, (database) => [...prune(database, new Mirror(database), retention)]);
  expect(await runFor(harness, 0)).toEqual([20, 310]);
  expect(harness.service.lookup.list({ group: 'family', limit: 1 })[0]!.turn.id).toBe(journal.turn);
});

describe('a wall clock that is wrong', () => {
  test.each([400, -20_000])('by %i days for one start destroys no history, and hides no later turn', async (days) => {
    const { harness, journal } = await withTurns(3);
    rmSync(harness.pathOf(journal));
    await harness.pass(1);
    expect(await restartAt(harness, days)).toEqual([3, 3]);
    expect(await runFor(harness, 0.5)).toEqual([3, 3]);
    await restartAt(harness, 1);
    await harness.load(manyTurns(2));
    expect(await turnsOf(harness)).toEqual([5, 5]);
  });

  test('is believed after a day of running, restarts included, as after a long time switched off', async () => {
    const { harness } = await withTurns(3);
    await restartAt(harness, 60);
    expect(await runFor(harness, 0.6)).toEqual([3, 3]);
    expect(await restartAt(harness, 61)).toEqual([3, 3]);
    expect(await runFor(harness, 0.6)).toEqual([0, 3]);
  });

  test('for so long that everything was pruned hides no later turn either', async () => {
    const { harness, journal } = await withTurns(3);
    rmSync(harness.pathOf(journal));
    await restartAt(harness, 400);
    expect(await runFor(harness, 2)).toEqual([0, 3]);
    await restartAt(harness, 3);
    await harness.load(manyTurns(2));
    expect(await turnsOf(harness)).toEqual([2, 5]);
  });

  test("and left format 1's mark in the future hides no turn, now or when that time comes", async () => {
    const harness = new Harness();
    whileStopped(harness, (database) => database.setMeta('forgotten before', NOON + 10 * DAY_MS));
    await harness.load(manyTurns(2));
    expect(await turnsOf(harness)).toEqual([2, 2]);
    expect(whileStopped(harness, (database) => database.meta('forgotten before'))).toBeLessThan(NOON - 29 * DAY_MS);
  });
});
