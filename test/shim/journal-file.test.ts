import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Fact } from '../../src/journal/facts.js';
import { fromOneProcess } from '../../src/journal/names.js';
import { JournalFile, newRunId } from '../../src/shim/journal-file.js';
import { NOON } from '../support/clock.js';
import { tempDir } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { recordsOf } from '../support/recordings.js';

const factsIn = (path: string) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Fact);

/** Has the shim write the journal, and lets `harm` at its file before the last `left` facts. */
function written(journal: Journal, left: number, harm: (path: string) => void) {
  const file = new JournalFile(join(tempDir(), 'family'), journal.run);
  for (const facts of [journal.facts.slice(0, -left), journal.facts.slice(-left)]) {
    if (facts[0]!.n > 0) harm(file.path);
    for (const fact of facts) file.add(fact);
    file.flush();
  }
  file.close();
  return file.path;
}

test.each<[string, (path: string) => void]>([
  ['deleted', (path) => rmSync(path)],
  ['deleted with its folder', (path) => rmSync(dirname(path), { recursive: true })],
  ['moved away with its folder', (path) => renameSync(dirname(path), `${dirname(path)}.old`)],
  ['cut short', (path) => truncateSync(path, 500)],
  ['blown up', (path) => truncateSync(path, 2 ** 31)],
  [
    'replaced by a copy',
    (path) => {
      copyFileSync(path, `${path}.copy`);
      renameSync(`${path}.copy`, path);
    },
  ],
])('a journal that is %s goes on in a new file, which holds the open turn whole', (_, harm) => {
  const journal = new Journal(NOON).stall();
  const path = written(journal, 20, harm);
  expect(path).toMatch(/_0001\.jsonl$/);
  expect(factsIn(path)).toEqual(journal.facts);
});

test('after a long run the new file is small, and has the open turn with no gap', () => {
  const journal = new Journal(NOON);
  for (let turn = 0; turn < 2000; turn++) journal.start([turn]).complete();
  const path = written(journal.stall(), 20, rmSync);
  expect(statSync(path).size).toBeLessThan(530_000);
  const records = recordsOf(factsIn(path));
  const stalled = records.find(({ id }) => id === journal.turn);
  expect(stalled).toMatchObject({ outcome: 'timeout', incomplete: false, steers: [{ fate: 'lost' }] });
  expect(records.filter((record) => record !== stalled && record.outcome !== 'completed')).toEqual([]);
});

test('a turn too long to hold is still open in the new file, with its messages, and says that facts are missing', () => {
  const journal = new Journal(NOON).start([11]).steer([13]);
  for (let second = 1; second < 5000; second++) journal.at(second).output();
  expect(recordsOf(factsIn(written(journal, 1, rmSync)))).toMatchObject([
    {
      id: journal.turn,
      outcome: 'open',
      incomplete: true,
      codexVersion: '0.155.1',
      prompt: { messages: [11] },
      steers: [{ messages: [13] }],
    },
  ]);
});

test('a journal rolls over at 64 MB, and no fact is in neither file', () => {
  const folder = tempDir();
  const file = new JournalFile(folder, 'run');
  const messages = Array.from({ length: 200 }, () => 1e11);
  let n = 0;
  for (; file.path.endsWith('run.jsonl'); n++) {
    file.add({ type: 'prompt', messages, n, wall: 0, mono: 0 });
    if (n % 100 === 0) file.flush();
  }
  file.close();
  expect(readdirSync(folder)).toEqual(['run.jsonl', 'run_0001.jsonl']);
  const first = readFileSync(join(folder, 'run.jsonl'), 'latin1');
  expect(Math.round(first.length / 2 ** 20)).toBe(64);
  expect(first.slice(-100)).toContain(`"n":${n - 1},`);
  expect(factsIn(file.path).at(-1)!.n).toBe(n - 1);
});

test("a run's id tells whether the same process began another", () => {
  expect(fromOneProcess(newRunId(NOON), newRunId(NOON + 1))).toBe(true);
  expect(fromOneProcess(newRunId(NOON), `${NOON}-nfflno9qhyj9`)).toBe(false);
  expect(fromOneProcess('run', 'run')).toBe(false);
});
