import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Health } from '../../src/service/health.js';
import { tempDir, write } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { BIN, start, until, whenServing } from '../support/processes.js';

test("a journal or session that the service may not read blinds its group, and a disk's lost+found does not", async () => {
  const [tree, journals, data] = [new NanoClawTree().group('ag-1', 'Family'), tempDir(), tempDir()];
  const journal = new Journal(Date.now(), { run: `${Date.now()}-aaaaaaaaaaaa` }).start().complete();
  const session = tree.session('ag-1');
  write(join(session, '.turnwatch/run.jsonl'), journal.text());
  const file = write(join(journals, 'work', `${journal.run}.jsonl`), journal.text(), 0);
  mkdirSync(join(journals, 'lost+found'), 0);
  chmodSync(session, 0);
  // As an ordinary user, since root reads a file whatever its mode.
  const serve = [BIN, 'serve', '--port', '0', '--data', data, '--journals', journals, '--nanoclaw', tree.root];
  const service = await whenServing(start('unshare', ['--map-user=1000', process.execPath, ...serve]), data);
  const health = async () => (await (await fetch(`${service.url}/healthz`)).json()) as Health;
  try {
    await until(async () => (await health()).blind.length >= 2);
    expect((await health()).blind.map(({ group, reason }) => `${group} ${reason}`)).toEqual([
      'Family unreadable',
      'work unreadable',
    ]);
  } finally {
    for (const path of [session, file, join(journals, 'lost+found')]) chmodSync(path, 0o700);
  }
  await until(async () => (await health()).ok);
  await until(async () => (await service.turns()).length === 2);
});
