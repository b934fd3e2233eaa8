import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { name } from '../json.js';
import type { Channel } from './observer.js';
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

/**
 * Feeds a child's streams and its end to a session. It wraps methods and adds no listener, because a `data`
 * listener starts the flow before the client is ready, and an `error` listener swallows the client's errors.
 */
export function observeChild(child: ChildProcess, session: Session): void {
  const read = (channel: Channel, chunk: unknown, encoding: unknown): void =>
    session.observe((observer) => {
      if (typeof chunk === 'string') {
        observer.read(
          channel,
          Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : 'utf8'),
        );
      } else if (ArrayBuffer.isView(chunk)) {
        observer.read(channel, Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength));
      }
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
  if (stderr) {
    beforeCall(stderr, 'push', (chunk, encoding) => {
      read('stderr', chunk, encoding);
      drainIfUnread(stderr, ArrayBuffer.isView(chunk) ? chunk.byteLength : 0);
    });
    // Bun reads nothing from a pipe until it is asked to.
    stderr.read(0);
  }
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

/** With its log on, Codex fills a stderr that nobody reads, and then blocks. */
function drainIfUnread(stderr: Readable, arriving: number): void {
  const full = stderr.readableLength + arriving >= stderr.readableHighWaterMark;
  if (full && stderr.readableFlowing === null) stderr.resume();
}
