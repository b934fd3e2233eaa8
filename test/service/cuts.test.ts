import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arbitraryJournal } from '../support/arbitrary-facts.js';
import { totalsIn } from '../support/exposition.js';
import { write } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import { Journal } from '../support/journal.js';
import { factsOf, rowsOf } from '../support/recordings.js';
import { THREAD, Wire } from '../support/wire.js';

const bytesOf = (facts: object[]) => Buffer.from(facts.map((fact) => `${JSON.stringify(fact)}\n`).join(''));

const lineEndsOf = (journal: Buffer) => [...journal.keys()].filter((index) => journal[index - 1] === 0x0a);

/** Writes a journal in pieces, and starts the service anew for each. No time passes, so no clock has a say. */
async function readInPieces(journal: Buffer, cuts: number[]) {
  const harness = new Harness({ receivers: [] });
  harness.clock.wallMs = NOON + 86_400_000;
  let from = 0;
  for (const cut of [...cuts, journal.length]) {
    harness.append(join(harness.journals, 'family', 'run.jsonl'), journal.subarray(from, (from = cut)));
    harness.restart();
    await harness.service.step('read');
  }
  const result = { records: harness.records(), totals: totalsIn(await harness.page()) };
  harness.stop();
  return result;
}

test('a journal cut at every byte, with a restart at each, gives the same turns and totals', async () => {
  const journal = bytesOf(factsOf(rowsOf('0.155.1/full-timeout')));
  const whole = await readInPieces(journal, []);
  expect(whole.records).toMatchObject([
    { outcome: 'timeout', retries: [{ hidden: true }], steers: [{ fate: 'lost' }] },
  ]);
  expect(await readInPieces(journal, [...journal.keys()])).toEqual(whole);
}, 180_000);

test.each([
  '0.155.1/silent',
  '0.177.4/subagent',
  '0.177.4/upgrade-405',
  '0.138.0/steer-d-fails',
  '0.155.1/steer-e-interrupt',
  '0.155.1/ws-500',
  '0.155.1/mcp-required-crash',
])('%s gives the same turns and totals with a restart after every fact', async (name) => {
  const journal = bytesOf(factsOf(rowsOf(name)));
  expect(await readInPieces(journal, lineEndsOf(journal))).toEqual(await readInPieces(journal, []));
});

test.each<[string, (wire: Wire) => Wire]>([
  [
    'a quiet tool that yields to a silent model',
    (wire) =>
      wire
        .start()
        .notify('item/started', { item: { type: 'commandExecution' } })
        .wait(310)
        .log('websocket_request')
        .wait(10),
  ],
  [
    'a turn/start that crosses the end of a turn',
    (wire) =>
      wire.start().request('turn/start', { threadId: THREAD }).complete().notify('turn/started', { turnId: 'next' }),
  ],
  ['a start-up that stalls and then succeeds', (wire) => wire.request('thread/start').wait(310).reply({}).start()],
])('%s gives the same totals with a restart after every fact', async (_, script) => {
  const journal = bytesOf(script(new Wire()).stop().facts);
  expect(await readInPieces(journal, lineEndsOf(journal))).toEqual(await readInPieces(journal, []));
});

test('fuzz: any facts among any junk, cut anywhere, give the same turns and no error', async () => {
  await fc.assert(
    fc.asyncProperty(
      arbitraryJournal(NOON - 86_400_000),
      fc.array(fc.tuple(fc.nat(), fc.uint8Array())),
      fc.array(fc.nat(), { maxLength: 6 }),
      async (facts, junk, cuts) => {
        const lines = facts.map((fact) => bytesOf([fact]));
        for (const [at, bytes] of junk)
          lines.splice(1 + (at % lines.length), 0, Buffer.concat([bytes, Buffer.from('\n')]));
        const journal = Buffer.concat(lines);
        const whole = await readInPieces(bytesOf(facts), []);
        const cut = await readInPieces(
          journal,
          cuts.map((at) => at % journal.length).sort((a, b) => a - b),
        );
        const byId = ({ records }: typeof whole) => records.map((record) => JSON.stringify(record)).sort();
        expect(byId(cut)).toEqual(byId(whole));
        expect(cut.totals).toContain(`turnwatch_facts_total ${facts.length - 1}`);
      },
    ),
    { seed: 5, numRuns: 60 },
  );
});

test('CRLF, blank lines and a byte order mark change nothing', async () => {
  const text = new Journal(NOON).stall().text();
  const saved = Buffer.from(`\ufeff${text.replaceAll('\n', ' \r\n\r\n')}`);
  expect(await readInPieces(saved, [])).toEqual(await readInPieces(Buffer.from(text), []));
});

async function twoTurnsRead() {
  const harness = new Harness();
  const journal = harness
    .journal()
    .start()
    .at(1)
    .complete()
    .at(2)
    .start()
    .at(3)
    .complete()
    .at(4)
    .start()
    .at(5)
    .complete();
  await harness.pass(10);
  const path = harness.append(harness.pathOf(journal), journal.text(3));
  await harness.pass(1);
  const turns = async () => {
    await harness.pass(1);
    return [harness.records().length, await harness.metric('turns_total'), await harness.metric('refusals_total')];
  };
  return { harness, journal, path, turns };
}

test('a journal that is rolled back and grows again counts nothing twice', async () => {
  const { journal, path, turns } = await twoTurnsRead();
  write(path, journal.text(1));
  expect(await turns()).toEqual([2, 2, 0]);
  write(path, journal.text());
  expect(await turns()).toEqual([3, 3, 0]);
});

test('a journal that is emptied under a running shim goes on as the same run', async () => {
  const { journal, path, turns } = await twoTurnsRead();
  write(path, journal.text().slice(journal.text(3).length));
  expect(await turns()).toEqual([3, 3, 0]);
});

test('a journal that is replaced by another, longer one is read from its start', async () => {
  const { harness, path, turns } = await twoTurnsRead();
  write(path, harness.journal().stall().text());
  expect(await turns()).toEqual([3, 3, 0]);
});

test('a journal that is deleted keeps its turns, and one that is restored or copied adds none', async () => {
  const { journal, path, turns } = await twoTurnsRead();
  rmSync(path);
  expect(await turns()).toEqual([2, 2, 0]);
  write(path, journal.text(3));
  write(path.replace('.jsonl', '-copy.jsonl'), journal.text(3));
  expect(await turns()).toEqual([2, 2, 0]);
});

test('a burst of turns on one process is kept whole', async () => {
  const harness = new Harness();
  await harness.load((journal) => {
    for (let turn = 0; turn < 5000; turn++) journal.start().complete();
  });
  expect([await harness.metric('turns_total'), await harness.metric('refusals_total')]).toEqual([5000, 0]);
});
