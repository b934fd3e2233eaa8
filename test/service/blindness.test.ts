import { cpSync, renameSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { thresholdsFor } from '../../src/core/incidents/alerts.js';
import { write } from '../support/files.js';
import { Harness, NOON } from '../support/harness.js';
import { recordingServer } from '../support/http.js';
import { NanoClawTree } from '../support/nanoclaw.js';

const RUN = `${NOON}-aaaaaaaaaaaa`;
const LATER_RUN = `${NOON + 1}-bbbbbbbbbbbb`;
const blindIn = (harness: Harness) => harness.service.health().blind.map(({ group, reason }) => `${group} ${reason}`);

/** A NanoClaw install with one Codex group, and the path of a journal in its session. */
function watching(options: ConstructorParameters<typeof Harness>[0] = {}) {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  const harness = new Harness({ nanoclaw: [tree.root], ...options });
  const pathOf = (run: string, group = 'ag-1') => join(tree.session(group), '.turnwatch', `${run}.jsonl`);
  const turn = (run: string) => harness.journal({ run }).start().complete().text();
  return { tree, harness, pathOf, turn };
}

test.each<[string, (path: string, text: string) => unknown]>([
  ['newer_format', (path, text) => write(path, text.replace(/"version":\d+/, '"version":99'))],
  ['too_large', (path, text) => truncateSync(write(path, text), 2 ** 31)],
  ['not_a_file', (path) => write(dirname(path), 'a file in the place of the folder')],
])('a group whose journal is refused as %s is blind, until a later one is read', async (reason, spoil) => {
  const heartbeat = await recordingServer();
  const { harness, pathOf, turn } = watching({ heartbeatUrl: heartbeat.url });
  spoil(pathOf(RUN), turn(RUN));
  await harness.pass(70);
  expect(blindIn(harness)).toEqual([`Family ${reason}`]);
  const response = await (await harness.app()).inject('/healthz');
  expect([response.statusCode, response.json().errors]).toEqual([
    503,
    [expect.stringMatching(/^Family is not watched/)],
  ]);
  expect((await (await harness.app()).inject('/')).body).toContain('Family is not watched');
  expect(await harness.metric('group_blind', { group: 'Family', reason })).toBe(1);
  expect(heartbeat.requests).toEqual([]);
  expect(harness.sent).toMatchObject([{ message: expect.stringContaining('Family') }]);

  if (reason === 'not_a_file') rmSync(dirname(pathOf(RUN)));
  harness.append(pathOf(LATER_RUN), turn(LATER_RUN));
  await harness.pass(50);
  expect(harness.sent).toMatchObject([{}, { closes: true }]);
  expect(harness.service.health().ok).toBe(true);
  expect(await harness.page()).not.toContain('group_blind{');
  expect(heartbeat.requests).toHaveLength(1);
});

test('a refused journal that still grows blinds its group, though a later one is read', async () => {
  const { harness, pathOf, turn } = watching();
  harness.append(pathOf(RUN), turn(RUN).replace(/"version":\d+/, '"version":99'));
  harness.append(pathOf(LATER_RUN), turn(LATER_RUN));
  await harness.pass(1);
  expect(blindIn(harness)).toEqual([]);
  harness.append(pathOf(RUN), '{}\n');
  await harness.pass(1);
  expect(blindIn(harness)).toEqual(['Family newer_format']);
});

test("an agent's junk, and anything in a group on another provider, pages nobody", async () => {
  const { tree, harness, pathOf, turn } = watching();
  tree.group('ag-2', 'On Claude', 'claude');
  harness.append(pathOf(RUN), `${turn(RUN)}not a fact\n`);
  write(pathOf('notes'), 'not a journal\n');
  truncateSync(write(pathOf('zz-dump'), ''), 2 ** 31);
  symlinkSync('nowhere', pathOf('link'));
  write(dirname(pathOf(RUN, 'ag-2')), 'a file');
  await harness.pass(70);
  expect([harness.service.health().ok, harness.sent, harness.records().length]).toEqual([true, [], 1]);
});

test('a group that has lost its shim stays blind through a quiet day, and a restart', async () => {
  const { tree, harness, pathOf, turn } = watching();
  tree.active('ag-1', NOON);
  await harness.pass(6);
  expect(blindIn(harness)).toEqual(['Family no_journal']);
  harness.clock.advance(2 * 86_400_000);
  await harness.pass(20);
  expect(blindIn(harness)).toEqual(['Family no_journal']);
  harness.restart();
  await harness.pass(35);
  expect([blindIn(harness), harness.sent]).toMatchObject([['Family no_journal'], [{ kind: 'group_blind' }]]);
  harness.append(pathOf(RUN), turn(RUN));
  await harness.pass(20);
  expect(blindIn(harness)).toEqual([]);
});

test('a journal that comes a moment after its query, or is deleted once read, is no lost shim', async () => {
  const { tree, harness, pathOf, turn } = watching();
  tree.active('ag-1', NOON);
  await harness.pass(1);
  expect(blindIn(harness)).toEqual([]);
  harness.append(pathOf(RUN), turn(RUN));
  await harness.pass(1);
  rmSync(dirname(pathOf(RUN)), { recursive: true });
  harness.restart();
  await harness.pass(60);
  expect([blindIn(harness), harness.sent]).toEqual([[], []]);
});

test("NanoClaw's rollback, which renames older copies into place, is followed", async () => {
  const { tree, harness, pathOf, turn } = watching();
  harness.append(pathOf(RUN), turn(RUN));
  await harness.pass(1);
  const folders = ['data/v2-sessions', 'groups'].map((folder) => join(tree.root, folder));
  for (const folder of folders) cpSync(folder, `${folder}.saved`, { recursive: true, preserveTimestamps: true });
  for (const folder of folders) renameSync(folder, `${folder}.failed`);
  await harness.pass(1);
  expect(harness.service.health().ok).toBe(false);
  for (const folder of folders) renameSync(`${folder}.saved`, folder);
  harness.append(pathOf(LATER_RUN), turn(LATER_RUN));
  await harness.pass(40);
  expect([harness.records().map(({ group }) => group), harness.sent]).toEqual([['Family', 'Family'], []]);
  expect(harness.service.health().ok).toBe(true);
});

test.each<[string, (path: string, root: string) => () => void]>([
  [
    'its folder is out of reach',
    (_, root) => {
      renameSync(root, `${root}.away`);
      return () => renameSync(`${root}.away`, root);
    },
  ],
  [
    'its journal is refused',
    (path) => {
      const { size } = statSync(path);
      truncateSync(path, 2 ** 31);
      return () => truncateSync(path, size);
    },
  ],
])('an open turn is not taken for dead or silent while %s', async (_, hide) => {
  const { tree, harness, pathOf } = watching();
  const journal = harness.journal({ run: RUN }).start().until(400).complete();
  harness.append(pathOf(RUN), journal.text(0));
  await harness.pass(1);
  const reveal = hide(pathOf(RUN), join(tree.root, 'data/v2-sessions'));
  await harness.pass(400);
  expect([harness.records()[0]!.outcome, harness.sent.length]).toEqual(['open', 1]);
  reveal();
  harness.append(pathOf(RUN), journal.text().slice(journal.text(0).length));
  await harness.pass(1);
  expect([harness.records()[0]!.outcome, await harness.metric('turns_total', { outcome: 'vanished' })]).toEqual([
    'completed',
    0,
  ]);
});

test('a watched link that is pointed elsewhere is followed', async () => {
  const harness = new Harness();
  for (const release of ['old', 'new']) {
    write(join(harness.folder, release, 'family/run.jsonl'), harness.journal().start().complete().text());
    rmSync(harness.journals, { recursive: true });
    symlinkSync(join(harness.folder, release), harness.journals);
    await harness.pass(1);
  }
  expect(harness.records()).toHaveLength(2);
});

test('a service that is restarted without its folders does not claim to watch their groups', async () => {
  const options: ConstructorParameters<typeof Harness>[0] = {};
  const harness = new Harness(options);
  await harness.load((journal) => journal.start().complete());
  expect(harness.service.health()).toMatchObject({ watchesBot: true, groups: ['family'] });
  Object.assign(options, { journals: [], drills: join(harness.folder, 'drills') });
  harness.restart();
  await harness.pass(1);
  expect(harness.service.health()).toMatchObject({ watchesBot: false, groups: [] });
});

test('a job that fails is named, and the database is not blamed for it', async () => {
  const harness = new Harness();
  const prune = harness.service.jobs.prune!;
  harness.service.jobs.prune = () => {
    throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
  };
  await harness.load((journal) => journal.start().complete());
  expect(harness.service.health()).toMatchObject({
    ok: true,
    warnings: [{ kind: 'failure', message: 'the prune job failed: Error: too many open files' }],
  });
  harness.service.jobs.prune = prune;
  await harness.pass(3);
  expect([harness.service.health().warnings, harness.records().length]).toEqual([[], 1]);
});

test('a service whose delivery of notices throws is not ok, says so, and stops its heartbeat', async () => {
  const heartbeat = await recordingServer();
  const harness = new Harness({ heartbeatUrl: heartbeat.url });
  harness.service.jobs.webhook = () => Promise.reject(new Error('a bug'));
  await harness.pass(32);
  expect(harness.service.health()).toMatchObject({ ok: false, errors: ['the webhook job failed: Error: a bug'] });
  expect([heartbeat.requests, harness.sent]).toMatchObject([[], [{ kind: 'blind' }]]);
});

test.each([
  [599, []],
  [600, [expect.stringContaining('--silent-after is 600 s, but a client ends its turns at 600 s')]],
])("--silent-after %d is weighed against NanoClaw's timer", (seconds, expected) => {
  const { harness } = watching({ thresholds: thresholdsFor(seconds) });
  expect(harness.service.health().warnings.map(({ message }) => message)).toEqual(expected);
});
