import { UnreadableQueue } from './problems.js';
import { readQueue } from './read.js';
import type { Answer, Request } from './requests.js';
import { readTexts } from './texts.js';

/** It can take any time, so only the reading process calls it. */
export function answer<R extends Request>(request: R): Answer<R> {
  try {
    return request.type === 'queue'
      ? readQueue(request.folder, request.from, request.now)
      : readTexts(request.folder, request.messages, request.maxCharacters);
  } catch (error) {
    if (error instanceof UnreadableQueue) return error.problem;
    throw error;
  }
}
