import type { Fact, Observation } from '../../journal/facts.js';
import type { RescueKind } from '../../journal/format.js';
import type { Seam } from '../seam.js';
import { Machine } from './machine.js';
import type { Notification, Runtime, Server, TurnParams } from './nanoclaw.js';
import type { Rule, Scope } from './rule.js';
import { LiveRules, type RuleMakers } from './live-rules.js';
import { Sight } from './sight.js';

const OLD_PROCESS_EXIT_MS = 5000;
const MEANS_NOTHING: Notification = { method: 'turnwatch/alive', params: {} };

/** Rescue for one query. It stands between NanoClaw's provider and Codex, and asks the rules at each step. */
export class RescuedQuery {
  /** The server that NanoClaw is given. It is the real one but for its handlers, which hear what the rules let through. */
  readonly server: Server;
  /** Resolves once Codex is stopped and what the query held is given back. */
  closing: Promise<void> | undefined;
  private readonly machine = new Machine((event) => this.rules.tell((rule) => rule.moved?.(event)));
  private readonly sight = new Sight(this.machine);
  private readonly rules: LiveRules;
  private threadSettings: unknown[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly spawn: () => Server,
    private real: Server,
    private readonly seam: Seam,
    makers: RuleMakers,
    ackTimeoutMs: number,
  ) {
    this.server = Object.create(real, { notificationHandlers: { value: [] }, exitHandlers: { value: [] } }) as Server;
    this.rules = new LiveRules((live, off) => seam.note({ type: 'rescue_rules', live, off, ackTimeoutMs }));
    this.rules.make(makers, (kind) => this.scopeOf(kind));
    seam.listen((fact) => this.read(fact));
    this.listenTo(real);
  }

  async startThread(threadId: string | undefined, settings: unknown[]): Promise<string> {
    this.threadSettings = settings;
    return (this.machine.thread = await this.runtime.startOrResumeCodexThread(this.server, threadId, ...settings));
  }

  startTurn(params: TurnParams, rest: unknown[]): Promise<string> {
    Object.assign(this.machine, { params, turn: undefined, deadline: undefined });
    this.sight.progressAt = performance.now();
    this.machine.move('begin');
    return this.runtime.startCodexTurn(this.server, params, ...rest);
  }

  steer(thread: string, turn: string, text: string, rest: unknown[]): Promise<unknown> {
    const send = (): Promise<unknown> =>
      this.runtime.steerCodexTurn(this.server, thread, this.machine.turn ?? turn, text, ...rest);
    return this.rules.first((rule) => rule.steer?.(text, send)) ?? send();
  }

  interrupt(thread: string, turn: string, rest: unknown[]): Promise<unknown> {
    this.machine.move('end');
    return this.runtime.interruptCodexTurn(this.server, thread, this.machine.turn ?? turn, ...rest);
  }

  kill(rest: unknown[]): unknown {
    const kill = (): unknown => this.runtime.killCodexAppServer(this.server, ...rest);
    if (!this.machine.move('stop')) return this.closing ?? kill();
    this.closing = this.rules.first((rule) => rule.kill?.(kill))?.catch(() => {});
    return this.closing ?? kill();
  }

  private read(fact: Fact): void {
    // A prompt that joins a turn which Codex began by itself has an echo, and no start.
    if ((fact.type === 'turn_started' || fact.type === 'echo') && fact.thread === this.machine.thread)
      this.machine.turn = fact.turn;
    this.sight.read(fact);
    this.rules.tell((rule: Rule) => rule.fact?.(fact));
  }

  private listenTo(real: Server): void {
    real.notificationHandlers.push((notification) => real === this.real && this.hear(notification));
    real.exitHandlers.push((error) => real === this.real && this.fail(error));
  }

  private hear(notification: Notification): void {
    // NanoClaw touches its heartbeat on any notification, and its host kills a container that has none.
    if (this.rules.first((rule) => rule.withholds?.(notification))) return this.pass(MEANS_NOTHING);
    const { method, params } = notification;
    if (method === 'turn/completed' && params?.threadId === this.machine.thread) this.machine.move('end');
    this.pass(notification);
  }

  private pass(notification: Notification): void {
    for (const handler of this.server.notificationHandlers) handler(notification);
  }

  private fail(error: unknown): void {
    this.machine.move('end');
    for (const handler of this.server.exitHandlers.slice()) handler(error as Error);
  }

  private async replaceProcess(): Promise<void> {
    const { runtime, server, machine, real: old } = this;
    const exited = new Promise((resolve) => {
      old.exitHandlers.push(resolve);
      setTimeout(resolve, OLD_PROCESS_EXIT_MS).unref();
    });
    this.real = this.seam.replace(this.spawn);
    Object.setPrototypeOf(server, this.real);
    this.listenTo(this.real);
    runtime.killCodexAppServer(old);
    runtime.attachCodexAutoApproval(server);
    // The old process writes the last of the history as it exits.
    await exited;
    if (machine.state === 'restarting') await runtime.initializeCodexAppServer(server);
    if (machine.state !== 'restarting') return;
    const thread = await runtime.startOrResumeCodexThread(server, machine.thread, ...this.threadSettings);
    if (thread !== machine.thread) throw new Error('the connection to the model was lost, and Codex could not resume');
  }

  private scopeOf(kind: RescueKind): Scope {
    const { machine, sight, runtime, server } = this;
    const note = (observation: Observation): void => this.seam.note(observation);
    return {
      machine,
      sight,
      runtime,
      server,
      note,
      act: (details) => note({ type: 'rescued', kind, ...machine.ids, ...details }),
      beat: () => this.pass(MEANS_NOTHING),
      replaceProcess: () => this.replaceProcess(),
      fail: (error) => this.fail(error),
      guarded: (callback) => () => this.rules.ask(kind, callback),
    };
  }
}
