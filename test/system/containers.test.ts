import { join } from 'node:path';
import { expect, test } from 'vitest';
import { offlineCodex } from '../support/codex.js';
import { sample } from '../support/exposition.js';
import { ROOT, tempDir } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { BUN, CODEX, serve, start, until } from '../support/processes.js';

test('of two containers in a stall, one is killed and one frozen: both vanish, and the one that thaws is corrected', async () => {
  const [journals, receiver] = [tempDir(), await recordingServer()];
  const service = await serve(['--journals', journals, '--webhook', receiver.url]);
  // A process group with the client, the shim and real Codex in it stands for a container.
  const container = async (group: string) => {
    const { standIn, env } = await offlineCodex({ replies: [{ kind: 'silence' }] });
    const client = start(
      BUN,
      [join(ROOT, 'test/support/programs/library-client.mjs'), CODEX, journals, 'hello', '80', group],
      { env, detached: true },
    );
    await standIn.firstRequest;
    client.child.stdin!.write('anyone?\n');
    return (signal: NodeJS.Signals) => process.kill(-client.child.pid!, signal);
  };
  // In one group the two would be one incident, and only the first would get a notice of its own.
  const [signalKilled, signalFrozen] = [await container('family'), await container('work')];
  await until(async () => sample(await service.metrics(), 'turnwatch_pending_steers') === 2);
  signalKilled('SIGKILL');
  signalFrozen('SIGSTOP');
  try {
    await until(() => receiver.requests.length === 2, 90);
    expect(await service.turns()).toMatchObject(
      [1, 2].map(() => ({ outcome: 'vanished', steers: [{ fate: 'lost' }] })),
    );
  } finally {
    signalFrozen('SIGCONT');
  }

  await until(() => receiver.requests.length === 4, 60);
  expect(receiver.requests.map(({ json }) => `${json.kind} ${json.outcome}`)).toEqual([
    'ended vanished',
    'ended vanished',
    'corrected open',
    'ended timeout',
  ]);
  expect((await service.turns()).map(({ outcome }) => outcome)).toEqual(['timeout', 'vanished']);
  const page = await service.metrics();
  expect(['turns', 'steers', 'lost_steers'].map((name) => sample(page, `turnwatch_${name}_total`))).toEqual([2, 2, 2]);
});
