import type { ChildProcess } from 'node:child_process';
import { fields, parseLine, text, type Fields } from '../json.js';
import { Lines } from '../shim/lines.js';
import { MODEL } from './offline-home.js';

const REQUEST_TIMEOUT_MS = 60_000;

export interface Notification {
  method: string;
  params?: Fields;
}

/** JSON-RPC with one `codex app-server` process. The public fields have the names that NanoClaw gives them. */
export class AppServer {
  readonly notificationHandlers: ((notification: Notification) => void)[] = [];
  readonly exitHandlers: ((error: Error) => void)[] = [];
  readonly closed: Promise<void>;
  private readonly pending = new Map<unknown, (reply: Fields) => void>();
  private readonly ids = { next: 1 };

  constructor(readonly process: ChildProcess) {
    const lines = new Lines({ line: (line) => this.receive(parseLine(line) ?? {}) });
    process.stdout!.on('data', (chunk: Buffer) => lines.push(chunk));
    process.stderr!.resume();
    // A write to a Codex that has gone, or that never started, shows as its exit.
    process.stdin!.on('error', () => {});
    process.on('error', () => {});
    this.closed = new Promise((resolve) => process.on('close', () => resolve()));
    void this.closed.then(() => [...this.exitHandlers].forEach((handler) => handler(new Error('Codex exited'))));
  }

  send(message: object): void {
    this.process.stdin!.write(`${JSON.stringify(message)}\n`);
  }

  request(method: string, params: object): Promise<Fields> {
    const id = this.ids.next++;
    let timer: NodeJS.Timeout;
    return new Promise<Fields>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`Codex did not answer ${method}`)), REQUEST_TIMEOUT_MS).unref();
      void this.closed.then(() => reject(new Error(`Codex exited before it answered ${method}`)));
      this.pending.set(id, ({ result, error }) =>
        error ? reject(new Error(`Codex refused ${method}`)) : resolve(fields(result)),
      );
      this.send({ id, method, params });
    }).finally(() => {
      clearTimeout(timer);
      this.pending.delete(id);
    });
  }

  private receive(message: Fields): void {
    if (message.method === undefined) this.pending.get(message.id)?.(message);
    else if (!('id' in message)) {
      const notification = { method: text(message.method), params: fields(message.params) };
      for (const handler of this.notificationHandlers) handler(notification);
    }
  }
}

function inputOf(message: string): object[] {
  return [{ type: 'text', text: message, text_elements: [] }];
}

/** The calls that NanoClaw's provider makes on an app-server, under its names and with its arguments. */
export const calls = {
  /** With approvals off and no MCP server, Codex asks a drill for nothing. */
  attachCodexAutoApproval(_server: AppServer): void {},

  async initializeCodexAppServer(server: AppServer): Promise<void> {
    await server.request('initialize', {
      clientInfo: { name: 'nanoclaw', title: 'turnwatch drill', version: '2.0' },
      capabilities: { experimentalApi: true },
    });
    server.send({ method: 'initialized' });
  },

  async startOrResumeCodexThread(
    server: AppServer,
    threadId: string | undefined,
    { cwd }: { cwd?: string },
  ): Promise<string> {
    const settings = { model: MODEL, cwd, approvalPolicy: 'never', sandbox: 'danger-full-access' };
    const { thread } = await (threadId
      ? server.request('thread/resume', { threadId, ...settings })
      : server.request('thread/start', settings));
    return text(fields(thread).id);
  },

  async startCodexTurn(server: AppServer, params: { threadId: string; inputText: string }): Promise<string> {
    const { turn } = await server.request('turn/start', {
      threadId: params.threadId,
      input: inputOf(params.inputText),
    });
    return text(fields(turn).id);
  },

  async steerCodexTurn(server: AppServer, threadId: string, expectedTurnId: string, message: string): Promise<void> {
    await server.request('turn/steer', { threadId, expectedTurnId, input: inputOf(message) });
  },

  async interruptCodexTurn(server: AppServer, threadId: string, turnId: string): Promise<void> {
    await server.request('turn/interrupt', { threadId, turnId });
  },

  killCodexAppServer(server: AppServer): void {
    server.process.kill('SIGTERM');
  },
};
