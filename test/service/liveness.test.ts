import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Harness, NOON } from '../support/harness.js';
import { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';

const HOUR = 3600_000;
const outcomes = (harness: Harness) => harness.records().map(({ outcome }) => outcome);

test.each([
  ['file times lag by 15 s', -15_000, 0],
  ["file times and the container's clock lag by hours", -3 * HOUR, -3 * HOUR],
  ["file times and the container's clock lag by days", -72 * HOUR, -72 * HOUR],
  ["file times and the container's clock are hours ahead", 3 * HOUR, 3 * HOUR],
])('when %s, a stall is told on time and its silence is right in the API', async (_, files, container) => {
  const harness = new Harness();
  harness.fileTimeOffset = files;
  harness.play(new Journal(NOON + container).start().until(320));
  await harness.pass(302);
  expect(harness.sent).toMatchObject([{ kind: 'turn_silent', at: expect.closeTo(300.5, -0.3) }]);
  const response = await (await harness.app()).inject('/api/turns');
  expect(response.json()).toMatchObject([{ outcome: 'open', silenceSeconds: 302 }]);
});

test.each([HOUR, -HOUR])(
  "a wall clock that jumps by %d ms between two heartbeats moves no turn's silence",
  async (jump) => {
    const harness = new Harness();
    harness.play(harness.journal().start().until(60));
    await harness.pass(12);
    harness.clock.wallMs += jump;
    await harness.pass(1);
    expect(harness.records()).toMatchObject([{ silenceSeconds: 13 }]);
  },
);

test('a dead journal with a fresh file time is not told as a live stall', async () => {
  const harness = new Harness();
  await harness.pass(1);
  const journal = new Journal(NOON - HOUR).start().until(400);
  harness.append(harness.pathOf(journal), journal.text());
  await harness.pass(15);
  expect(outcomes(harness)).toEqual(['vanished']);
  expect(harness.sent.map(({ kind }) => kind)).not.toContain('turn_silent');
});

describe('a new journal in a NanoClaw session', () => {
  const runOf = (seconds: number, process: string) =>
    `${NOON + seconds * 1000}-${process.repeat(6)}${100_000 + seconds}`;
  function session() {
    const tree = new NanoClawTree().group('ag-1', 'Family');
    const harness = new Harness({ nanoclaw: [tree.root] });
    const pathOf = (run: string, name = 'sess-1') => join(tree.session('ag-1', name), '.turnwatch', `${run}.jsonl`);
    const play = (process: string, script: (journal: Journal) => Journal, name?: string) => {
      const journal = script(harness.journal({ run: runOf(harness.clock.monotonicMs / 1000, process) }));
      return harness.play(journal, '', pathOf(journal.run, name));
    };
    return { harness, pathOf, play };
  }

  test.each([
    ['while the service runs', false],
    ['that began while the service was down', true],
  ])("ends the dead container's turn at once, %s", async (_, down) => {
    const { harness, play } = session();
    play('a', (journal) => journal.start([11]).until(10));
    await harness.pass(12);
    if (down) harness.stop();
    play('b', (journal) => journal.start([11]).until(20));
    await harness.pass(0.25);
    if (down) harness.restart();
    await harness.pass(0.5);
    expect(outcomes(harness)).toEqual(['open', 'vanished']);
  });

  test.each([
    ['of the same process, which runs two queries', 'a', 'sess-1'],
    ['of another session', 'b', 'sess-2'],
  ])('%s ends nothing', async (_, process, name) => {
    const { harness, play } = session();
    play('a', (journal) => journal.start().until(30).complete());
    await harness.pass(12);
    play(process, (journal) => journal.start().until(30), name);
    await harness.pass(20);
    expect(outcomes(harness)).toEqual(['open', 'completed']);
    expect([harness.sent, await harness.metric('turns_total', { outcome: 'vanished' })]).toEqual([[], 0]);
  });

  test('ends no turn whose end is still to be read, in the same file or the next', async () => {
    const { harness, pathOf } = session();
    const old = new Journal(NOON - 30_000, { run: runOf(-30, 'a') }).start();
    for (let call = 0; call < 1000; call++) old.tool(`call_${call}`).toolDone(`call_${call}`);
    const [header] = old.text().split('\n');
    harness.append(pathOf(old.run), old.text());
    const firstFile = old.text().length;
    harness.append(pathOf(`${old.run}_0001`), `${header}\n${old.at(5).complete().text().slice(firstFile)}`);
    harness.append(
      pathOf(runOf(0, 'b')),
      harness
        .journal({ run: runOf(0, 'b') })
        .start()
        .text(),
    );
    await harness.pass(1);
    expect(outcomes(harness)).toEqual(['open', 'completed']);
    expect(await harness.metric('turns_total', { outcome: 'vanished' })).toBe(0);
  });

  test('is wrong about an older journal that speaks again only once', async () => {
    const { harness, play } = session();
    play('a', (journal) => journal.start().until(60));
    await harness.pass(12);
    play('b', (journal) => journal.start().complete());
    await harness.pass(4);
    for (let second = 0; second < 20; second++) {
      await harness.pass(1);
      expect(outcomes(harness)).toEqual(['completed', 'open']);
    }
  });
});
