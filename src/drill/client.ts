import type { ChildProcess } from 'node:child_process';
import { fields } from '../json.js';
import { AppServer, calls } from './app-server.js';

export type TurnEnd = 'completed' | 'error' | 'timeout' | 'exit';

/** The least Codex client that has NanoClaw's rule: a turn ends on completion, on any error, on exit, or on a fixed timer. */
export class Client {
  readonly closed: Promise<void>;
  private readonly server: AppServer;
  private threadId = '';
  private turnId = '';
  private endTurn: (end: TurnEnd) => void = () => {};

  constructor(child: ChildProcess) {
    this.server = new AppServer(child);
    this.closed = this.server.closed;
    this.server.exitHandlers.push(() => this.endTurn('exit'));
    this.server.notificationHandlers.push(({ method, params }) => {
      if (method === 'error') this.endTurn('error');
      else if (method === 'turn/completed') this.endTurn(fields(params?.turn).error ? 'error' : 'completed');
    });
  }

  /** Starts a thread, or resumes one, and returns its id. */
  async open(cwd: string, resume?: string): Promise<string> {
    await calls.initializeCodexAppServer(this.server);
    return (this.threadId = await calls.startOrResumeCodexThread(this.server, resume, { cwd }));
  }

  async turn(prompt: string, timeoutMs: number): Promise<TurnEnd> {
    const ended = new Promise<TurnEnd>((resolve) => (this.endTurn = resolve));
    const timer = setTimeout(this.endTurn, timeoutMs, 'timeout');
    try {
      this.turnId = await calls.startCodexTurn(this.server, { threadId: this.threadId, inputText: prompt });
      return await ended;
    } finally {
      clearTimeout(timer);
    }
  }

  steer(message: string): Promise<void> {
    return calls.steerCodexTurn(this.server, this.threadId, this.turnId, message);
  }

  stop(): Promise<void> {
    calls.killCodexAppServer(this.server);
    return this.closed;
  }
}
