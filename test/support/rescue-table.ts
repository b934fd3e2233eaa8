// The faults that rescue is for, as scenes for real Codex and a runner of NanoClaw's. Times are seconds on the real timers.
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { makeOfflineHome } from '../../src/drill/offline-home.js';
import { startStandIn, type Reply, type Script } from '../../src/drill/stand-in.js';
import type { Queue } from './nanoclaw-queue.js';
import { storedHistory } from './stored-history.js';

const MARKS = /MARK_(PROMPT|FOLLOW_UP|CHILD)/g;

export interface Scene {
  /** The replies before the model answers. `ms` scales a time, and `log` is a file that commands can write to. */
  faults(ms: (seconds: number) => number, log: string): Reply[];
  script?: Omit<Script, 'replies'>;
  thinks?: number;
  followUpAt?: number;
  killAt?: number;
  /** Every request meets the last fault. */
  endless?: boolean;
}

const twice = (reply: Reply) => () => [reply, reply];
const refusal = (status: number, message: string): Reply => ({ kind: 'error', status, error: { message } });
/** Acknowledged, so it is not reconnected, and kept alive, so Codex does not try again. */
const neverEnds = (ms: (seconds: number) => number): Reply[] => [{ kind: 'acknowledged', keepaliveMs: ms(30) }];
const agentCall = (tool: string, args: object): Reply => ({
  kind: 'call',
  namespace: 'multi_agent_v1',
  tool,
  arguments: args,
});

export const SCENES = {
  'the silent socket': { faults: () => [], script: { silentFirstTurn: true, silentWarmup: true }, followUpAt: 45 },
  'a 503 blip': { faults: twice(refusal(503, 'Service Unavailable')) },
  'a 405 upgrade': { faults: () => [], script: { refuseUpgrade: 405 } },
  'a dropped stream': { faults: twice({ kind: 'drop' }) },
  'a busy turn of 11 minutes': {
    faults: (ms, log) =>
      Array.from({ length: 22 }, (_, index) => ({
        kind: 'command',
        command: `sleep ${ms(20) / 1000}; echo ${index} >>${log}`,
        yieldMs: 30_000,
        afterMs: ms(10),
      })),
  },
  'a model that thinks for four minutes': { faults: () => [], thinks: 240 },
  'a rejected key': { faults: () => [refusal(401, 'Incorrect API key provided')], endless: true },
  'a follow-up in a turn that dies': { faults: neverEnds, followUpAt: 45 },
  'a follow-up in a container that is killed': { faults: neverEnds, followUpAt: 45, killAt: 100 },
  "a sub-agent's answer": { faults: () => [agentCall('spawn_agent', { message: 'MARK_CHILD' })], thinks: 200 },
} satisfies Record<string, Scene>;

export interface Stage {
  queue: Queue;
  codex: string;
  /** 1000 on the real timers. */
  msPerSecond: number;
  start(env: NodeJS.ProcessEnv): unknown;
  kill(): Promise<void>;
}

/** Plays a scene until no message is owed anything more. Each answer names the messages that the model had seen. */
export async function playScene(scene: Scene, { queue, codex, msPerSecond, ...container }: Stage) {
  const ms = (seconds: number) => seconds * msPerSecond;
  const isScaled = msPerSecond < 1000;
  const log = join(queue.folder, 'commands');
  const faults = scene.faults(ms, log);
  const seen = new Set<string>();
  const choose = (body: string): Reply => {
    const marks = body.match(MARKS) ?? [];
    if (marks.join() === 'MARK_CHILD')
      return { kind: 'answer', text: '<message to="chat">from the sub-agent</message>' };
    for (const mark of marks) if (mark !== 'MARK_CHILD') seen.add(mark);
    const text = `<message to="chat">answered ${[...seen].join(' ')}</message>`;
    return (scene.endless ? faults[0] : faults.shift()) ?? { kind: 'answer', text, afterMs: ms(scene.thinks ?? 0) };
  };
  // Codex waits 15 s for its warm-up whatever the idle timeout, so that wait does not scale.
  const standIn = await startStandIn({
    replies: [],
    choose,
    ...scene.script,
    ...(isScaled && { silentWarmup: false }),
  });
  const home = makeOfflineHome({ standInUrl: standIn.url, idleTimeoutMs: isScaled ? ms(315) : undefined });
  mkdirSync(join(home.path, 'bin'));
  symlinkSync(codex, join(home.path, 'bin/codex'));
  const env = { ...home.env, PATH: `${home.path}/bin:${home.env.PATH}` };
  const stored = () =>
    storedHistory(home.env.CODEX_HOME!).flatMap((entry) => ('user' in entry ? (entry.user.match(MARKS) ?? []) : []));
  const began = performance.now();
  const replies: { seconds: number; text: string }[] = [];
  const waitFor = async (condition: () => unknown) => {
    for (; !condition(); await pause(100)) {
      const seconds = (performance.now() - began) / msPerSecond;
      if (seconds > 3600) throw new Error(`waited too long for ${condition.toString()}`);
      replies.push(
        ...queue
          .replies()
          .slice(replies.length)
          .map((text) => ({ seconds, text: text.replace(/<\/?message[^>]*>/g, '') })),
      );
    }
  };
  const at = (seconds: number) => waitFor(() => performance.now() >= began + ms(seconds));

  try {
    const messages = [queue.send('MARK_PROMPT')];
    container.start(env);
    if (scene.followUpAt) {
      // On 0.138, the request waits behind the silent warm-up and never arrives.
      if (isScaled) await waitFor(() => standIn.requests.length > 0);
      await at(scene.followUpAt);
      messages.push(queue.send('MARK_FOLLOW_UP'));
      await waitFor(() => queue.ackOf(messages[1]!));
    }
    if (scene.killAt) {
      await Promise.all([at(scene.killAt), pause(500)]);
      await container.kill();
      queue.releaseClaims();
      container.start(env);
    }
    const isOver = () => messages.every((seq) => queue.ackOf(seq) === 'completed');
    await waitFor(() => isOver() && replies.length > 0 && replies.length === queue.replies().length);
    // Whatever came now would be a message delivered twice.
    const rest = performance.now() + 1500;
    await waitFor(() => performance.now() > rest && isOver() && replies.length === queue.replies().length);
    const commands = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [];
    return { replies, requests: standIn.requests.length, history: stored(), commands };
  } finally {
    await container.kill();
    standIn.close();
    home.remove();
  }
}
