import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { packagePath } from '../src/package.js';

export const BIN = packagePath('dist/cli/main.js');
export const BUN = packagePath('node_modules/.bin/bun');

export interface Row {
  what: string;
  result: string;
  baseline?: string;
  /** A row without one is for information. */
  goal?: { text: string; met: boolean };
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export const median = (values: number[]): number => percentile(values, 0.5);
export const ms = (value: number): string => `${Number(value.toPrecision(value < 100 ? 2 : 3))} ms`;
export const whole = (value: number): string => Math.round(value).toLocaleString('en');

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Runs the variants in turn, round after round, so that a change in the machine's load falls on all alike. */
export async function interleaved<K extends string, T>(
  rounds: number,
  variants: readonly K[],
  run: (variant: K) => Promise<T>,
): Promise<Record<K, T[]>> {
  const results = Object.fromEntries(variants.map((variant) => [variant, [] as T[]])) as Record<K, T[]>;
  for (let round = 0; round < rounds; round++)
    for (const variant of variants) results[variant].push(await run(variant));
  return results;
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'turnwatch-bench-')));
const ENV = { PATH: process.env.PATH, HOME: scratch, DO_NOT_TRACK: '1' };
const children = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
process.on('SIGINT', () => process.exit(130));

export function folder(): string {
  return mkdtempSync(join(scratch, 'f-'));
}

export function write(path: string, content: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function program(name: string): string {
  return packagePath(`bench/programs/${name}.mjs`);
}

export async function output(command: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  return (await promisify(execFile)(command, args, { env: { ...ENV, ...env }, maxBuffer: 2 ** 28 })).stdout;
}

export function start(
  command: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  stderr: 'inherit' | 'ignore' = 'inherit',
): ChildProcess {
  const child = spawn(command, args, { env: { ...ENV, ...env }, stdio: ['pipe', 'pipe', stderr] });
  children.add(child);
  return child;
}

export function stop(child: ChildProcess): Promise<unknown> {
  child.kill();
  return once(child, 'close');
}

/** What Linux says that a process has used. */
export function usageOf(pid: number): { cpuMs: number; rssMb: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  const rssKb = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1];
  return { cpuMs: (Number(fields[11]) + Number(fields[12])) * 10, rssMb: (Number(rssKb) * 1024) / 1e6 };
}

export interface Served {
  pid: number;
  /** Throws unless the status is a success, or one of `alsoExpected`. */
  get(path: string, alsoExpected?: number[]): Promise<string>;
  stop(): Promise<unknown>;
}

export async function serve(args: string[], env: NodeJS.ProcessEnv = {}, data: string = folder()): Promise<Served> {
  const child = start(process.execPath, [BIN, 'serve', '--port', '0', '--data', data, ...args], env);
  const [firstLine] = await once(child.stdout!, 'data');
  const url = /listening at ([^"]+)/.exec(String(firstLine))![1];
  return {
    pid: child.pid!,
    async get(path, alsoExpected = []) {
      const response = await fetch(url + path, { headers: { accept: 'application/openmetrics-text, text/html' } });
      if (!response.ok && !alsoExpected.includes(response.status)) throw new Error(`${path} gave ${response.status}`);
      return response.text();
    },
    stop: () => stop(child),
  };
}

/** A loopback server that accepts whatever it is sent. */
export async function sink(receive: (body: Buffer, path: string) => void): Promise<string> {
  const server = createServer((request, response) => {
    buffer(request).then(
      (body) => {
        receive(body, request.url!);
        response.end();
      },
      () => {},
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
