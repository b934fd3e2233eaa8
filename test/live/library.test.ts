import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { factsIn, offlineCodex, recordsIn } from '../support/codex.js';
import { ROOT, tempDir, write } from '../support/files.js';
import { BUN, CODEX, run, start, until } from '../support/processes.js';

describe.each([
  ['Node', process.execPath],
  ['Bun', BUN],
])('watchCodex on %s', (_, runtime) => {
  function host(code: string) {
    const folder = tempDir();
    const prelude = `import { spawn } from 'node:child_process'; import { watchCodex } from '${ROOT}/dist/bundles/shim.js';
      const options = { journals: '${folder}', group: 'g' };\n`;
    return { journals: join(folder, 'g'), result: run(runtime, [write(join(folder, 'host.mjs'), prelude + code)]) };
  }

  test('records a stall of real Codex, and keeps no process alive', async () => {
    const { standIn, env } = await offlineCodex({ replies: [{ kind: 'silence' }] }, { idleTimeoutMs: 3000 });
    const journals = tempDir();
    const client = start(
      runtime,
      [join(ROOT, 'test/support/programs/library-client.mjs'), CODEX, journals, 'hello', '5.8'],
      { env },
    );
    await standIn.firstRequest;
    client.child.stdin!.write('anyone?\n');
    expect([await client.ended, client.stdout, client.stderr]).toEqual([{ code: 0, signal: null }, 'timeout\n', '']);
    expect(recordsIn(join(journals, 'family'))).toMatchObject([
      {
        outcome: 'timeout',
        cause: 'idle_timeout',
        retries: [{ hidden: true }],
        steers: [{ fate: expect.stringMatching(/lost|unanswered/) }],
      },
    ]);
  });

  test('carries an open turn on in a new file when its folder is deleted', async () => {
    const { standIn, env } = await offlineCodex({ replies: [{ kind: 'silence' }] });
    const journals = tempDir();
    const folder = join(journals, 'family');
    const program = join(ROOT, 'test/support/programs/library-client.mjs');
    const client = start(runtime, [program, CODEX, journals, 'hello', '60'], { env });
    await standIn.firstRequest;
    renameSync(folder, join(journals, 'deleted'));
    rmSync(join(journals, 'deleted'), { recursive: true });
    client.child.stdin!.write('anyone?\n');
    const records = await until(() => (recordsIn(folder)[0]?.steers.length ? recordsIn(folder) : undefined));
    expect([records, client.stderr]).toMatchObject([[{ outcome: 'open', incomplete: false }], '']);
  });

  test('a client that starts reading late, with an encoding, misses nothing', async () => {
    const { journals, result } = host(`
      const child = spawn('sh', ['-c', 'echo \\'{"method":"turn/started","params":{"threadId":"a","turnId":"b"}}\\'; echo é >&2; read _']);
      watchCodex(child, options);
      await new Promise((resolve) => setTimeout(resolve, 300));
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').once('data', (text) => console.log(text.length));
      setTimeout(() => child.stdin.end('\\n'), 200);`);
    expect((await result).stdout.split('\n').sort()).toEqual(['', '2', '65']);
    expect(recordsIn(journals)).toMatchObject([{ id: 'b', outcome: 'abandoned' }]);
  });

  test('a stderr that nobody reads is read for the log, and does not block Codex', async () => {
    const { journals, result } = host(`
      const child = spawn('sh', ['-c', 'head -c 5000000 /dev/zero >&2; echo >&2; echo \\'"codex_otel.trace_safe"\\' >&2; echo done']);
      watchCodex(child, options);
      child.stdout.pipe(process.stdout);`);
    expect((await result).stdout).toBe('done\n');
    expect(factsIn(journals)[0]).toContainEqual(expect.objectContaining({ type: 'log' }));
  });

  test("it swallows none of the host's errors, and installs no signal handler", async () => {
    const { result } = host(`
      process.on('uncaughtException', (error) => console.log(error.code, process.listenerCount('SIGTERM')));
      watchCodex(spawn('no-such-codex'), options);`);
    expect((await result).stdout).toBe('ENOENT 0\n');
  });

  test('it does not throw at bad arguments, and says why it is not watching', async () => {
    const { result } = host(`
      watchCodex(undefined, options).stopping();
      watchCodex(spawn('true')).timedOut();
      watchCodex(spawn('true'), { ...options, group: '../up' });
      watchCodex(spawn('true', { stdio: 'ignore' }), options);`);
    const { code, stderr } = await result;
    expect([code, stderr.match(/turnwatch: /g)!.length]).toEqual([0, 3]);
    expect(stderr).toContain('the group must be');
  });
});
