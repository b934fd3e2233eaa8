import type { ChildProcess } from 'node:child_process';
import { fields, text } from '../json.js';
import { AppServer, calls, type Notification } from './app-server.js';

export type Runtime = typeof calls & { spawnCodexAppServer(): AppServer };

export type ProviderEvent =
  | { type: 'init'; continuation: string }
  | { type: 'activity' }
  | { type: 'result'; text: string | null }
  | { type: 'error'; message: string };

export interface QueryInput {
  prompt: string;
  continuation?: string;
  cwd?: string;
}

export interface Query {
  push(message: string): 'steered' | 'queued';
  /** No more messages will come: the query ends once it has answered those that it has. */
  end(): void;
  abort(): 'aborted';
  events: AsyncGenerator<ProviderEvent>;
}

function errorText(value: unknown): string {
  const { message, additionalDetails } = fields(value);
  return [text(message), text(additionalDetails)].filter(Boolean).join(': ') || 'Codex turn failed';
}

/** One query: one Codex process, and a turn for each message that could not be steered into the one before. */
class Conversation {
  private readonly waiting: string[];
  private active: { server: AppServer; thread: string; turn: string } | undefined;
  private steering = false;
  private state: 'open' | 'ended' | 'aborted' = 'open';
  private wake = (): void => {};

  constructor(
    private readonly provider: Provider,
    private readonly input: QueryInput,
  ) {
    this.waiting = [input.prompt];
  }

  push(message: string): 'steered' | 'queued' {
    const queue = (): void => {
      this.waiting.push(message);
      this.wake();
    };
    if (!this.active || this.steering) {
      queue();
      return 'queued';
    }
    const { server, thread, turn } = this.active;
    this.steering = true;
    void this.provider.runtime
      .steerCodexTurn(server, thread, turn, message)
      .catch(queue)
      .finally(() => (this.steering = false));
    return 'steered';
  }

  stop(state: 'ended' | 'aborted'): void {
    if (!this.aborted()) this.state = state;
    if (state === 'aborted' && this.active) {
      const { server, thread, turn } = this.active;
      this.provider.runtime.interruptCodexTurn(server, thread, turn).catch(() => {});
    }
    this.wake();
  }

  async *events(): AsyncGenerator<ProviderEvent> {
    const { runtime } = this.provider;
    const server = runtime.spawnCodexAppServer();
    runtime.attachCodexAutoApproval(server);
    try {
      await runtime.initializeCodexAppServer(server);
      const thread = await runtime.startOrResumeCodexThread(server, this.input.continuation, { cwd: this.input.cwd });
      yield { type: 'init', continuation: thread };
      while (!this.aborted() && (this.state === 'open' || this.waiting.length > 0)) {
        const message = this.waiting.shift();
        if (message === undefined) await this.woken();
        else yield* this.turn(server, thread, message);
      }
    } finally {
      runtime.killCodexAppServer(server);
    }
  }

  /** NanoClaw's rule: any completion or error ends the turn, whatever its thread, and so do an exit and a fixed timer. */
  private async *turn(server: AppServer, thread: string, inputText: string): AsyncGenerator<ProviderEvent> {
    const { runtime, turnTimeoutMs } = this.provider;
    let end: { error?: string } | undefined;
    let answer: string | null = null;
    let unreported = 0;
    const finish = (error?: string): void => {
      end = { error: end?.error ?? error };
      this.active = undefined;
      this.wake();
    };
    const hear = ({ method, params = {} }: Notification): void => {
      const [turn, item] = [fields(params.turn), fields(params.item)];
      unreported++;
      if (method === 'turn/started' && !end) this.active = { server, thread, turn: text(turn.id) };
      else if (method === 'item/completed' && item.type === 'agentMessage') answer = text(item.text);
      else if (method === 'error') finish(errorText(params.error));
      else if (method === 'turn/completed') finish(turn.error ? errorText(turn.error) : undefined);
      this.wake();
    };
    const exited = ({ message }: Error): void => finish(end ? undefined : message);
    server.notificationHandlers.push(hear);
    server.exitHandlers.push(exited);
    const timer = setTimeout(() => finish(`Turn timed out after ${turnTimeoutMs}ms`), turnTimeoutMs);
    try {
      const turn = await runtime.startCodexTurn(server, { threadId: thread, inputText });
      if (!end) this.active = { server, thread, turn };
      while (!this.aborted() && (unreported > 0 || !end)) {
        if (unreported === 0) await this.woken();
        else {
          unreported--;
          yield { type: 'activity' };
        }
      }
      if (this.aborted()) return;
      if (end?.error === undefined) return yield { type: 'result', text: answer };
      yield { type: 'error', message: end.error };
      throw new Error(end.error);
    } finally {
      clearTimeout(timer);
      this.active = undefined;
      server.notificationHandlers.splice(server.notificationHandlers.indexOf(hear), 1);
      server.exitHandlers.splice(server.exitHandlers.indexOf(exited), 1);
    }
  }

  private aborted(): boolean {
    return this.state === 'aborted';
  }

  private woken(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }
}

/** A Codex provider of NanoClaw's shape, so that the shim and rescue attach to it as they do to the real one. */
export class Provider {
  runtime: Runtime;

  constructor(
    spawnCodex: () => ChildProcess,
    readonly turnTimeoutMs: number,
  ) {
    this.runtime = { ...calls, spawnCodexAppServer: () => new AppServer(spawnCodex()) };
  }

  query(input: QueryInput): Query {
    const conversation = new Conversation(this, input);
    return {
      push: (message) => conversation.push(message),
      end: () => conversation.stop('ended'),
      abort: () => {
        conversation.stop('aborted');
        return 'aborted';
      },
      events: conversation.events(),
    };
  }
}
