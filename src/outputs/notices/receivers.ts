import { digest } from '../../core/turns/ids.js';
import type { Message } from './summary.js';

export const RECEIVERS = ['telegram', 'webhook'] as const;

const TIMEOUT_MS = 10_000;
const DISCORD_CHARACTERS = 2000;
const TELEGRAM_CHARACTERS = 4096;

export interface ReceiverSettings {
  telegram?: { apiUrl: string; token: string; chatId: string };
  webhook?: string;
}

export interface Receiver {
  name: (typeof RECEIVERS)[number];
  /** Lets `doctor` tell whether the service has the same settings. It is too short to give them away. */
  fingerprint: string;
  send(message: Message): Promise<Failure | undefined>;
}

/** It is safe to log: it holds neither the URL nor anything that the other side said. */
export interface Failure {
  why: string;
  status?: number;
  retryAfterMs?: number;
}

/** Telegram and Discord put the seconds to wait in the body, and Slack in the header. */
async function retryAfterMs(response: Response): Promise<number | undefined> {
  const body = (await response.json().catch(() => null)) as {
    retry_after?: unknown;
    parameters?: { retry_after?: unknown };
  } | null;
  const given = body?.parameters?.retry_after ?? body?.retry_after ?? response.headers.get('retry-after') ?? undefined;
  const ms = typeof given === 'string' && /[a-z]/i.test(given) ? Date.parse(given) - Date.now() : Number(given) * 1000;
  return ms > 0 ? ms : undefined;
}

/** Makes one request to a URL that is a secret: a POST with a body, else a GET. */
export async function call(target: string, body?: object): Promise<Failure | undefined> {
  try {
    const url = new URL(target);
    const headers: Record<string, string> = body ? { 'content-type': 'application/json' } : {};
    if (url.username || url.password) {
      headers.authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`;
      url.username = url.password = '';
    }
    // A redirect would turn the POST into a GET, and its 200 would pass for delivery.
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok)
      return { why: `HTTP ${response.status}`, status: response.status, retryAfterMs: await retryAfterMs(response) };
    await response.body?.cancel();
    return undefined;
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return { why: cause?.code ?? (name === 'TimeoutError' ? 'no answer in 10 s' : 'the request could not be made') };
  }
}

/** One body for all: our own fields, `text` as Slack reads it, and `content` as Discord does. Each ignores the rest. */
function webhookBody(message: Message): object {
  const text = message.message.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  // Only turnwatch's own links stand alone on a line, and they must stay as they are.
  const lines = message.message
    .split('\n')
    .map((line) => (/^https?:\/\/\S+$/.test(line) ? line : line.replace(/[\\*_~`|[\]<]|^[>#-]/g, '\\$&')));
  return {
    ...message,
    text,
    mrkdwn: false,
    content: lines.join('\n').slice(0, DISCORD_CHARACTERS),
    allowed_mentions: { parse: [] },
  };
}

export function receiversFor({ telegram, webhook }: ReceiverSettings): Receiver[] {
  const receivers: Receiver[] = [];
  if (telegram) {
    const { apiUrl, token, chatId } = telegram;
    // With no parse_mode, Telegram shows every character as it is.
    const body = (text: string): object => ({
      chat_id: chatId,
      text: text.slice(0, TELEGRAM_CHARACTERS),
      link_preview_options: { is_disabled: true },
    });
    receivers.push({
      name: 'telegram',
      fingerprint: digest(apiUrl, token, chatId).slice(0, 4),
      send: ({ message }) => call(`${apiUrl}/bot${token}/sendMessage`, body(message)),
    });
  }
  if (webhook)
    receivers.push({
      name: 'webhook',
      fingerprint: digest(webhook).slice(0, 4),
      send: (message) => call(webhook, webhookBody(message)),
    });
  return receivers;
}
