import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, write } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { BIN, start, until, whenServing } from '../support/processes.js';

const MOUNTED = ['data/v2-sessions', 'groups'];

/** The service in a mount namespace of its own, with NanoClaw's folders bound as the compose stack binds them. */
function container(tree: NanoClawTree, data: string, args: string[]) {
  const inside = join(tempDir(), 'nano claw');
  for (const folder of MOUNTED) mkdirSync(join(inside, folder), { recursive: true });
  const script = `for f in ${MOUNTED.join(' ')}; do mount --bind "$FROM/$f" "$TO/$f" || exit; done; exec "$@"`;
  const serve = [process.execPath, BIN, 'serve', '--port', '0', '--data', data, '--nanoclaw', inside, ...args];
  const env = { FROM: tree.root, TO: inside };
  return whenServing(
    start('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', ...serve], { env }),
    data,
  );
}

function addTurn(tree: NanoClawTree) {
  const journal = new Journal().start().complete();
  write(join(tree.session('ag-1'), '.turnwatch', `${journal.run}.jsonl`), journal.text());
}

function rollBack(tree: NanoClawTree, old: 'kept' | 'deleted') {
  for (const folder of MOUNTED.map((name) => join(tree.root, name))) {
    cpSync(folder, `${folder}.saved`, { recursive: true });
    if (old === 'kept') renameSync(folder, `${folder}.failed`);
    else rmSync(folder, { recursive: true });
    renameSync(`${folder}.saved`, folder);
  }
}

test('a container whose mounts a rollback has left behind exits, and sees the new folders once restarted', async () => {
  const [tree, data] = [new NanoClawTree().group('ag-1', 'Family'), tempDir()];
  addTurn(tree);
  const first = await container(tree, data, ['--exit-on-stale-mount']);
  await until(async () => (await first.turns()).length === 1);
  rollBack(tree, 'kept');
  addTurn(tree);
  expect(await first.ended).toEqual({ code: 75, signal: null });

  const second = await container(tree, data, ['--exit-on-stale-mount']);
  await until(async () => (await second.turns()).length === 2);
  expect((await fetch(`${second.url}/healthz`)).status).toBe(200);
});

test.each(['kept', 'deleted'] as const)('one that may not exit says that it is blind: old folders %s', async (old) => {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  const service = await container(tree, tempDir(), []);
  expect((await fetch(`${service.url}/healthz`)).status).toBe(200);
  rollBack(tree, old);
  const errors = await until(async () => {
    const { errors } = (await (await fetch(`${service.url}/healthz`)).json()) as { errors: string[] };
    return errors.some((error) => error.includes('/groups')) ? errors : undefined;
  });
  expect(errors).toContainEqual(expect.stringMatching(/v2-sessions has been replaced: restart turnwatch's container$/));
  expect((await fetch(`${service.url}/healthz`)).status).toBe(503);
});
