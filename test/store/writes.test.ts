import { openSync, closeSync, statSync, writeSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { History } from '../../src/core/turns/history.js';
import type { Turn } from '../../src/core/turns/turn.js';
import { COMMIT_EVERY_MS, Database } from '../../src/store/database.js';
import { Lookup } from '../../src/store/lookup.js';
import { databasePath } from '../../src/store/paths.js';
import { SMALL_FILE_BYTES } from '../../src/store/schema/upgrade.js';
import { loadTurns, saveTurns } from '../../src/store/turns.js';
import { arbitraryJournal } from '../support/arbitrary-facts.js';
import { tempDir } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import { Journal } from '../support/journal.js';
import { longTurn } from '../support/long-turn.js';
import { factsOf, recordingNames, rowsOf } from '../support/recordings.js';
import type { Fact } from '../../src/journal/facts.js';

describe('a turn comes back from the store as it went in', () => {
  function roundTrip() {
    const database = Database.openForWriting(tempDir());
    onTestFinished(() => database.close());
    const again = (turn: Turn) => {
      database.transaction(() => saveTurns(database, [{ run: 1, groupId: 'family', turn }], 0));
      return loadTurns(database, 1, [turn.serial])[0];
    };
    return (facts: Fact[]) => {
      const history = new History('family', 300_000);
      for (const fact of facts) history.add(fact);
      const turns = history.turns.map(({ turn }) => turn).filter(({ life }) => life.stage !== 'provisional');
      expect(turns.map(again)).toEqual(turns);
    };
  }

  test('in every recording, whole and cut in half', () => {
    const check = roundTrip();
    expect(recordingNames.length).toBeGreaterThan(50);
    for (const facts of recordingNames.map((name) => factsOf(rowsOf(name)))) {
      check(facts);
      check(facts.slice(0, facts.length / 2));
    }
  });

  test('with long lists, also when they grow and shrink', () => {
    const check = roundTrip();
    const { facts } = longTurn(new Journal());
    for (const lines of [170, 171, Infinity, 400, 10]) check(facts.slice(0, lines));
    expect(facts.length).toBeGreaterThan(5000);
  });

  test('after any facts', () => {
    const check = roundTrip();
    expect(fc.check(fc.property(arbitraryJournal(NOON), check), { seed: 2, numRuns: 100 }).counterexample).toBeNull();
  });
});

/** An open turn that has made `before` tool calls, and makes one more each second. */
async function working(before: number) {
  const harness = new Harness();
  const journal = harness.journal().start();
  for (let call = 0; call < before; call++) journal.tool(`old_${call}`).toolDone(`old_${call}`);
  for (let second = 1; second <= 60; second++) journal.at(second).tool(`new_${second}`).toolDone(`new_${second}`);
  harness.play(journal.at(60.5).complete());
  await harness.pass(0.25);
  const reader = Database.openForReading(harness.data);
  onTestFinished(() => reader.close());
  const command = new Lookup(reader, harness.clock);
  return { harness, onDisk: () => command.find(journal.turn).record };
}

test('a minute of tool calls writes as little for a large turn as for a small one: under 50 MB an hour', async () => {
  const bytesInAMinute = async (before: number) => {
    const { harness } = await working(before);
    const logSize = () => statSync(`${databasePath(harness.data)}-wal`).size;
    const from = logSize();
    await harness.pass(60);
    return logSize() - from;
  };
  const [small, large] = [await bytesInAMinute(0), await bytesInAMinute(2000)];
  expect(small).toBeGreaterThan(0);
  expect(large).toBeLessThan(Math.min(small * 1.25, 50e6 / 60));
});

test('progress is on disk within seconds and before any scrape, and an ending at once', async () => {
  const { harness, onDisk } = await working(0);
  await harness.pass(3);
  expect([harness.records()[0]!.toolCalls, onDisk().toolCalls]).toEqual([3, 0]);
  await harness.pass(COMMIT_EVERY_MS / 1000 - 3);
  expect(onDisk().toolCalls).toBe(5);
  await harness.pass(2);
  expect([await harness.metric('tool_calls_total'), onDisk().toolCalls]).toEqual([7, 7]);
  await harness.pass(53.25);
  expect(onDisk().outcome).toBe('completed');
});

test('a batch that cannot be committed is undone whole, and its owner is told', () => {
  const database = Database.openForWriting(tempDir());
  onTestFinished(() => database.close());
  database.exec('CREATE TABLE a (key PRIMARY KEY); CREATE TABLE b (key REFERENCES a DEFERRABLE INITIALLY DEFERRED)');
  database.batched(0, () => database.setMeta('first', 1));
  database.batched(1, () => database.setMeta('second', 1));
  database.batched(2, () => database.run('INSERT INTO b VALUES (1)'));
  database.commitBatch();
  expect(() => database.transaction(() => database.setMeta('third', 1))).toThrow('FOREIGN KEY');
  expect(() => database.batched(3, () => database.setMeta('third', 1))).toThrow('FOREIGN KEY');
  database.batched(4, () => database.setMeta('fourth', 1));
  expect(['first', 'second', 'third', 'fourth'].filter((key) => database.meta(key))).toEqual(['first', 'fourth']);
});

test('damage deep in a large file does not hold up the start, and is told soon after', async () => {
  const harness = new Harness();
  harness.stop();
  const database = Database.openForWriting(harness.data);
  database.exec(`CREATE TABLE ballast AS SELECT zeroblob(${SMALL_FILE_BYTES})`);
  database.close();
  const errorsAfterAMinute = async () => {
    harness.restart();
    await harness.pass(60);
    const { errors } = harness.service.health();
    harness.stop();
    return errors;
  };
  expect(await errorsAfterAMinute()).toEqual([]);
  const file = openSync(databasePath(harness.data), 'r+');
  writeSync(file, Buffer.alloc(20_000, 0xff), 0, 20_000, SMALL_FILE_BYTES / 2);
  closeSync(file);
  expect(await errorsAfterAMinute()).toEqual([expect.stringMatching(/turnwatch\.db is damaged .* Move it/)]);
});
