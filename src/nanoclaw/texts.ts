import { setTimeout as pause } from 'node:timers/promises';
import type { Answer, QueueReader, Request } from '../ingest/queues/requests.js';

const TRIES_WHILE_LOCKED = 20;
const PAUSE_MS = 100;

type TextsRequest = Extract<Request, { type: 'texts' }>;

/** Reads what people wrote. A write by NanoClaw's host locks the file for a moment, so it tries again. */
export async function askForTexts(reader: QueueReader, ask: Omit<TextsRequest, 'type'>): Promise<Answer<TextsRequest>> {
  for (let tries = 1; ; tries++) {
    const answer = await reader.read({ type: 'texts', ...ask });
    if (answer !== 'queue_locked' || tries === TRIES_WHILE_LOCKED) return answer;
    await pause(PAUSE_MS);
  }
}
