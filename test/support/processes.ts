import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { afterAll, onTestFinished } from 'vitest';
import type { TurnRecord } from '../../src/core/turns/record.js';
import { makeTempDir, ROOT, tempDir } from './files.js';

export const BIN = join(ROOT, 'dist/cli/main.js');
export const BUN = process.env.TEST_BUN ?? join(ROOT, 'node_modules/.bin/bun');
/** CI points this at each supported version in turn. */
export const CODEX = process.env.TEST_CODEX ?? join(ROOT, 'node_modules/.bin/codex');

const HOME = makeTempDir();
afterAll(() => rmSync(HOME, { recursive: true, force: true, maxRetries: 5 }));

/** None of the developer's own settings, so that no test pages them or exports to their backend. */
export function cleanEnv(extra: NodeJS.ProcessEnv = {}) {
  return { PATH: process.env.PATH, HOME, TZ: 'UTC', DO_NOT_TRACK: '1', ...extra };
}

export interface Started {
  child: ChildProcess;
  stdout: string;
  stderr: string;
  ended: Promise<{ code: number | null; signal: string | null }>;
  stop(signal?: NodeJS.Signals): Promise<unknown>;
}

/** Starts a process and collects its output. The caller stops it. */
export function launch(command: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(command, args, { ...options, env: cleanEnv(options.env) });
  const started: Started = {
    child,
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code, signal]) => ({ code, signal })),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return started.ended;
    },
  };
  child.stdout?.setEncoding('utf8').on('data', (text: string) => (started.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (started.stderr += text));
  return started;
}

/** Starts a process that is killed when the test ends. */
export function start(command: string, args: string[], options: SpawnOptions = {}) {
  const started = launch(command, args, options);
  onTestFinished(async () => {
    await started.stop('SIGKILL');
  });
  return started;
}

export async function run(command: string, args: string[], options: SpawnOptions = {}) {
  const started = launch(command, args, options);
  started.child.stdin?.end();
  const { code, signal } = await started.ended;
  return { code, signal, stdout: started.stdout, stderr: started.stderr };
}

export function turnwatch(args: string[], env: NodeJS.ProcessEnv = {}) {
  return run(process.execPath, [BIN, ...args], { env });
}

/** Polls until the probe gives something truthy, and returns that. */
export async function until<T>(probe: () => T | Promise<T>, seconds = 30): Promise<NonNullable<T>> {
  let last: unknown;
  for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline; await pause(50)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      last = error;
    }
  }
  throw new Error(`waited ${seconds} s for ${probe.toString()}`, { cause: last });
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Waits for a `turnwatch serve` to listen, and adds ways to ask it things. */
export async function whenServing(started: Started, data: string) {
  await until(() => started.stdout.includes('listening at') || started.child.exitCode !== null);
  const url = /listening at ([^"]+)/.exec(started.stdout)?.[1];
  if (!url) throw new Error(`the service did not start: ${started.stderr}`);
  return Object.assign(started, {
    url,
    data,
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
    turns: async (query = '') => (await (await fetch(`${url}/api/turns?${query}`)).json()) as TurnRecord[],
  });
}

/** `turnwatch serve` on a free port, until the test ends. */
export function serve(args: string[] = [], env: NodeJS.ProcessEnv = {}, data = tempDir()) {
  return whenServing(start(process.execPath, [BIN, 'serve', '--port', '0', '--data', data, ...args], { env }), data);
}

/** Real Codex against the stand-in. A service with the same `--data` sees its turns. */
export async function drill(scenario: string, data: string, args: string[] = []) {
  const { code, stdout, stderr } = await turnwatch([
    'drill',
    scenario,
    '--data',
    data,
    '--codex',
    CODEX,
    '--json',
    ...args,
  ]);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout) as TurnRecord[];
}
