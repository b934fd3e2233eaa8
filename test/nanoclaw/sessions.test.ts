import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import type { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';

function watching(tree: NanoClawTree) {
  const harness = new Harness({ nanoclaw: [tree.root] });
  const play = (journal: Journal, group: string, session?: string) =>
    harness.play(journal, '', join(tree.session(group, session), '.turnwatch', `${journal.run}.jsonl`));
  return { harness, play };
}

test('new groups and sessions are found, and shown by name', async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family').group('ag-9', 'On Claude', 'claude');
  tree.session('ag-9');
  const { harness, play } = watching(tree);
  await harness.pass(1);
  expect(harness.service.health().groups).toEqual(['Family']);

  tree.group('ag-2', ' Work\n\u001b[31m\u202eteam ').group('ag-3', 'family');
  for (const [group, session] of [
    ['ag-1', 'a'],
    ['ag-1', 'b'],
    ['ag-2', 'a'],
    ['ag-3', 'a'],
    ['ag-unnamed', 'a'],
  ] as const)
    play(harness.journal().start().complete(), group, session);
  await harness.pass(1);
  expect(
    harness
      .records()
      .map(({ group }) => group)
      .sort(),
  ).toEqual(['Family', 'Family', 'Work [31m team', 'ag-unnamed', 'family (ag-3)']);
});

test('among 3,000 sessions, an old one that wakes is found within 20 s', async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  for (let session = 0; session < 3000; session++) tree.session('ag-1', `sess-${session}/.turnwatch`);
  const { harness, play } = watching(tree);
  await harness.pass(30);
  play(harness.journal().start().until(60), 'ag-1', 'sess-1500');
  await harness.pass(20);
  expect(harness.records()).toMatchObject([{ outcome: 'open' }]);
});

test("a session's journal folder that is a link to another group's is refused", async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family').group('ag-2', 'Evil');
  const { harness, play } = watching(tree);
  play(harness.journal().start().complete(), 'ag-1');
  await harness.pass(1);
  symlinkSync(join(tree.session('ag-1'), '.turnwatch'), join(tree.session('ag-2'), '.turnwatch'));
  symlinkSync(tree.session('ag-1'), join(tree.session('ag-2'), '../linked'));
  await harness.pass(1);
  expect(harness.records().map(({ group }) => group)).toEqual(['Family']);
  expect(await harness.metric('refusals_total', { reason: 'not_a_file' })).toBe(2);
});

test('a Codex group that is active and writes no journal is unwatched, until it does', async () => {
  const tree = new NanoClawTree();
  for (const name of ['blind', 'fine', 'asleep', 'changed', 'scripted'])
    tree.group(name, name).active(name, name === 'asleep' ? NOON - 2 * 86_400_000 : NOON);
  tree.group('claude', 'claude', 'claude').active('claude', NOON);
  const { harness, play } = watching(tree);
  for (const group of ['fine', 'scripted']) play(harness.journal().start().complete(), group);
  play(harness.journal().add({ type: 'disabled' }), 'changed');
  await harness.pass(100);
  harness.append(write(join(tree.session('scripted', 'task'), '.heartbeat'), ''), '');
  await harness.pass(20);
  const unwatched = async () => (await harness.page()).match(/(?<=group_unwatched\{group=")\w+(?="\} 1)/g);
  expect(await unwatched()).toEqual(['blind', 'changed']);
  play(harness.journal().start().complete(), 'blind');
  await harness.pass(20);
  expect(await unwatched()).toEqual(['changed']);
});
