import { basename, dirname } from 'node:path';
import type { Source } from '../../core/turns/source.js';

/** The chat of a journal in a NanoClaw session: `<group id>/<session id>`. Undefined for any other journal. */
export function sessionChatOf({ groupId, folder }: Omit<Source, 'run'>): string | undefined {
  return basename(folder) === '.turnwatch' ? `${groupId}/${basename(dirname(folder))}` : undefined;
}

export function groupIdOf(chat: string): string {
  return chat.slice(0, chat.indexOf('/'));
}
