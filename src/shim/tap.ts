import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { BadValue } from '../user-error.js';
import { observeChild } from './child.js';
import { codexFrameLogEnv } from './log-env.js';
import { Session, type SessionOptions } from './session.js';

const FORWARDED = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const;
const NOT_A_SERVER = /^(--help|-h|--version|-V|help|generate-.*|daemon)$/;
/** How long a process that Codex left behind may hold its pipes open after it has gone. */
const DRAIN_MS = 1000;
/** An agent may run a tapped Codex of its own. Any deeper, and a wrapper script named `codex` is calling itself. */
const MAX_DEPTH = 4;
const STDERR_BUFFER_BYTES = 16 * 1024 * 1024;
const STDERR_PATIENCE_MS = 3000;
/** Ends Codex's process group when the tap's end of the pipe closes, which it does even on SIGKILL. */
const WATCHDOG = 'read _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"';

function isAppServer(args: string[]): boolean {
  const at = args.indexOf('app-server');
  return at >= 0 && !args.slice(0, at).includes('exec') && !args.slice(at + 1).some((arg) => NOT_A_SERVER.test(arg));
}

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // Nothing was left.
  }
}

/** Ends as the child did, once all of its output has been passed on. */
function mirrorEnd(child: ChildProcess, command: string, sharesTerminal: boolean): void {
  // A terminal sends these to the child itself, and a second Ctrl-C means "quit" to Codex.
  const arrivesByItself = (signal: string): boolean => sharesTerminal && (signal === 'SIGINT' || signal === 'SIGQUIT');
  for (const signal of FORWARDED) process.on(signal, () => arrivesByItself(signal) || child.kill(signal));
  let failedToStart: number | undefined;
  child.on('error', (error: NodeJS.ErrnoException) => {
    if (child.pid !== undefined) return;
    console.error(`turnwatch: cannot run ${JSON.stringify(command)} (${error.code})`);
    failedToStart = error.code === 'ENOENT' ? 127 : 126;
  });
  child.on('close', (code, signal) => {
    const flushed = (stream: NodeJS.WriteStream): Promise<unknown> =>
      new Promise((resolve) => stream.write('', resolve));
    void Promise.all([
      flushed(process.stdout),
      Promise.race([flushed(process.stderr), pause(STDERR_PATIENCE_MS)]),
    ]).then(() => {
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
      process.exit(failedToStart ?? code ?? 128 + constants.signals[signal!]);
    });
  });
}

/** The log is on for turnwatch's sake, so a client that does not read it loses it, and Codex is not held up. */
function relayStderr(stderr: Readable): void {
  let unread = false;
  let patience: NodeJS.Timeout | undefined;
  const goOn = (dropping: boolean): void => {
    clearTimeout(patience);
    unread = dropping;
    stderr.resume();
  };
  process.stderr.on('drain', () => goOn(false)).on('error', () => goOn(true));
  stderr.on('data', (chunk: Buffer) => {
    if (unread) return;
    process.stderr.write(chunk);
    if (process.stderr.writableLength < STDERR_BUFFER_BYTES) return;
    stderr.pause();
    patience = setTimeout(() => goOn(true), STDERR_PATIENCE_MS);
  });
}

function relay(child: ChildProcess): void {
  const { stdin, stdout, stderr } = child;
  process.stdin.pipe(stdin!);
  stdin!.on('error', () => {
    // Codex has closed its end, and the client should find ours closed too.
    process.stdin.destroy();
    closeSync(0);
  });
  process.stdin.on('error', () => stdin!.end());
  stdout!.pipe(process.stdout);
  process.stdout.on('error', () => stdout!.destroy());
  relayStderr(stderr!);

  child.on('exit', () => {
    // The npm launcher can die and leave the real binary running.
    killGroup(child);
    setInterval(() => {
      if (process.stdout.writableLength === 0 && stdout!.readableLength === 0)
        for (const stream of [stdout, stderr]) stream!.destroy();
    }, DRAIN_MS);
  });
}

/** Runs Codex with its streams, signals and exit code passed through, and keeps a journal if it is an app-server. */
export function runTapped(command: string, args: string[], options: SessionOptions | undefined): void {
  const depth = Number(process.env.TAPPED_BY_TURNWATCH ?? 0) + 1;
  if (depth > MAX_DEPTH)
    throw new BadValue(`${JSON.stringify(command)} runs the tap again, without end. Give the real Codex's full path`);
  const env = { ...process.env, TAPPED_BY_TURNWATCH: String(depth) };
  if (!isAppServer(args)) return mirrorEnd(spawn(command, args, { env, stdio: 'inherit' }), command, isatty(0));
  if (!options) throw new BadValue('--journals is needed: the folder that "turnwatch serve --journals" watches');
  const child = spawn(command, args, { env: { ...env, ...codexFrameLogEnv }, detached: true });
  if (child.pid) {
    const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'turnwatch-tap', String(child.pid)], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    watchdog.on('error', () => {});
    child.on('exit', () => watchdog.kill('SIGKILL'));
  }
  observeChild(child, new Session(options), { hideFrames: true });
  mirrorEnd(child, command, false);
  relay(child);
}
