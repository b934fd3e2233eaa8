import type { QueueReading } from '../../core/messages/evidence.js';
import type { QueueProblem } from './problems.js';
import type { MessageText } from './texts.js';

export interface Requests {
  queue: { ask: { folder: string; from: number; now: number }; answer: QueueReading };
  texts: { ask: { folder: string; messages: number[]; maxCharacters: number }; answer: MessageText[] };
}

export type Request = { [Type in keyof Requests]: { type: Type } & Requests[Type]['ask'] }[keyof Requests];
export type Answer<R extends Request> = Requests[R['type']]['answer'] | QueueProblem;

/** Reads NanoClaw's databases, one request at a time. */
export interface QueueReader {
  read<R extends Request>(request: R): Promise<Answer<R>>;
  /** How long the last request took, not counting any start-up. */
  readonly lastReadMs: number;
  close(): void;
}
