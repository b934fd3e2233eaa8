import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/files.js';
import { Harness } from '../support/harness.js';
import { NanoClawTree } from '../support/nanoclaw.js';

async function twoGroups() {
  const tree = new NanoClawTree().group('ag-1', 'Family').group('ag-2', 'Work');
  const harness = new Harness({ nanoclaw: [tree.root] });
  for (const group of ['ag-1', 'ag-2'])
    harness.play(harness.journal().start().complete(), '', join(tree.session(group), '.turnwatch/run.jsonl'));
  await harness.pass(1);
  const shownAfter = async (seconds: number) => {
    await harness.pass(seconds);
    return [...new Set((await harness.page()).match(/(?<=group=")[^"]*/g))].sort();
  };
  return { tree, harness, shownAfter };
}

test('a renamed group keeps its turns under its new name', async () => {
  const { tree, harness, shownAfter } = await twoGroups();
  tree.group('ag-1', 'Home');
  expect(await shownAfter(21)).toEqual(['Home', 'Work']);
  expect(
    harness
      .records()
      .map(({ group }) => group)
      .sort(),
  ).toEqual(['Home', 'Work']);
  expect(await harness.metric('turns_total', { group: 'Home' })).toBe(1);
});

test.each(['groups/ag-1', 'data/v2-sessions/ag-1'])(
  'a group leaves when %s goes, and keeps its name',
  async (folder) => {
    const { tree, harness, shownAfter } = await twoGroups();
    rmSync(join(tree.root, folder), { recursive: true });
    expect(await shownAfter(21)).toEqual(['Work']);
    harness.restart();
    expect(await shownAfter(21)).toEqual(['Work']);
    expect(
      harness
        .records()
        .map(({ group }) => group)
        .sort(),
    ).toEqual(['Family', 'Work']);
  },
);

test('a group whose folder went while the service was down leaves too', async () => {
  const { tree, harness, shownAfter } = await twoGroups();
  harness.stop();
  rmSync(join(tree.root, 'data/v2-sessions/ag-1'), { recursive: true });
  rmSync(join(tree.root, 'groups/ag-1'), { recursive: true });
  harness.restart();
  expect(await shownAfter(1)).toEqual(['Work']);
});

test('a container.json that is caught half written changes nothing', async () => {
  const { tree, shownAfter } = await twoGroups();
  write(join(tree.root, 'groups/ag-1/container.json'), '{"agentGr');
  expect(await shownAfter(21)).toEqual(['Family', 'Work']);
});
