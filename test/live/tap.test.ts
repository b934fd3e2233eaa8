import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { codexFrameLogEnv } from '../../src/shim/log-env.js';
import { recordsIn } from '../support/codex.js';
import { ROOT, tempDir, write } from '../support/files.js';
import { BIN, run, start, turnwatch, until } from '../support/processes.js';

/** The arguments that tap a shell script, which is told that it is an app-server. */
const tapping = (script: string, journals = tempDir(), bin = BIN) => [
  bin,
  'tap',
  '--journals',
  journals,
  '--group',
  'g',
  '--',
  'sh',
  '-c',
  script,
  'codex',
  'app-server',
];
const line = (message: object) => `${JSON.stringify(message)}\n`;

/** Where nothing reaps orphans, a dead one stays as a zombie. */
function isRunning(pid: number) {
  try {
    return (
      process.kill(pid, 0) &&
      !(process.platform === 'linux' && readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z'))
    );
  } catch {
    return false;
  }
}

async function hashOf(chunks: AsyncIterable<Buffer | string> | Iterable<Buffer | string>) {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

test('every byte passes, binary junk and a 100 MB line too, and the turn around them is recorded', async () => {
  const ids = { threadId: 'thread', turnId: 'turn' };
  const chunks = [
    line({ method: 'turn/started', params: ids }),
    randomBytes(3_000_000),
    '\n{"method":"item/completed","params":{"item":{"type":"agentMessage","text":"',
    ...Array.from({ length: 100 }, () => Buffer.alloc(1_000_000, 'x')),
    `"},${JSON.stringify(ids).slice(1)}}\n`,
    line({ method: 'turn/completed', params: { ...ids, turn: { status: 'completed' } } }),
    'no last newline',
  ];
  const journals = tempDir();
  const child = spawn(process.execPath, tapping('cat', journals));
  const closed = once(child, 'close');
  Readable.from(chunks).pipe(child.stdin);
  expect(await hashOf(child.stdout)).toBe(await hashOf(chunks));
  expect(await closed).toEqual([0, null]);
  expect(recordsIn(join(journals, 'g'))).toMatchObject([
    { id: 'turn', outcome: 'completed', timeToFirstOutputSeconds: expect.any(Number) },
  ]);
});

test('a client that does not read holds Codex back, and then gets everything, also after Codex has gone', async () => {
  const done = join(tempDir(), 'done');
  const child = spawn(process.execPath, tapping(`head -c 50000000 /dev/zero; touch ${done}`));
  await once(child.stdout, 'readable');
  await pause(500);
  expect(existsSync(done)).toBe(false);
  let bytes = 0;
  for await (const chunk of child.stdout) {
    const nearTheEnd = bytes < 49_700_000 && bytes + chunk.length >= 49_700_000;
    bytes += chunk.length;
    if (nearTheEnd) await pause(2500);
  }
  expect(bytes).toBe(50_000_000);
});

test('a client that never reads stderr does not block Codex, nor keep the tap from ending', async () => {
  const child = spawn(process.execPath, tapping('head -c 40000000 /dev/zero >&2; echo done'));
  expect(String((await once(child.stdout, 'data'))[0])).toBe('done\n');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('the log variables are set, and stderr and the exit code pass', async () => {
  const result = await run(process.execPath, tapping('echo "$LOG_FORMAT $RUST_LOG $KEPT"; echo oops >&2; exit 7'), {
    env: { KEPT: 'kept', RUST_LOG: 'trace' },
  });
  expect(result).toEqual({
    code: 7,
    signal: null,
    stdout: `json ${codexFrameLogEnv.RUST_LOG} kept\n`,
    stderr: 'oops\n',
  });
});

test.each(['TERM', 'INT', 'HUP', 'USR2'] as const)('SIG%s reaches Codex', async (signal) => {
  const tap = start(
    process.execPath,
    tapping(`trap 'echo got; exit 3' ${signal}; echo ready; while :; do sleep 0.05; done`),
  );
  await until(() => tap.stdout);
  expect([await tap.stop(`SIG${signal}`), tap.stdout]).toEqual([{ code: 3, signal: null }, 'ready\ngot\n']);
});

test.each(['TERM', 'KILL', 'USR1'])('a Codex that dies of SIG%s makes the tap die of it', async (signal) => {
  expect(await run(process.execPath, tapping(`kill -${signal} $$`))).toMatchObject({
    signal: `SIG${signal}`,
    stderr: '',
  });
});

test.each([
  ['the tap', (tap: number) => tap],
  ['the launcher', (_: number, launcher: number) => launcher],
])('SIGKILL to %s leaves no orphan, even one that ignores SIGTERM and stdin', async (_, victim) => {
  const tap = start(process.execPath, tapping(`trap '' TERM; sleep 60 & echo $$ $!; wait`));
  const [launcher, binary] = (await until(() => tap.stdout)).trim().split(' ').map(Number) as [number, number];
  expect(isRunning(binary)).toBe(true);
  process.kill(victim(tap.child.pid!, launcher), 'SIGKILL');
  await until(() => !isRunning(launcher) && !isRunning(binary));
  expect((await tap.ended).signal).toBe('SIGKILL');
});

test.each([[['--version']], [['login']], [['exec', 'app-server']], [['app-server', 'generate-ts']]])(
  'codex %j is handed straight on',
  async (args) => {
    const journals = tempDir();
    const result = await turnwatch([
      'tap',
      '--journals',
      journals,
      '--',
      'sh',
      '-c',
      'echo "[$RUST_LOG] $*"; exit 4',
      'codex',
      ...args,
    ]);
    expect([result.code, result.stdout, readdirSync(journals)]).toEqual([4, `[] ${args.join(' ')}\n`, []]);
  },
);

test('a Codex that is not there is exit code 127 and a start-up failure', async () => {
  const journals = tempDir();
  expect(await turnwatch(['tap', '--', 'no-such-codex', 'app-server'], { TURNWATCH_JOURNALS: journals })).toMatchObject(
    { code: 127, stderr: expect.stringContaining('ENOENT') },
  );
  expect(recordsIn(join(journals, 'default'))).toMatchObject([{ outcome: 'failed', cause: 'startup' }]);
});

test('a journal that cannot be written is one line on stderr, and Codex goes on', async () => {
  const result = await run(process.execPath, tapping('echo fine', write(join(tempDir(), 'file'), '')));
  expect(result).toMatchObject({
    code: 0,
    stdout: 'fine\n',
    stderr: expect.stringMatching(/^turnwatch: cannot write the journal .*\n$/),
  });
});

test("the tap runs with none of the service's dependencies installed", async () => {
  const bare = tempDir();
  cpSync(join(ROOT, 'dist'), join(bare, 'dist'), { recursive: true });
  write(join(bare, 'package.json'), '{"type":"module"}');
  expect(await run(process.execPath, tapping('echo fine', tempDir(), join(bare, 'dist/cli/main.js')))).toMatchObject({
    code: 0,
    stdout: 'fine\n',
  });
});

test('with no shell to help, ~ is the home folder, and of a list the first is taken', async () => {
  const home = tempDir();
  await turnwatch(['tap', '--', 'true', 'app-server'], { HOME: home, TURNWATCH_JOURNALS: '~/first:~/second' });
  expect(readdirSync(home)).toEqual(['first']);
});

test('a wrapper script that calls itself is stopped, with the remedy', async () => {
  const bin = tempDir();
  const wrapper = write(join(bin, 'codex'), `#!/bin/sh\nexec ${process.execPath} ${BIN} tap -- codex "$@"\n`, 0o755);
  expect(await run(wrapper, ['--version'], { env: { PATH: bin } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("real Codex's full path"),
  });
});
