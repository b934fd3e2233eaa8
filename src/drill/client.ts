import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { fields, parseLine, text, type Fields } from '../json.js';
import { Lines } from '../shim/lines.js';
import { MODEL } from './offline-home.js';

const REQUEST_TIMEOUT_MS = 60_000;

export type TurnEnd = 'completed' | 'error' | 'timeout' | 'exit';

function inputOf(message: string): object[] {
  return [{ type: 'text', text: message, text_elements: [] }];
}

/** A Codex client with NanoClaw's rule: a turn ends on completion, on any error, on exit, or on a fixed timer. */
export class Client {
  readonly closed: Promise<void>;
  private readonly events = new EventEmitter();
  private nextId = 1;
  private threadId = '';
  private turnId = '';

  constructor(private readonly child: ChildProcess) {
    const lines = new Lines({ line: (line) => this.receive(parseLine(line) ?? {}) });
    child.stdout!.on('data', (chunk: Buffer) => lines.push(chunk));
    child.stderr!.resume();
    // A write to a Codex that has gone shows as its exit.
    child.stdin!.on('error', () => {});
    child.on('error', () => {});
    this.closed = new Promise((resolve) => child.on('close', () => resolve()));
  }

  /** Starts a thread, or resumes one, and returns its id. */
  async open(cwd: string, resume?: string): Promise<string> {
    await this.request('initialize', {
      clientInfo: { name: 'nanoclaw', title: 'turnwatch drill', version: '2.0' },
      capabilities: { experimentalApi: true },
    });
    this.send({ method: 'initialized' });
    const settings = { model: MODEL, cwd, approvalPolicy: 'never', sandbox: 'danger-full-access' };
    const { thread } = await (resume
      ? this.request('thread/resume', { threadId: resume, ...settings })
      : this.request('thread/start', settings));
    return (this.threadId = text(fields(thread).id));
  }

  async turn(prompt: string, timeoutMs: number): Promise<TurnEnd> {
    let timer: NodeJS.Timeout | undefined;
    const ended = new Promise<TurnEnd>((resolve) => {
      timer = setTimeout(() => resolve('timeout'), timeoutMs);
      this.events.once('turn-end', resolve);
      void this.closed.then(() => resolve('exit'));
    });
    try {
      this.turnId = text(
        fields((await this.request('turn/start', { threadId: this.threadId, input: inputOf(prompt) })).turn).id,
      );
      return await ended;
    } finally {
      clearTimeout(timer);
    }
  }

  async steer(message: string): Promise<void> {
    await this.request('turn/steer', { threadId: this.threadId, expectedTurnId: this.turnId, input: inputOf(message) });
  }

  stop(): Promise<void> {
    this.child.kill('SIGTERM');
    return this.closed;
  }

  private receive(message: Fields): void {
    if (message.method === undefined) this.events.emit(`reply ${String(message.id)}`, message);
    else if (message.method === 'error') this.events.emit('turn-end', 'error');
    else if (message.method === 'turn/completed')
      this.events.emit('turn-end', fields(fields(message.params).turn).error ? 'error' : 'completed');
  }

  private send(message: object): void {
    this.child.stdin!.write(`${JSON.stringify(message)}\n`);
  }

  private request(method: string, params: object): Promise<Fields> {
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`Codex did not answer ${method}`)), REQUEST_TIMEOUT_MS).unref();
      void this.closed.then(() => reject(new Error(`Codex exited before it answered ${method}`)));
      this.events.once(`reply ${id}`, ({ result, error }: Fields) => {
        clearTimeout(timer);
        if (error) reject(new Error(`Codex refused ${method}`));
        else resolve(fields(result));
      });
      this.send({ id, method, params });
    });
  }
}
