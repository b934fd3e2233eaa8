import { receiversFor, type Receiver } from '../outputs/notices/receivers.js';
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

export function receiversFrom({ webhook, telegramChat: chatId, telegramApi }: ServiceSettings): Receiver[] {
  // BotFather's token is often pasted with the "bot" of the API's URLs in front.
  const token = secret('telegram-token')?.value.replace(/^bot(?=\d+:)/i, '');
  if (token && !/^[\w:-]+$/.test(token))
    throw new BadValue('TURNWATCH_TELEGRAM_TOKEN is not a bot token, which looks like 123456:ABC-def');
  if (token && !chatId) throw new BadValue('TURNWATCH_TELEGRAM_TOKEN is set, but TURNWATCH_TELEGRAM_CHAT is not');
  if (chatId && !token) throw new BadValue('a Telegram chat is set, but TURNWATCH_TELEGRAM_TOKEN is not');
  const telegram =
    token && chatId
      ? { token, chatId: chatId.replace(/^telegram:/i, ''), apiUrl: telegramApi.replace(/\/+$/, '') }
      : undefined;
  return receiversFor({ telegram, webhook: webhook ?? secretUrl('webhook') });
}

/** The service's address from this machine. */
export function localUrl(host: string, port: number): string {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
