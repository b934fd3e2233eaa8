import { onTestFinished } from 'vitest';
import type { WaitingRecord } from '../../src/core/messages/entry.js';
import type { Reply } from '../../src/drill/stand-in.js';
import { offlineCodex } from './codex.js';
import { sample } from './exposition.js';
import { recordingServer } from './http.js';
import { Host } from './nanoclaw-host.js';
import { NanoClawTree } from './nanoclaw.js';
import { serve, turnwatch, until } from './processes.js';

export const ANSWER: Reply = { kind: 'answer', text: '<message to="chat">MARK_ANSWER</message>' };
export const OUTAGE: Reply = { kind: 'error', status: 503, error: { message: 'unavailable' } };

/** The first turn of a new Codex can take this long on a busy machine. */
export const eventually = <T>(probe: () => T | Promise<T>) => until(probe, 120);

/** A NanoClaw install with the shim, real Codex in its containers, and the service with both kinds of receiver. */
export async function liveBot(args: string[] = []) {
  const tree = new NanoClawTree().group('ag-1', 'Family').group('ag-2', 'Work').group('ag-3', 'Notes', 'claude');
  await turnwatch(['install', tree.root]);
  const [telegram, webhook] = [await recordingServer(), await recordingServer()];
  telegram.reply = (response) =>
    response.end(JSON.stringify({ ok: true, result: { message_id: telegram.requests.length } }));
  const service = await serve(['--nanoclaw', tree.root, '--webhook', webhook.url, ...args], {
    TURNWATCH_TELEGRAM_TOKEN: '1:abc',
    TURNWATCH_TELEGRAM_CHAT: '42',
    TURNWATCH_TELEGRAM_API: telegram.url,
  });

  const bot = {
    service,
    telegram,
    /** What the model does next. The last reply repeats. */
    replies: [ANSWER],
    notices: () => webhook.requests.map(({ json }) => json),
    texts: (): string[] => telegram.requests.map(({ json }) => json.text),
    command: (...words: string[]) => turnwatch([...words, '--data', service.data]),
    doctor: () => turnwatch(['doctor', '--port', new URL(service.url).port]),

    /** The list, as `Family #2 lost resend`. */
    async waiting() {
      const list = (await (await fetch(`${service.url}/api/waiting`)).json()) as WaitingRecord[];
      return list.map(({ group, message, state, advice }) => `${group} #${message} ${state} ${advice}`);
    },

    /** Waits until both receivers have that many notices, and none is left to send. */
    told: (count: number) =>
      eventually(
        async () =>
          Math.min(webhook.requests.length, telegram.requests.length) >= count &&
          sample(await service.metrics(), 'turnwatch_notice_backlog') === 0,
      ),

    async session(group: string, name?: string) {
      const choose = () => (bot.replies.length > 1 ? bot.replies.shift()! : bot.replies[0]!);
      const { standIn, env } = await offlineCodex({ replies: [], choose });
      const host = new Host(tree, group, name);
      onTestFinished(() => host.kill());
      return Object.assign(host, {
        standIn,
        wake: (turnTimeoutMs?: number) => host.start(env, turnTimeoutMs),
        /** Waits until the container has finished with a row, and the service has read its turn to the end. */
        async finished(seq: number, turnsInAll: number) {
          await eventually(() => host.ackOf(seq) === 'completed');
          await eventually(
            async () => (await service.turns()).filter(({ outcome }) => outcome !== 'open').length >= turnsInAll,
          );
          host.sync();
        },
      });
    },
  };
  return bot;
}

export type LiveBot = Awaited<ReturnType<typeof liveBot>>;
