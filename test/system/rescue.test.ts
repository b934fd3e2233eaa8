import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { RescueKind } from '../../src/journal/format.js';
import { factsIn, recordsIn } from '../support/codex.js';
import { makeTempDir, write } from '../support/files.js';
import { Host } from '../support/nanoclaw-host.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { CODEX, freePort, turnwatch } from '../support/processes.js';
import { playScene, SCENES } from '../support/rescue-table.js';

/** NanoClaw's 600 s become 15 s. */
const MS_PER_SECOND = 25;
const ERROR = expect.stringMatching(/^Error: /);
const TIMEOUT = expect.stringMatching(/^Error: Turn timed out/);
const ANSWER = 'answered MARK_PROMPT';
const BOTH = 'answered MARK_PROMPT MARK_FOLLOW_UP';

const root = makeTempDir();
const trees = {
  on: new NanoClawTree(undefined, join(root, 'on')),
  off: new NanoClawTree(undefined, join(root, 'off')),
};
beforeAll(async () => {
  await turnwatch(['install', trees.on.root, '--rescue', '--ack-timeout', String((60 * MS_PER_SECOND) / 1000)]);
  await turnwatch(['install', trees.off.root]);
});
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

async function play(name: keyof typeof SCENES, tree: NanoClawTree) {
  const host = new Host(tree, 'ag-1', name.replace(/\W/g, '-'));
  const seen = await playScene(SCENES[name], {
    queue: host,
    codex: CODEX,
    msPerSecond: MS_PER_SECOND,
    start: (env) => host.start(env, 600 * MS_PER_SECOND),
    kill: () => host.kill(),
  });
  const facts = factsIn(host.journals).flat();
  const acts = facts.flatMap((fact) => (fact.type === 'rescued' ? fact.kind : []));
  return { ...seen, replies: seen.replies.map(({ text }) => text), acts, facts, records: recordsIn(host.journals) };
}

test.concurrent.for<[keyof typeof SCENES, without: unknown[], rescued: unknown[], RescueKind[], also?: object]>([
  [
    'a busy turn of 11 minutes',
    [TIMEOUT],
    [ANSWER],
    ['timer_extended'],
    { commands: [...Array(22).keys()].map(String) },
  ],
  ['the silent socket', [TIMEOUT], [BOTH], ['reconnected'], { history: ['MARK_PROMPT', 'MARK_FOLLOW_UP'] }],
  [
    'a follow-up in a turn that dies',
    [TIMEOUT],
    [TIMEOUT, BOTH],
    ['requeued'],
    { history: ['MARK_PROMPT', 'MARK_FOLLOW_UP'] },
  ],
  ['a 405 upgrade', [ERROR], [ANSWER], ['retry_waited']],
  ['a model that thinks for four minutes', [ANSWER], [ANSWER], [], { requests: 1 }],
  ["a sub-agent's answer", ['from the sub-agent'], [ANSWER], ['subagent_ignored']],
  // NanoClaw itself delivers the prompt again, with or without rescue.
  [
    'a follow-up in a container that is killed',
    [ANSWER],
    [BOTH],
    [],
    { history: ['MARK_PROMPT', 'MARK_PROMPT', 'MARK_FOLLOW_UP'] },
  ],
  ['a 503 blip', [ERROR], [ANSWER], ['retry_waited']],
  ['a dropped stream', [ERROR], [ANSWER], ['retry_waited']],
  [
    'a rejected key',
    [expect.stringMatching(/^Error: Reconnecting... 2\/5/)],
    [expect.stringMatching(/^Error: Reconnecting... 2\/5/)],
    [],
  ],
])('%s', async ([name, without, rescued, acts, also], { expect }) => {
  const [off, on] = await Promise.all([play(name, trees.off), play(name, trees.on)]);
  expect(off.replies).toEqual(without);
  expect(on).toMatchObject({ replies: rescued, acts, ...also });
  expect(on.facts.findLast(({ type }) => type === 'rescue_rules')).toMatchObject({ off: [] });
  const turns = on.records.filter(({ parentId }) => !parentId);
  expect(turns.flatMap(({ rescues }) => rescues.map(({ kind }) => kind))).toEqual(acts);
  expect(turns.flatMap(({ steers }) => steers).filter(({ fate }) => fate === 'lost')).toEqual([]);
  expect(turns.filter(({ outcome }) => outcome === 'interrupted')).toEqual([]);
  expect(JSON.stringify(on.facts)).not.toContain('MARK_');
});

/** A tree with rescue that is then changed. Returns what the 503 blip comes to in it, and what doctor says. */
async function afterChange(name: string, change: (tree: NanoClawTree) => void) {
  const tree = new NanoClawTree(undefined, join(root, name)).group('ag-1', 'Family');
  await turnwatch(['install', tree.root, '--rescue']);
  change(tree);
  const { replies } = await play('a 503 blip', tree);
  return { replies, doctor: (await turnwatch(['doctor', tree.root, '--port', String(await freePort())])).stdout };
}

test.concurrent(
  'with its bundle broken, NanoClaw goes on as without rescue, and is still watched',
  async ({ expect }) => {
    const seen = await afterChange('broken', ({ providers }) =>
      write(join(providers, 'turnwatch/rescue.js'), 'export {'),
    );
    expect(seen.replies).toEqual([ERROR]);
    expect(seen.doctor).toMatch(/ok +Family is writing journals[^]*FAIL +Family last ran without rescue/);
  },
);

test.concurrent(
  'where the queues have moved, as in current NanoClaw, requeued switches off alone',
  async ({ expect }) => {
    const seen = await afterChange('moved', ({ providers }) => {
      renameSync(join(providers, '../db'), join(providers, '../mailbox'));
      for (const file of ['poll-loop.ts', 'formatter.ts'].map((name) => join(providers, '..', name)))
        write(file, readFileSync(file, 'utf8').replaceAll('./db/', './mailbox/'));
    });
    expect(seen.replies).toEqual([ANSWER]);
    expect(seen.doctor).toContain('live rules in Family: subagent_ignored, retry_waited, timer_extended, reconnected.');
    expect(seen.doctor).toMatch(/FAIL +Rescue has switched off in Family: requeued\./);
  },
);
