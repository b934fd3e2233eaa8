import type { Receiver } from '../outputs/notices/receivers.js';
import { Telegram, type TelegramSettings } from '../outputs/notices/telegram.js';
import { webhook } from '../outputs/notices/webhook.js';
import { BadValue } from '../user-error.js';
import { secret } from './options.js';
import { url } from './values.js';

/** The options that `serve` and `doctor` share. */
export interface ServiceSettings {
  nanoclaw: string[];
  journals: string[];
  data: string;
  host: string;
  port: number;
  webhook?: string;
  telegramChat?: string;
  telegramApi: string;
}

export function secretUrl(option: 'webhook' | 'heartbeat-url'): string | undefined {
  const found = secret(option);
  return found && url(found.label, found.value);
}

/** A topic of a forum group follows the chat, as in -1001234:56. */
function telegramChatIn(typed: string): Pick<TelegramSettings, 'chatId' | 'topic'> {
  const [, chatId, topic] = /^(?:telegram:)?\s*(-?\d+|@\w+)(?:\s*[:/]\s*(\d+))?$/i.exec(typed.trim()) ?? [];
  if (!chatId)
    throw new BadValue(
      `the Telegram chat is ${JSON.stringify(typed)}, but must be like 123456, -1001234 or @name, or -1001234:56 for a topic`,
    );
  // Topic 1 is the group's General, which Telegram wants left out.
  return { chatId, topic: Number(topic) > 1 ? Number(topic) : undefined };
}

export function receiversFrom({ webhook: typedUrl, telegramChat: chatId, telegramApi }: ServiceSettings): Receiver[] {
  // BotFather's token is often pasted with the "bot" of the API's URLs in front.
  const token = secret('telegram-token')?.value.replace(/^bot(?=\d+:)/i, '');
  if (token && !/^[\w:-]+$/.test(token))
    throw new BadValue('TURNWATCH_TELEGRAM_TOKEN is not a bot token, which looks like 123456:ABC-def');
  if (token && !chatId) throw new BadValue('TURNWATCH_TELEGRAM_TOKEN is set, but TURNWATCH_TELEGRAM_CHAT is not');
  if (chatId && !token) throw new BadValue('a Telegram chat is set, but TURNWATCH_TELEGRAM_TOKEN is not');
  const [apiUrl, webhookUrl] = [telegramApi.replace(/\/+$/, ''), typedUrl ?? secretUrl('webhook')];
  return [
    ...(token && chatId ? [new Telegram({ token, apiUrl, ...telegramChatIn(chatId) })] : []),
    ...(webhookUrl ? [webhook(webhookUrl)] : []),
  ];
}

/** The service's address from this machine. */
export function localUrl(host: string, port: number): string {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
