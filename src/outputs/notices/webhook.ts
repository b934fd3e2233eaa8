import { digest } from '../../core/turns/ids.js';
import type { Message } from './notice.js';
import { failureOf, post, type Receiver } from './receivers.js';

const DISCORD_CHARACTERS = 2000;

/** One body for all: our own fields, `text` as Slack reads it, and `content` as Discord does. Each ignores the rest. */
function bodyOf(message: Message): object {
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

export function webhook(url: string): Receiver {
  return {
    name: 'webhook',
    fingerprint: digest(url).slice(0, 4),
    send: async (message) => failureOf(await post(url, bodyOf(message))),
  };
}
