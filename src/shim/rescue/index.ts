import { RESCUE_KINDS, type RescueKind } from '../../journal/format.js';
import { fields, type Fields } from '../../json.js';
import type { Seam } from '../seam.js';
import { isRuntime, isServer, type Mailbox, type Runtime, type Server } from './nanoclaw.js';
import { RescuedQuery } from './query.js';
import type { RuleMakers } from './live-rules.js';
import { reconnected } from './rules/reconnected.js';
import { Redeliveries, requeued } from './rules/requeued.js';
import { retryWaited } from './rules/retry-waited.js';
import { subagentIgnored } from './rules/subagent-ignored.js';
import { timerExtended } from './rules/timer-extended.js';

export { mailboxOf } from './nanoclaw.js';

export interface RescueOptions {
  rules: readonly RescueKind[];
  ackTimeoutSeconds: number;
  /** The watching shim's. Where it does not watch, there is no rescue. */
  seamOf(server: unknown): Seam | undefined;
  mailbox?: Mailbox;
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Rescue for one of NanoClaw's provider objects, and each query that it makes. */
class RescuedProvider {
  private readonly redeliveries = new Redeliveries();
  private readonly queries = new WeakMap<Server, RescuedQuery>();
  private decorated = false;
  /** Tells the query whose code is running of the process that it spawns. */
  private spawned: ((query: RescuedQuery) => void) | undefined;

  constructor(
    private readonly provider: Fields,
    private readonly options: RescueOptions,
  ) {}

  inputFor(input: Fields): Fields {
    const thread = this.options.mailbox && this.redeliveries.threadToResume(this.options.mailbox);
    return thread && !input.continuation ? { ...input, continuation: thread } : input;
  }

  attach(events: Fields): void {
    const next = (events.next as Method).bind(events) as (...args: unknown[]) => Promise<unknown>;
    let query: RescuedQuery | undefined;
    if (!this.decorated) this.provider.runtime = this.decorate(this.provider.runtime as Runtime);
    this.decorated = true;
    events.next = (...args: unknown[]) => {
      this.spawned = (spawned) => (query = spawned);
      // NanoClaw begins the next query at once, on the same thread.
      return next(...args).finally(() => query?.closing);
    };
  }

  /** The same functions, for this provider alone. On a server that is not rescued, they are NanoClaw's own. */
  private decorate(runtime: Runtime): Runtime {
    const of = (server: Server): RescuedQuery | undefined => this.queries.get(server);
    const spawnCodexAppServer: Runtime['spawnCodexAppServer'] = (...args) => {
      const spawn = (): Server => runtime.spawnCodexAppServer(...args);
      const real = spawn();
      return attempt(() => this.rescue(runtime, spawn, real)) ?? real;
    };
    const calls: Partial<Runtime> = {
      startOrResumeCodexThread: (server, thread, ...rest) =>
        of(server)?.startThread(thread, rest) ?? runtime.startOrResumeCodexThread(server, thread, ...rest),
      startCodexTurn: (server, params, ...rest) =>
        of(server)?.startTurn(params, rest) ?? runtime.startCodexTurn(server, params, ...rest),
      steerCodexTurn: (server, thread, turn, text, ...rest) =>
        of(server)?.steer(thread, turn, text, rest) ?? runtime.steerCodexTurn(server, thread, turn, text, ...rest),
      interruptCodexTurn: (server, thread, turn, ...rest) =>
        of(server)?.interrupt(thread, turn, rest) ?? runtime.interruptCodexTurn(server, thread, turn, ...rest),
      killCodexAppServer: (server, ...rest) =>
        of(server) ? of(server)!.kill(rest) : runtime.killCodexAppServer(server, ...rest),
    };
    const own = { spawnCodexAppServer, ...(isRuntime(runtime) && calls) };
    return Object.create(runtime, Object.getOwnPropertyDescriptors(own)) as Runtime;
  }

  private rescue(runtime: Runtime, spawn: () => Server, real: Server): Server | undefined {
    const seam = this.options.seamOf(real);
    const ackTimeoutMs = Math.round(this.options.ackTimeoutSeconds * 1000);
    const makers = this.makers(ackTimeoutMs);
    if (seam && isRuntime(runtime) && isServer(real)) {
      const query = new RescuedQuery(runtime, spawn, real, seam, makers, ackTimeoutMs);
      this.queries.set(query.server, query);
      this.spawned?.(query);
      return query.server;
    }
    seam?.note({ type: 'rescue_rules', live: [], off: makers.map(([kind]) => kind), ackTimeoutMs });
    return undefined;
  }

  private makers(ackTimeoutMs: number): RuleMakers {
    const { rules, mailbox } = this.options;
    const all: Record<RescueKind, RuleMakers[number][1]> = {
      subagent_ignored: subagentIgnored,
      retry_waited: retryWaited,
      timer_extended: timerExtended,
      reconnected: ackTimeoutMs > 0 ? (scope) => reconnected(scope, ackTimeoutMs) : undefined,
      requeued: mailbox && ((scope) => requeued(scope, mailbox, this.redeliveries)),
    };
    return RESCUE_KINDS.filter((kind) => rules.includes(kind)).map((kind) => [kind, all[kind]]);
  }
}

/** Whatever goes wrong in setting rescue up, NanoClaw goes on without it, and `turnwatch doctor` finds no live rule. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** Wraps `CodexProvider.prototype.query`, which the watching shim must have wrapped already. */
export function rescueProvider(providerClass: unknown, options: RescueOptions): void {
  const prototype = fields((providerClass as Fields).prototype);
  const original = prototype.query as Method;
  const providers = new WeakMap<Fields, RescuedProvider>();
  prototype.query = function (this: Fields, input: Fields, ...rest: unknown[]): unknown {
    const provider = providers.get(this) ?? new RescuedProvider(this, options);
    providers.set(this, provider);
    const query = original.call(this, attempt(() => provider.inputFor(input)) ?? input, ...rest);
    attempt(() => provider.attach(fields(fields(query).events)));
    return query;
  };
}
