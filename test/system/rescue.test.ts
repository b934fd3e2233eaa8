import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { RescueKind } from '../../src/journal/format.js';
import { factsIn, recordsIn } from '../support/codex.js';
import { makeTempDir } from '../support/files.js';
import { Host } from '../support/nanoclaw-host.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { CODEX, turnwatch } from '../support/processes.js';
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
  expect(JSON.stringify(on.facts)).not.toContain('MARK_');
});
