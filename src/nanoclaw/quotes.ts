import { tidyCharacters } from '../core/explain/wording.js';
import type { MessageAddress, Quote, Quoter } from '../core/messages/entry.js';
import type { QueueReader } from '../ingest/queues/requests.js';
import { askForTexts } from './texts.js';

const QUOTE_CHARACTERS = 80;
const SENDER_CHARACTERS = 40;
/** A notice goes without the quotes that take longer than this. */
const QUOTES_WITHIN_MS = 3000;

function excerpt(text: string, limit: number): string {
  const characters = tidyCharacters(text);
  return characters.length > limit ? `${characters.slice(0, limit).join('')}…` : characters.join('');
}

/** `folderOf` gives a chat's session folder, if it is a NanoClaw session. */
export function quoterFor(reader: QueueReader, folderOf: (chat: string) => string | undefined): Quoter {
  async function readInto(quotes: (Quote | null)[], addresses: MessageAddress[], late: AbortSignal): Promise<void> {
    for (const chat of new Set(addresses.map((address) => address.chat))) {
      const folder = folderOf(chat);
      const messages = addresses.flatMap((address) => (address.chat === chat ? (address.message ?? []) : []));
      if (!folder || messages.length === 0 || late.aborted) continue;
      const texts = await askForTexts(reader, { folder, messages, maxCharacters: QUOTE_CHARACTERS * 10 });
      for (const { message, sender, text } of typeof texts === 'string' ? [] : texts) {
        const quote = {
          sender: excerpt(sender ?? '', SENDER_CHARACTERS) || null,
          text: excerpt(text, QUOTE_CHARACTERS),
        };
        quotes[addresses.findIndex((address) => address.chat === chat && address.message === message)] = quote;
      }
    }
  }

  return async (addresses) => {
    const quotes = addresses.map((): Quote | null => null);
    const late = AbortSignal.timeout(QUOTES_WITHIN_MS);
    await new Promise((resolve) => {
      late.addEventListener('abort', resolve);
      readInto(quotes, addresses, late).then(resolve, resolve);
    });
    return [...quotes];
  };
}
