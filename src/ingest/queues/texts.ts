import { columnsOf, select, timeIn, withSnapshot } from './snapshot.js';

export interface MessageText {
  message: number;
  sentAt: number | null;
  sender: string | null;
  text: string;
}

const MAX_SENDER = 200;

const field = (path: string): string => `nullif(CAST(content ->> '${path}' AS TEXT), '')`;
const SENDER = `coalesce(${field('$.sender')}, ${field('$.author.fullName')}, ${field('$.author.userName')})`;

/** The only read of what people wrote. It is made for `show --messages` and `--quote-messages` alone. */
export function readTexts(folder: string, messages: number[], maxCharacters: number): MessageText[] {
  return withSnapshot(folder, ['inbound'], (present) => {
    if (present.length === 0) return [];
    columnsOf('inbound', 'messages_in');
    return select(
      `SELECT seq AS message, ${timeIn('timestamp')} AS sentAt,
         iif(json_valid(content), substr(${SENDER}, 1, ${MAX_SENDER}), NULL) AS sender,
         substr(coalesce(iif(json_valid(content), ${field('$.text')}, CAST(content AS TEXT)), ''), 1, ?) AS text
       FROM inbound.messages_in WHERE seq IN (SELECT value FROM json_each(?)) LIMIT ?`,
      maxCharacters,
      JSON.stringify(messages),
      messages.length,
    );
  });
}
