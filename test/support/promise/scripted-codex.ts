import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { CONNECTION_TARGETS, FRAME_TARGET } from '../../../src/shim/log-env.js';
import type { Entry } from '../stored-history.js';
import { CHILD_PROMPT, type Model, type Plan } from './model.js';
import type { World } from './run.js';
import { IDLE_TIMEOUT } from './schedule.js';

/** Each step of Codex's own takes this long, which leaves room for something to come in between. */
export const STEP_MS = 20;
const MOST_RETRIES = 5;

interface Turn {
  id: string;
  thread: string;
  steers: string[];
  echoed?: boolean;
  over?: boolean;
}

interface Shared {
  model: Model;
  version: string;
  histories: Map<string, Entry[]>;
  commands: string[];
}

/** A `codex app-server` on fake timers. It does what the real ones were measured to do, and its log is theirs. */
class ScriptedCodex extends EventEmitter {
  readonly pid = 1;
  readonly stdout = new Readable({ read() {} });
  readonly stderr = new Readable({ read() {} });
  readonly stdin = new Writable({
    write: (line: Buffer, _, done) => {
      setTimeout(() => this.gone || this.serve(JSON.parse(line.toString())), STEP_MS);
      done();
    },
  });
  private readonly turns = new Map<string, Turn>();
  private child: Promise<void> | undefined;
  private deadSocket = false;
  private gone = false;

  constructor(private readonly shared: Shared) {
    super();
  }

  kill(signal: string) {
    if (this.gone) return;
    // Stopped, it says nothing more, but a turn that is ending still puts its steers in the history.
    for (const turn of signal === 'SIGTERM' ? this.turns.values() : []) {
      if (turn.over) this.takeSteers(turn, false);
      else this.abort(turn);
    }
    this.gone = true;
    setTimeout(() => ['exit', 'close'].forEach((event) => this.emit(event, null, signal)), STEP_MS);
  }

  private serve({ id, method, params }: { id?: number; method: string; params: Record<string, never> }) {
    const reply = (result: object) => this.say({ id, result });
    const turn = this.turns.get(params?.threadId ?? '');
    const text = (): string => (params.input as unknown as { text: string }[])[0]!.text;
    if (method === 'initialize') reply({ userAgent: `nanoclaw/${this.shared.version} (scripted)` });
    else if (method.startsWith('thread/')) {
      reply({ thread: { id: params.threadId ?? this.newThread() } });
      this.log({ message: 'Client handshake done.' }, CONNECTION_TARGETS[0]!);
    } else if (method === 'turn/start' && !turn) {
      const started = { id: randomUUID(), thread: params.threadId!, steers: [text()] };
      reply({ turn: { id: started.id } });
      void this.run(started);
    } else if (
      !turn ||
      turn.over ||
      (method !== 'turn/start' && turn.id !== (params.expectedTurnId ?? params.turnId))
    ) {
      if (id !== undefined) this.say({ id, error: { code: -32600, message: 'no active turn' } });
    } else if (method === 'turn/interrupt') {
      this.abort(turn);
      reply({});
      setTimeout(() => this.complete(turn, 'interrupted'), STEP_MS);
    } else reply({ turnId: turn.id, queued: turn.steers.push(text()) });
  }

  private async run(turn: Turn) {
    const { model, histories, version } = this.shared;
    const history = histories.get(turn.thread)!;
    const isMain = !this.child || this.turns.size === 0;
    const survives = async (ms: number) => (
      await new Promise((wake) => setTimeout(wake, ms)),
      !turn.over && !this.gone
    );
    this.turns.set(turn.thread, turn);
    this.notify(turn, 'turn/started', { turn: { id: turn.id } });
    for (let retries = 0; await survives(STEP_MS);) {
      if (retries === 0 || version >= '0.169') this.takeSteers(turn);
      if (!(isMain && this.deadSocket)) this.event(turn, 'websocket_request');
      const plan = isMain && this.deadSocket ? undefined : model.plan(history);
      if (isMain && version < '0.155') this.deadSocket = !plan;
      if (!(await survives(plan?.ackMs ?? IDLE_TIMEOUT * 1000))) return;
      if (isMain) this.deadSocket = false;
      if (plan) this.log({ message: 'Opcode: Data(Text)' }, FRAME_TARGET);
      if (!(await survives(plan?.thinkMs ?? 0))) return;
      const next = plan?.next ?? 'drop';
      if (next !== 'drop' && !('status' in next)) {
        retries = 0;
        if (await this.output(turn, next, survives)) continue;
        return;
      }
      const status = next === 'drop' ? undefined : next.status;
      const message = status ? `unexpected status ${status}` : plan ? 'stream disconnected' : 'idle timeout';
      const willRetry = status !== 400 && status !== 429 && ++retries <= MOST_RETRIES;
      this.event(turn, 'sse_event', { 'event.kind': 'response.completed', 'error.message': message });
      if (!willRetry || retries > 1) this.notify(turn, 'error', { error: { message }, willRetry });
      if (willRetry && (await survives(200 * 2 ** retries))) continue;
      if (willRetry) return;
      turn.over = true;
      return void setTimeout(
        () => this.gone || (this.takeSteers(turn), this.complete(turn, 'failed', { message })),
        STEP_MS,
      );
    }
  }

