import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { WaitingRecord } from '../../src/core/messages/entry.js';
import type { Health } from '../../src/service/health.js';
import { Queue } from '../support/nanoclaw-queue.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { run, serve, turnwatch, until } from '../support/processes.js';

/** Makes each row's status costly to work out. The table is still a plain one, so only the time limit helps. */
function makeEndless(queue: Queue) {
  queue.sql(queue.inbound, 'ALTER TABLE messages_in DROP status');
  queue.sql(
    queue.inbound,
    `WITH RECURSIVE n(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM n LIMIT 50000)
     INSERT INTO messages_in (id, seq, kind, timestamp, content) SELECT seq, seq, 'chat', datetime(), '' FROM n`,
  );
  queue.sql(queue.inbound, 'ALTER TABLE messages_in ADD status AS (length(hex(zeroblob(9999999 + seq))))');
}

test("an endless read is ended and reported, while another group's message is listed and fails doctor", async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family', 'claude').group('ag-2', 'Work', 'claude');
  const [endless, sound] = [new Queue(tree.session('ag-1')), new Queue(tree.session('ag-2'))];
  makeEndless(endless);
  sound.send('MARK_TEXT');
  const service = await serve(['--nanoclaw', tree.root, '--follow-up-after', '1']);
  const health = await until(async () => {
    const now = (await (await fetch(`${service.url}/healthz`)).json()) as Health;
    return now.blind.length > 0 ? now : undefined;
  }, 60);
  expect(health).toMatchObject({ ok: false, blind: [{ group: 'Family', reason: 'queue_too_slow' }] });

  const list = await turnwatch(['waiting', '--data', service.data, '--json']);
  expect(JSON.parse(list.stdout) as WaitingRecord[]).toMatchObject([{ group: 'Work', message: 2, state: 'queued' }]);
  expect((await turnwatch(['waiting', '--data', service.data])).stdout).toMatch(
    /Work +#2 +queued +wait\n\n1 message has not been picked up/,
  );
  expect(await turnwatch(['waiting', '--data', service.data, '--group', 'Wrok'])).toMatchObject({ code: 1 });
  const { stdout } = await turnwatch(['doctor', '--port', new URL(service.url).port]);
  expect(stdout).toMatch(/FAIL +The service cannot see Family: .* takes too long to read/);
  expect(stdout).toMatch(/FAIL .*NanoClaw has not picked up 1 message in Work/);
});

test('a service that is killed during an endless read leaves no reader behind', async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family', 'claude');
  const endless = new Queue(tree.session('ag-1'));
  makeEndless(endless);
  const service = await serve(['--nanoclaw', tree.root]);
  const { pid } = service.child;
  const reader = await until(async () => {
    const child = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();
    return (await run('ls', ['-l', `/proc/${child}/fd`])).stdout.includes(endless.inbound) && child;
  });
  await service.stop('SIGKILL');
  const isRunning = async () => /\) [RSD] /.test((await run('cat', [`/proc/${reader}/stat`])).stdout);
  expect(await until(async () => !(await isRunning()), 20)).toBe(true);
});
