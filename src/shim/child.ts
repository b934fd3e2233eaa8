import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { name } from '../json.js';
import { FrameSieve } from './frame-sieve.js';
import type { Channel, Observer } from './observer.js';
import type { Session } from './session.js';

const STOP_SIGNALS = new Set<unknown>([undefined, 'SIGTERM', 'SIGKILL', 'SIGINT', 'SIGHUP', 'SIGQUIT', 15, 9, 2, 1, 3]);

/** Runs `look` before each call of a method, on this one object. Arguments and results pass through untouched. */
export function beforeCall<T extends object>(target: T, method: keyof T, look: (...args: unknown[]) => void): void {
  const original = target[method] as (...args: unknown[]) => unknown;
  target[method] = function (this: unknown, ...args: unknown[]): unknown {
    look(...args);
    return original.apply(this, args);
  } as T[keyof T];
}

function bytesOf(chunk: unknown, encoding: unknown): Buffer | undefined {
  if (typeof chunk === 'string')
    return Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : 'utf8');
  if (Buffer.isBuffer(chunk)) return chunk;
  return ArrayBuffer.isView(chunk) ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength) : undefined;
}

/**
 * Feeds a child's streams and its end to a session. It wraps methods and adds no listener, because a `data`
 * listener starts the flow before the client is ready, and an `error` listener swallows the client's errors.
 * A shim that turned the frame lines on itself says `hideFrames`, so that the client's stderr is as it was.
 */
export function observeChild(
  child: ChildProcess,
  session: Pick<Session, 'observe' | 'close'>,
  { hideFrames }: { hideFrames?: boolean } = {},
): void {
  const read = (channel: Channel, chunk: unknown, encoding: unknown): void =>
    session.observe((observer) => {
      const bytes = bytesOf(chunk, encoding);
      if (bytes) observer.read(channel, bytes);
    });
  const stop = (): void => session.observe((observer) => observer.note({ type: 'stop' }));

  const { stdin, stdout, stderr } = child;
  if (stdin) {
    beforeCall(stdin, 'write', (chunk, encoding) => read('stdin', chunk, encoding));
    beforeCall(stdin, 'end', (chunk, encoding) => {
      read('stdin', chunk, encoding);
      stop();
    });
  }
  if (stdout) beforeCall(stdout, 'push', (chunk, encoding) => read('stdout', chunk, encoding));
  if (stderr) observeStderr(stderr, session, hideFrames === true);
  beforeCall(child, 'kill', (signal) => {
    if (STOP_SIGNALS.has(signal)) stop();
  });
  beforeCall(child as NodeJS.EventEmitter, 'emit', (event, code, signal) => {
    const spawned = child.pid !== undefined;
    if (event === 'close') session.close();
    else if (event === 'error' && code instanceof Error && code.name === 'AbortError') stop();
    else if (event === 'exit' || (event === 'error' && !spawned)) {
      const exitCode = typeof code === 'number' ? code : undefined;
      session.observe((observer) => observer.note({ type: 'exit', spawned, code: exitCode, signal: name(signal) }));
    }
  });
}

function observeStderr(stderr: Readable, session: Pick<Session, 'observe' | 'close'>, hideFrames: boolean): void {
  // The observer reads after the sieve is done, so that a fault in it cannot cost the client any bytes.
  const steps: ((observer: Observer) => void)[] = [];
  const sieve = new FrameSieve({
    bytes: (bytes) => steps.push((observer) => observer.read('stderr', bytes)),
    dataFrame: () => steps.push((observer) => observer.dataFrame()),
  });
  const push = stderr.push.bind(stderr);
  const readOn = (): unknown => stderr.read(0);
  stderr.push = (chunk: unknown, encoding?: BufferEncoding): boolean => {
    const bytes = bytesOf(chunk, encoding);
    if (!bytes) {
      const lastLine = chunk === null && hideFrames ? sieve.end() : undefined;
      if (lastLine?.length) push(lastLine);
      return push(chunk, encoding);
    }
    const rest = sieve.push(bytes);
    if (steps.length > 0) session.observe((observer) => steps.splice(0).forEach((step) => step(observer)));
    drainIfUnread(stderr, (hideFrames ? rest : bytes).length);
    if (!hideFrames) return push(chunk, encoding);
    // A stream that asked for data and got none stops asking. On Bun it would never read again, and Codex would block.
    if (rest.length === 0) process.nextTick(readOn);
    return push(rest);
  };
  // Bun reads nothing from a pipe until it is asked to.
  readOn();
}

/** With its log on, Codex fills a stderr that nobody reads, and then blocks. */
function drainIfUnread(stderr: Readable, arriving: number): void {
  const full = stderr.readableLength + arriving >= stderr.readableHighWaterMark;
  if (full && stderr.readableFlowing === null) stderr.resume();
}
