import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { REASONS, type Advice, type Reason, type SendAgain, type State } from '../core/messages/entry.js';
import { QUEUE_PROBLEMS } from '../ingest/queues/problems.js';
import { ReadingProcess } from '../ingest/queues/reading-process.js';
import type { MessageText } from '../ingest/queues/texts.js';
import { UserError } from '../user-error.js';
import { askForTexts } from './texts.js';
import { NanoClaw } from './tree.js';

const MAX_CHARACTERS = 100_000;

export interface ChatMessage {
  number: number;
  fate: State;
  advice: Advice;
  reason: Reason;
  sender: string | null;
  time: string;
  /** Null if NanoClaw no longer has the message. */
  text: string | null;
}

function sessionFolder(journalFolder: string, installs: string[]): string {
  if (basename(journalFolder) !== '.turnwatch')
    throw new UserError('cannot show the messages: this turn was not read from a NanoClaw session');
  const session = dirname(journalFolder);
  const elsewhere = installs.map((root) =>
    join(new NanoClaw(root).sessions, basename(dirname(session)), basename(session)),
  );
  const folder = [session, ...elsewhere].find((candidate) => existsSync(join(candidate, 'inbound.db')));
  if (folder) return realpathSync(folder);
  throw new UserError(
    `cannot show the messages: ${join(session, 'inbound.db')} is not there. If NanoClaw is elsewhere, give --nanoclaw`,
  );
}

async function readTexts(folder: string, messages: number[]): Promise<MessageText[]> {
  const reader = new ReadingProcess();
  try {
    const answer = await askForTexts(reader, { folder, messages, maxCharacters: MAX_CHARACTERS });
    if (typeof answer !== 'string') return answer;
    throw new UserError(`cannot show the messages: ${join(folder, 'inbound.db')} ${QUEUE_PROBLEMS[answer].why}`);
  } finally {
    reader.close();
  }
}

/** Reads the messages that a turn has left unanswered from NanoClaw's database, for the terminal alone. */
export async function readMessages(
  sendAgain: SendAgain[],
  journalFolder: string,
  installs: string[],
): Promise<ChatMessage[]> {
  if (sendAgain.length === 0) return [];
  const numbers = sendAgain.flatMap(({ messages }) => messages);
  const texts = await readTexts(sessionFolder(journalFolder, installs), numbers);
  return sendAgain.flatMap(({ messages, sentAt, advice, reason }) =>
    messages.map((number) => {
      const found = texts.find(({ message }) => message === number);
      const { sender = null, text = null } = found ?? {};
      const time = found?.sentAt ? new Date(found.sentAt).toISOString() : sentAt;
      return { number, fate: REASONS[reason].state, advice, reason, sender, time, text };
    }),
  );
}
