import type { ChildProcess } from 'node:child_process';
import { calls, type AppServer } from '../../../src/drill/app-server.js';
import { Provider, type Query } from '../../../src/drill/provider.js';
import type { Fact } from '../../../src/journal/facts.js';
import { RESCUE_KINDS, type RescueKind } from '../../../src/journal/format.js';
import { seamOf, watchProvider } from '../../../src/shim/nanoclaw/provider.js';
import { rescueProvider } from '../../../src/shim/rescue/index.js';
import type { Mailbox } from '../../../src/shim/rescue/nanoclaw.js';
import type { Entry } from '../stored-history.js';
import { Model } from './model.js';
import { ACK_TIMEOUT, TURN_TIMEOUT, type Happening, type Schedule } from './schedule.js';

const LONGEST_RUN = 9000;

/** A Codex, scripted or real, with its history and its tools' effects. */
export interface World {
  cwd?: string;
  spawn(): ChildProcess;
  /** Once every process has gone: the main threads' histories, and each run of a command by its call's id. */
  finish(): Promise<{ history: Entry[]; commands: string[] }>;
}

export interface Message {
  number: number;
  ack?: 'processing' | 'completed';
  tries: number;
  deliveries: ('prompt' | 'follow_up')[];
  /** It had been delivered when its query was cut short, in this way. */
  cutBy?: Happening['kind'];
  /** NanoClaw had it as a prompt when the container was killed, and so delivers it again, with or without rescue. */
  promptAtKill?: boolean;
}

export type Result = Awaited<ReturnType<typeof runSchedule>>;

export interface RunOptions {
  msPerSecond: number;
  /** None: no rescue. */
  rules?: readonly RescueKind[];
  /** Changes NanoClaw before rescue meets it. */
  alter?(provider: Provider, mailbox: Mailbox): void;
}

