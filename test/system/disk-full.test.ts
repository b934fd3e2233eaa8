import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordsIn } from '../support/codex.js';
import { sample } from '../support/exposition.js';
import { tempDir, write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { Journal } from '../support/journal.js';
import { BIN, start, until, whenServing } from '../support/processes.js';

/** Runs turnwatch with a small disk of its own at `folder`, which the test reaches through /proc. */
function onSmallDisk(folder: string, args: string[]) {
  const script = 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"';
  const started = start('unshare', [
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    script,
    folder,
    process.execPath,
    BIN,
    ...args,
  ]);
  const disk = `/proc/${started.child.pid}/root${folder}`;
  return {
    started,
    disk,
    fill: () => expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(17 * 2 ** 20))).toThrow('ENOSPC'),
    free: () => rmSync(join(disk, 'filler')),
  };
}

test("the service's disk fills: it says so, repeats no notice, and catches up on everything", async () => {
  const [journals, data, receiver] = [tempDir(), tempDir(), await recordingServer()];
  const { started, fill, free } = onSmallDisk(data, [
    'serve',
    '--port',
    '0',
    '--data',
    data,
    '--journals',
    journals,
    '--webhook',
    receiver.url,
  ]);
  const service = await whenServing(started, data);
  // The disk fills while a notice is on its way, so its delivery cannot be recorded.
  receiver.reply = (response) => {
    if (receiver.requests.length === 1) fill();
    response.end();
  };
  write(join(journals, 'family/first.jsonl'), new Journal().start().error('auth', true).stop().text());
  await until(() => receiver.requests.length === 1);

  const journal = new Journal(Date.now() - 86_400_000);
  for (let turn = 0; turn < 500; turn++) journal.at(turn).start().complete();
  write(join(journals, 'family/second.jsonl'), journal.stop().text());
  await until(() => receiver.requests.length === 2, 60);
  expect(receiver.requests[1]!.json).toMatchObject({
    kind: 'blind',
    message: expect.stringContaining('the disk is full'),
  });
  expect((await fetch(`${service.url}/healthz`)).status).toBe(503);
  expect([
    service.stdout.includes('the disk is full'),
    sample(await service.metrics(), 'turnwatch_turns_total'),
    (await service.turns()).length,
  ]).toEqual([true, 1, 1]);

  free();
  await until(
    async () => sample(await service.metrics(), 'turnwatch_notices_sent_total') === 1 && receiver.requests.length === 3,
  );
  await until(async () => (await service.turns('limit=1000')).length === 501);
  expect(sample(await service.metrics(), 'turnwatch_turns_total')).toBe(501);
  expect(receiver.requests.map(({ json }) => json.kind)).toEqual(['ended', 'blind', 'seeing']);
});

test("the shim's disk fills: it says so once, the bytes pass, and the journal is whole afterwards", async () => {
  const journals = tempDir();
  const {
    started: tap,
    disk,
    fill,
    free,
  } = onSmallDisk(journals, ['tap', '--journals', journals, '--', 'sh', '-c', 'cat', 'codex', 'app-server']);
  const folder = join(disk, 'default');
  await until(() => existsSync(folder) && readdirSync(folder).length === 1);
  fill();
  const turns = Array.from({ length: 200 }, (_, turn) =>
    ['started', 'completed']
      .map(
        (status) =>
          `${JSON.stringify({ method: `turn/${status}`, params: { threadId: `thread-${turn}`, turn: { id: `turn-${turn}`, status } } })}\n`,
      )
      .join(''),
  ).join('');
  tap.child.stdin!.write(turns);
  await until(() => tap.stdout === turns && tap.stderr);
  free();
  await until(() => readFileSync(join(folder, readdirSync(folder)[0]!), 'utf8').includes('"turn-199","result"'));
  expect(recordsIn(folder).map(({ outcome, incomplete }) => [outcome, incomplete])).toEqual(
    Array.from({ length: 200 }, () => ['completed', false]),
  );
  expect(tap.stderr).toMatch(/^turnwatch: cannot write the journal .*ENOSPC.*\n$/);
});
