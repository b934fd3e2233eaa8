import { fork, type ChildProcess } from 'node:child_process';
import type { Answer, QueueReader, Request } from './requests.js';

const TIME_LIMIT_MS = 2000;
const START_LIMIT_MS = 30_000;
/** The process takes about 40 MB, which an idle service gives back. */
const IDLE_MS = 15_000;

/** The child's next message. Undefined if it has died, or has been killed for being late. */
function nextMessage(child: ChildProcess, limitMs: number): Promise<unknown> {
  return new Promise((resolve) => {
    const settle = (message?: unknown): void => {
      clearTimeout(timer);
      child.off('message', settle).off('exit', fail).off('error', fail);
      if (message === undefined) child.kill('SIGKILL');
      resolve(message);
    };
    const fail = (): void => settle();
    // If this process was the one held up, the answer is waiting in the pipe, and is read before the immediate runs.
    const timer = setTimeout(() => setImmediate(() => child.listeners('exit').includes(fail) && fail()), limitMs);
    child.on('message', settle).on('exit', fail).on('error', fail);
  });
}

/**
 * Reads in a process of its own. An agent can put anything in its session's databases, and only a kill is sure to end
 * a query, or an open that blocks. A worker thread cannot be stopped inside either.
 */
export class ReadingProcess implements QueueReader {
  lastReadMs = 0;
  private child: ChildProcess | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private idle: NodeJS.Timeout | undefined;

  read<R extends Request>(request: R): Promise<Answer<R>> {
    const answer = this.last.then(() => this.ask(request));
    this.last = answer.catch(() => {});
    return answer as Promise<Answer<R>>;
  }

  close(): void {
    clearTimeout(this.idle);
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }

  private async ask(request: Request): Promise<unknown> {
    clearTimeout(this.idle);
    const child = this.child?.connected && !this.child.killed ? this.child : await this.start();
    const began = performance.now();
    child.send(request);
    const answer = await nextMessage(child, TIME_LIMIT_MS);
    this.lastReadMs = performance.now() - began;
    this.idle = setTimeout(() => this.close(), IDLE_MS).unref();
    return answer ?? 'queue_too_slow';
  }

  private async start(): Promise<ChildProcess> {
    // It opens files that an agent can write, so it gets none of the service's secrets.
    const child = fork(new URL('./main.js', import.meta.url), { env: {}, execArgv: [], stdio: 'ignore' });
    // A send to a child that has just died is reported here, and `nextMessage` sees its exit.
    this.child = child.on('error', () => {});
    if (!(await nextMessage(child, START_LIMIT_MS)))
      throw new Error("the process that reads NanoClaw's queues did not start");
    return child;
  }
}
