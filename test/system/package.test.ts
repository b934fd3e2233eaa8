// CI runs this on Node 20 and on Node 24.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Client } from '../../src/drill/client.js';
import { offlineCodex } from '../support/codex.js';
import { ROOT, tempDir, write } from '../support/files.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { run, start, until, whenServing } from '../support/processes.js';

/** npm's own settings are kept, but PATH has no compiler, make or Python on it. */
function withoutCompiler() {
  const bin = tempDir();
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const tool of ['npm', 'sh', 'git', 'sed', 'basename', 'uname'])
    symlinkSync(execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(), join(bin, tool));
  const outsideThisRun = Object.entries(process.env).filter(([name]) => !name.startsWith('npm_'));
  return { ...Object.fromEntries(outsideThisRun), PATH: bin };
}

async function succeed(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const { code, stdout, stderr } = await run(command, args, { cwd, env });
  if (code !== 0) throw new Error(`${command} ${args.join(' ')}: ${stdout}${stderr}`);
  return stdout;
}

/** What a pack of the last commit holds. Packing builds, so it is done away from the build that other tests are using. */
async function pack() {
  const clone = tempDir();
  await succeed('git', ['clone', '--quiet', ROOT, '.'], clone);
  symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
  return join(clone, (await succeed('npm', ['pack', '--silent'], clone, withoutCompiler())).trim());
}

const SHIPPED = [
  'alerts/turnwatch.rules.yml',
  'grafana/dashboards/overview.json',
  'grafana/provisioning/datasources/turnwatch.yml',
  'docker/compose.yml',
  'docker/Dockerfile',
  'nanoclaw/skills/add-turnwatch/SKILL.md',
  'nanoclaw/units/turnwatch.service',
  'LICENSE',
];

const CONSUMER = `import { spawn } from 'node:child_process';
import { codexLogEnv, watchCodex, type Watch } from 'turnwatch/shim';
const child = spawn('sh', ['-c', 'exit 1'], { env: { ...process.env, ...codexLogEnv } });
export const watch: Watch = watchCodex(child, { journals: 'journals', group: 'library' });
// @ts-expect-error The types are real, so a missing group is caught.
export const wrong = () => watchCodex(child, { journals: 'journals' });
`;

test.each([
  ['npm pack', pack],
  ['a git URL', () => Promise.resolve(`git+file://${ROOT}`)],
])(`installed from %s with no compiler, on Node ${process.versions.node}`, async (_, source) => {
  const project = tempDir();
  write(join(project, 'package.json'), '{"name":"consumer","private":true,"type":"module"}');
  await succeed('npm', ['install', '--prefer-offline', await source()], project, withoutCompiler());
  const turnwatch = join(project, 'node_modules/.bin/turnwatch');
  expect(SHIPPED.filter((path) => !existsSync(join(project, 'node_modules/turnwatch', path)))).toEqual([]);

  write(join(project, 'consumer.ts'), CONSUMER);
  const typeOptions = [
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    join(ROOT, 'node_modules/@types'),
  ];
  await succeed(join(ROOT, 'node_modules/.bin/tsc'), [...typeOptions, 'consumer.ts'], project);
  await succeed(process.execPath, ['consumer.js'], project);

  const { env } = await offlineCodex({ replies: [{ kind: 'answer', text: 'hi' }] });
  const client = new Client(
    spawn(turnwatch, ['tap', '--journals', 'journals', '--group', 'tapped', '--', 'codex', 'app-server'], {
      cwd: project,
      env,
    }),
  );
  await client.open(env.HOME!);
  expect(await client.turn('hello', 30_000)).toBe('completed');
  await client.stop();

  const service = await whenServing(
    start(turnwatch, ['serve', '--port', '0', '--journals', 'journals', '--data', 'data'], { cwd: project }),
    'data',
  );
  await until(
    async () =>
      (await service.turns('outcome=completed&group=tapped')).length === 1 &&
      (await service.turns('cause=startup&group=library')).length === 1,
  );
  for (const path of [
    '/',
    '/turns/last-failed',
    '/turns/last-failed/otlp.json',
    '/runbooks',
    '/metrics',
    '/report',
    '/api/waiting',
  ])
    expect([path, (await fetch(service.url + path)).status]).toEqual([path, 200]);
  expect(await succeed(turnwatch, ['show', '--data', 'data'], project)).toContain(
    'library (start-up): crashed (startup)',
  );
  const command = (...args: string[]) => succeed(turnwatch, [...args, '--data', 'data'], project);
  expect(await command('waiting')).toContain('No message is waiting');
  expect(await command('report', '--since', 'yesterday', '--group', 'tapped')).toMatch(/1 of 1 turn[^]*estimated cost/);

  const nanoclaw = new NanoClawTree();
  await succeed(turnwatch, ['install', nanoclaw.root], project);
  const installed = () =>
    ['shim.js', 'rescue.js'].filter((file) => existsSync(join(nanoclaw.providers, 'turnwatch', file)));
  expect(installed()).toEqual(['shim.js']);
  await succeed(turnwatch, ['install', nanoclaw.root, '--rescue'], project);
  expect(installed()).toEqual(['shim.js', 'rescue.js']);
});