  /** Returns whether the turn goes on. */
  private async output(
    turn: Turn,
    next: Extract<Plan['next'], { answer: string } | { call: string }>,
    survives: (ms: number) => Promise<boolean>,
  ) {
    this.shared.histories.get(turn.thread)!.push('call' in next ? { call: next.call } : next);
    this.event(turn, 'sse_event', { 'event.kind': 'response.completed' });
    if ('answer' in next) {
      this.notify(turn, 'item/completed', { item: { type: 'agentMessage', id: 'msg_1', text: next.answer } });
      if (!(await survives(STEP_MS))) return false;
      return turn.steers.length > 0 || this.complete(turn, 'completed');
    }
    const item = {
      type: next.does === 'command' ? 'commandExecution' : 'collabAgentToolCall',
      id: next.call,
      tool: next.does,
    };
    this.notify(turn, 'item/started', { item });
    if (next.does === 'command') this.shared.commands.push(next.call);
    if (next.does === 'spawn')
      this.child = new Promise((wake) =>
        setTimeout(
          () => void this.run({ id: randomUUID(), thread: this.newThread(), steers: [CHILD_PROMPT] }).then(wake),
          STEP_MS,
        ),
      );
    if (next.does === 'wait') await this.child;
    const goesOn = await survives(STEP_MS);
    this.notify(turn, 'item/completed', { item });
    return goesOn;
  }

  /** It drops the steers. From 0.155, a prompt that has yet to be echoed goes into the history all the same. */
  private abort(turn: Turn) {
    turn.steers.length = !turn.echoed && this.shared.version >= '0.155' ? 1 : 0;
    this.takeSteers(turn, false);
    turn.over = true;
  }

  private complete(turn: Turn, status: string, error?: object) {
    turn.over = true;
    this.turns.delete(turn.thread);
    this.notify(turn, 'turn/completed', { turn: { id: turn.id, status, error } });
    return false;
  }

  private takeSteers(turn: Turn, echo = true) {
    turn.echoed = true;
    for (const text of turn.steers.splice(0)) {
      this.shared.histories.get(turn.thread)!.push({ user: text });
      if (echo)
        this.notify(turn, 'item/completed', { item: { type: 'userMessage', content: [{ type: 'text', text }] } });
    }
  }

  private newThread() {
    const id = randomUUID();
    this.shared.histories.set(id, []);
    return id;
  }

  private notify({ thread, id }: Turn, method: string, params: object) {
    this.say({ method, params: { threadId: thread, turnId: id, ...params } });
  }

  private event({ thread }: Turn, name: string, fields: object = {}) {
    this.log({ 'event.name': `codex.${name}`, 'conversation.id': thread, ...fields }, 'codex_otel.trace_safe');
  }

  private say(message: object) {
    if (!this.gone) this.stdout.push(Buffer.from(`${JSON.stringify(message)}\n`));
  }

  private log(fields: object, target: string) {
    const line = JSON.stringify({ timestamp: new Date().toISOString(), level: 'TRACE', fields, target });
    if (!this.gone) this.stderr.push(Buffer.from(`${line}\n`));
  }
}

export function scriptedWorld(model: Model, version: string): World {
  const shared: Shared = { model, version, histories: new Map(), commands: [] };
  return {
    spawn: () => new ScriptedCodex(shared) as unknown as ChildProcess,
    finish: async () => ({ history: [...shared.histories.values()].flat(), commands: shared.commands }),
  };
}
