import { fields } from '../../../json.js';
import type { Rule, Scope } from '../rule.js';

const MOST_RECONNECTS = 2;
const CODEX_IDLE_TIMEOUT_MS = 300_000;
/** An interrupt writes into the history that the user stopped the turn on purpose. */
const NOTE =
  '<system>The connection to the model was lost, and has been made again. Nobody interrupted you. ' +
  'Carry on, and answer every message that has no answer yet. Do not repeat a tool call that has a result.</system>';

/** Before 0.155, a new turn would use the same dead socket. */
function needsNewProcess(version = ''): boolean {
  return Number(/^0\.(\d+)/.exec(version)?.[1]) < 155;
}

/**
 * A request that gets no acknowledgement is almost always dead, and Codex waits 300 s to find that out. This rule
 * interrupts the turn and carries on in a new one, which gets a new connection. NanoClaw sees one turn.
 */
export function reconnected(scope: Scope, ackTimeoutMs: number): Rule {
  const { machine, sight, runtime, server } = scope;
  /** What Codex has been sent and has not echoed, and would drop at an interrupt. Only a steer has its text here. */
  const unechoed = new Map<number, string | undefined>();
  let steerBeingSent: string | undefined;
  let steersAnswered: Promise<unknown> = Promise.resolve();
  const deferredSteers: (() => void)[] = [];
  let wait: { since: number; timer: NodeJS.Timeout } | undefined;
  let reconnects = 0;
  let reconnectedAt = 0;
  let lastWaitMs = 0;

  function watchRequest(): void {
    const since = machine.reconnecting || machine.state === 'stopped' ? undefined : sight.unacknowledgedSince;
    if (since === wait?.since) return;
    if (wait) lastWaitMs = performance.now() - wait.since;
    clearTimeout(wait?.timer);
    wait = undefined;
    if (since === undefined) return;
    // A reconnect that brought a prompt answer has done its job. If the answer was slow, the model is, so stay patient.
    if (sight.progressAt > reconnectedAt && lastWaitMs < ackTimeoutMs) reconnects = 0;
    const ms = ackTimeoutMs * (reconnects === 1 ? 2 : 1);
    // If this process was held up, the acknowledgement may be waiting in the pipe. It is read before an immediate runs.
    const expire = (): unknown => setImmediate(scope.guarded(() => wait?.since === since && reconnect(since)));
    wait = { since, timer: setTimeout(expire, ms).unref() };
  }

  function isSafe(since: number): boolean {
    // NanoClaw does not wait for a turn that Codex began by itself.
    if (machine.state !== 'running' || server.notificationHandlers.length === 0) return false;
    if (sight.requestMayBeAnothers) return false;
    if (reconnects >= MOST_RECONNECTS || [...unechoed.values()].includes(undefined)) return false;
    if ([...sight.openItems.values()].includes('compaction')) return false;
    // Codex retries a silent request after 300 s. If that retry would still come before NanoClaw's timer, and the retry
    // of a new request would not, a reconnect could make the turn end worse.
    const lastChance = (machine.deadline ?? Infinity) - CODEX_IDLE_TIMEOUT_MS;
    if (since < lastChance && lastChance < performance.now()) return false;
    const killWouldEndWork = [...sight.openItems.values()].includes('command') || sight.busyThreads.size > 1;
    return !(needsNewProcess(sight.codexVersion) && killWouldEndWork);
  }

  function reconnect(since: number): void {
    const { ids } = machine;
    if (!ids) return;
    const giveUp = (): void => scope.note({ type: 'rescue_gave_up', ...ids });
    if (!isSafe(since)) return giveUp();
    reconnects++;
    reconnectedAt = performance.now();
    scope.act();
    machine.move('interrupt');
    // It is refused if the turn has just ended by itself, and NanoClaw then hears of that end as usual.
    runtime.interruptCodexTurn(server, ids.thread, ids.turn).catch(() => machine.state === 'interrupting' && giveUp());
  }

  async function restart(): Promise<void> {
    const stillWanted = (): boolean => machine.state === 'restarting';
    await steersAnswered;
    if (stillWanted() && needsNewProcess(sight.codexVersion)) await scope.replaceProcess();
    if (!stillWanted()) return;
    // The dropped steers go in with the note, so that the model answers them and the prompt together.
    const inputText = [NOTE, ...unechoed.values()].join('\n\n');
    scope.note({ type: 'turn_resumed', ...machine.ids!, resent: [...unechoed.keys()] });
    unechoed.clear();
    const turn = await runtime.startCodexTurn(server, { ...machine.params!, inputText });
    if (!stillWanted()) return;
    machine.turn = turn;
    machine.move('restarted');
  }

  function steer(text: string, send: () => Promise<unknown>): Promise<unknown> {
    steerBeingSent = text;
    try {
      const answered = send();
      steersAnswered = Promise.allSettled([steersAnswered, answered]).then(() => {});
      return answered;
    } finally {
      steerBeingSent = undefined;
    }
  }

  return {
    fact(fact) {
      if (fact.type === 'input') unechoed.set(fact.input, steerBeingSent);
      else if ((fact.type === 'echo' || fact.type === 'input_rejected') && fact.input) unechoed.delete(fact.input);
      watchRequest();
    },

    moved(event) {
      if (event === 'begin') {
        unechoed.clear();
        reconnects = 0;
      }
      watchRequest();
      if (!machine.reconnecting) for (const resume of deferredSteers.splice(0)) resume();
    },

    withholds({ method, params = {} }) {
      const { id, status } = fields(params.turn);
      const ours = method === 'turn/completed' && id === machine.turn && status === 'interrupted';
      if (!ours || !machine.move('interrupted')) return false;
      // Also if a frame crossed the interrupt: what it brought is in the history, and the new turn goes on from there.
      restart().catch((error: unknown) => machine.state === 'restarting' && scope.fail(error));
      return true;
    },

    async steer(text, send) {
      if (!machine.reconnecting) return steer(text, send);
      await new Promise<void>((resolve) => deferredSteers.push(resolve));
      // NanoClaw keeps a steer that is refused, and runs it as a turn of its own.
      if (machine.state !== 'running') throw new Error('the turn has ended');
      return steer(text, send);
    },

    off() {
      clearTimeout(wait?.timer);
      if (machine.reconnecting) scope.fail(new Error('the connection to the model was lost'));
      for (const resume of deferredSteers.splice(0)) resume();
    },
  };
}
