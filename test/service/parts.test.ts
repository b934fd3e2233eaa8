import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Fact } from '../../src/journal/facts.js';
import { journalName } from '../../src/journal/names.js';
import { JournalFile } from '../../src/shim/journal-file.js';
import { Harness } from '../support/harness.js';
import type { Journal } from '../support/journal.js';

const textOf = (facts: Fact[]) => facts.map((fact) => `${JSON.stringify(fact)}\n`).join('');
const verdicts = (harness: Harness) => harness.records(5000).map(({ outcome, incomplete }) => [outcome, incomplete]);

/** Has the real shim write the journal as its facts fall due, up to that second. */
function shimFor(harness: Harness, journal: Journal) {
  const file = new JournalFile(join(harness.journals, 'family'), journal.run);
  let next = 0;
  return async (seconds: number) => {
    while (harness.clock.monotonicMs < seconds * 1000) {
      while (journal.facts[next] && journal.facts[next]!.mono <= harness.clock.monotonicMs)
        file.add(journal.facts[next++]!);
      file.flush();
      file.close();
      await harness.pass(1);
    }
  };
}

test.each([
  ['is running', false],
  ['never saw it', true],
])('a live journal is deleted while the service %s: every turn is stored, and the stall is told', async (_, down) => {
  const harness = new Harness();
  const journal = harness.journal();
  for (let turn = 0; turn < 6; turn++) journal.at(turn).start().complete();
  const until = shimFor(harness, journal.at(10).start().until(320).complete());
  if (down) harness.stop();
  for (const second of [2, 100]) {
    await until(second);
    rmSync(join(harness.journals, 'family'), { recursive: true });
  }
  if (down) harness.restart();
  await until(325);
  expect(readdirSync(join(harness.journals, 'family'))).toEqual([journalName(journal.run, 2)]);
  expect(verdicts(harness)).toEqual(Array.from({ length: 7 }, () => ['completed', false]));
  expect(harness.sent[0]).toMatchObject({ kind: 'turn_silent', at: expect.closeTo(310.5, -0.5) });
  expect(await harness.metric('refusals_total')).toBe(0);
});

test("a run's files are read in order, however they are listed and however long the earlier ones are", async () => {
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }), fc.boolean(), async (order, restart) => {
      const harness = new Harness({ receivers: [] });
      const journal = harness.journal();
      for (let turn = 0; turn < 300; turn++) journal.start().complete();
      const cuts = [1, 1500, 1507, 2600, journal.facts.length];
      if (restart) {
        harness.append(harness.pathOf(journal), textOf(journal.facts.slice(0, 20)));
        await harness.pass(1);
        harness.restart();
      }
      for (const part of order) {
        const path = join(harness.journals, 'family', journalName(journal.run, part));
        const resumed = restart && part === 0;
        const facts = journal.facts.slice(resumed ? 20 : cuts[part], cuts[part + 1]);
        harness.append(path, textOf(resumed ? facts : [journal.facts[0]!, ...facts]));
      }
      await harness.pass(1);
      expect(verdicts(harness)).toEqual(Array.from({ length: 300 }, () => ['completed', false]));
      harness.stop();
    }),
    { seed: 3, numRuns: 6 },
  );
});

test.each([
  [2, 1, 0],
  [2, 0, 1],
  [1, 2, 0],
  [0, 2, 1],
])('files %d, %d and %d of a run that turn up one by one give every turn once, with no gap', async (...order) => {
  const harness = new Harness({ receivers: [] });
  const journal = harness.journal();
  const folder = join(harness.folder, 'elsewhere');
  const file = new JournalFile(folder, journal.run);
  let written = 0;
  const contents = [0, 1, 2].map(() => {
    for (let turn = 0; turn < 450; turn++)
      journal
        .at(journal.mono / 1000 + 0.01)
        .start()
        .complete();
    for (const fact of journal.facts.slice(written, (written = journal.facts.length))) {
      file.add(fact);
      if (fact.type === 'turn_completed') file.flush();
    }
    const text = readFileSync(file.path);
    rmSync(file.path);
    return text;
  });
  file.close();
  for (const part of order) {
    harness.append(join(harness.journals, 'family', journalName(journal.run, part)), contents[part]!);
    await harness.pass(30);
    harness.restart();
  }
  await harness.pass(1);
  expect(verdicts(harness)).toEqual(Array.from({ length: 1350 }, () => ['completed', false]));
  expect(await harness.metric('turns_total')).toBe(1350);
});

test.each([
  ['while the service runs', false],
  ['after a restart', true],
])('facts that follow "closed" are read within a poll, %s', async (_, restart) => {
  const harness = new Harness();
  const journal = harness.journal().start().complete().stop();
  const path = harness.append(harness.pathOf(journal), journal.text());
  await harness.pass(10);
  if (restart) harness.restart();
  await harness.pass(10);
  journal.at(20).add({ type: 'input', input: 2, thread: journal.thread, via: 'start' });
  harness.append(path, textOf(journal.facts.slice(-1)));
  await harness.pass(0.25);
  expect(harness.records().map(({ outcome }) => outcome)).toEqual(['crashed', 'completed']);
});