/** NanoClaw's host and its containers' poll loop, in this process, around the real shim and the real rescue. */
export async function runSchedule(
  schedule: Schedule,
  makeWorld: (model: Model) => World | Promise<World>,
  options: RunOptions,
) {
  const { msPerSecond, rules = RESCUE_KINDS } = options;
  const pause = (seconds: number) => new Promise((resolve) => setTimeout(resolve, seconds * msPerSecond));
  const model = new Model(schedule, msPerSecond);
  const world = await makeWorld(model);
  const messages: Message[] = [{ number: 1, tries: 0, deliveries: [] }];
  const replies: { at: number; text: string }[] = [];
  const facts: (Fact & { seenAt: number })[] = [];
  const beats: number[] = [];
  const began = performance.now();
  let thread: string | undefined;

  const mark = (ids: string[], ack: Message['ack']) => ids.forEach((id) => (messages[Number(id) - 1]!.ack = ack));
  const idsOf = (batch: Message[]) => batch.map(({ number }) => String(number));

  function startContainer() {
    let alive = true;
    let hadResult = false;
    let child: ChildProcess | undefined;
    let server: AppServer | undefined;
    let current: { query: Query; first: Message[]; all: Message[]; aborted?: boolean } | undefined;
    const ifAlive = (act: () => void) => {
      if (alive) act();
      setTimeout(poll, msPerSecond / 2);
    };
    const mailbox: Mailbox = {
      claimed: () => idsOf(messages.filter(({ ack }) => ack === 'processing')),
      wasRetried: (id) => messages[Number(id) - 1]!.tries > 0,
      claim: (ids) => ifAlive(() => mark(ids, 'processing')),
      complete: (ids) => ifAlive(() => mark(ids, 'completed')),
      release: (ids) => ifAlive(() => mark(ids, undefined)),
      storedThread: () => thread,
    };
    class CodexProvider extends Provider {}
    const provider = new CodexProvider(() => {
      if (!alive) throw new Error('the container has gone');
      return (child = world.spawn());
    }, TURN_TIMEOUT * msPerSecond);
    provider.runtime.startCodexTurn = (given, params) => calls.startCodexTurn((server = given), params);
    options.alter?.(provider, mailbox);
    watchProvider(CodexProvider);
    if (rules.length > 0) {
      const listened = (given: unknown) => {
        seamOf(given)?.listen((fact) => alive && facts.push({ ...fact, seenAt: performance.now() }));
        return seamOf(given);
      };
      const ackTimeoutSeconds = (ACK_TIMEOUT * msPerSecond) / 1000;
      rescueProvider(CodexProvider, { rules, ackTimeoutSeconds, seamOf: listened, mailbox });
    }

    async function runQuery(first: Message[], prompt: string) {
      const reply = (text: string) => alive && replies.push({ at: (performance.now() - began) / msPerSecond, text });
      hadResult = false;
      current = { query: provider.query({ prompt, continuation: thread, cwd: world.cwd }), first, all: [...first] };
      try {
        for await (const event of current.query.events) {
          beats.push(performance.now());
          if (event.type === 'init' && alive) thread = event.continuation;
          hadResult = event.type === 'result';
          if (event.type !== 'result') continue;
          mailbox.complete(idsOf(first));
          if (event.text) reply(event.text);
        }
      } catch (error) {
        reply(`Error: ${(error as Error).message}`);
      }
      current = undefined;
      mailbox.complete(idsOf(first));
    }

    function poll() {
      const due = messages.filter(({ ack }) => !ack);
      if (!alive || due.length === 0 || current?.aborted) return;
      const prompt = due.map(({ number }) => `<message id="${number}">MARK_MESSAGE_${number}</message>`).join('\n');
      mark(idsOf(due), 'processing');
      for (const message of due) message.deliveries.push(current ? 'follow_up' : 'prompt');
      if (!current) return void runQuery(due, prompt);
      current.all.push(...due);
      current.query.push(prompt);
      mark(idsOf(due), 'completed');
    }

    return {
      poll,
      isIdle: () =>
        messages.every(({ ack }) => ack) && (!current || (hadResult && server?.notificationHandlers.length === 0)),
      async end() {
        current?.query.end();
        for (let waited = 0; current && waited < TURN_TIMEOUT; waited += 5) await pause(5);
        alive = false;
      },
      cut(kind: Happening['kind']) {
        for (const message of current?.all ?? []) message.cutBy = kind;
        if (kind === 'abort') return current && ((current.aborted = true), current.query.abort());
        if (kind === 'kill') alive = false;
        for (const message of kind === 'kill' ? (current?.first ?? []) : [])
          message.promptAtKill = message.ack === 'processing';
        // Not through the child's own `kill`, which the shim would take for the client's stop.
        return child && (Object.getPrototypeOf(child) as ChildProcess).kill.call(child, 'SIGKILL');
      },
    };
  }

  let container = startContainer();
  container.poll();
  await Promise.race([model.firstRequest, pause(TURN_TIMEOUT * 4)]);
  await Promise.all(
    schedule.happenings.map(async ({ at, kind }) => {
      await pause(at);
      if (kind === 'follow_up') messages.push({ number: messages.length + 1, tries: 0, deliveries: [] });
      else container.cut(kind);
      if (kind !== 'kill') return container.poll();
      await pause(30);
      for (const message of messages.filter(({ ack }) => ack === 'processing'))
        Object.assign(message, { ack: undefined, tries: 1 });
      (container = startContainer()).poll();
    }),
  );
  let quiet = 0;
  for (let waited = 0; quiet < 2 && waited < LONGEST_RUN; waited += 20) {
    await pause(20);
    quiet = container.isIdle() ? quiet + 1 : 0;
  }
  const stillClaimed = messages.filter(({ ack }) => ack === 'processing').map(({ number }) => number);
  await container.end();
  return {
    messages,
    replies,
    facts,
    beats,
    hung: quiet < 2,
    stillClaimed,
    thinking: model.thinking,
    ...(await world.finish()),
  };
}
