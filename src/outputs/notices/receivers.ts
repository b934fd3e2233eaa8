import { fields } from '../../json.js';
import { HttpClient, retryAfterMs, type HttpReply, type NoReply } from '../http.js';
import type { Message } from './notice.js';

export const RECEIVERS = ['telegram', 'webhook'] as const;

/** A receiver may act on a notice long before it answers, and each try that is given up on would be another copy. */
const TIMEOUT_MS = 60_000;

const client = new HttpClient();

/** Lets a receiver keep the notices of one incident together. */
export interface Thread {
  /** What it gave to `begin` for an earlier notice. */
  first: string | undefined;
  begin(first: string): void;
}

export interface Receiver {
  name: (typeof RECEIVERS)[number];
  /** Lets `doctor` tell whether the service has the same settings. It is too short to give them away. */
  fingerprint: string;
  send(message: Message, thread?: Thread): Promise<Failure | undefined>;
}

/** It is safe to log: it holds neither the URL nor anything that the other side said. */
export interface Failure {
  why: string;
  status?: number;
  retryAfterMs?: number;
}

export function post(url: string, body: object): Promise<HttpReply | NoReply> {
  const headers = { 'content-type': 'application/json' };
  return client.send(url, { headers, body: JSON.stringify(body), timeoutMs: TIMEOUT_MS });
}

/** The reply's body, if that is a JSON object. */
export function answerIn(reply: HttpReply | NoReply): Record<string, unknown> {
  try {
    return 'body' in reply ? fields(JSON.parse(reply.body.toString())) : {};
  } catch {
    return {};
  }
}

export function failureOf(reply: HttpReply | NoReply): Failure | undefined {
  if ('why' in reply) return { why: reply.why };
  const { status, headers } = reply;
  if (status < 300) return undefined;
  // Telegram and Discord put the seconds to wait in the body, and Slack in the header.
  const answer = answerIn(reply);
  const askedMs = Number(fields(answer.parameters).retry_after ?? answer.retry_after) * 1000;
  return { why: `HTTP ${status}`, status, retryAfterMs: askedMs > 0 ? askedMs : retryAfterMs(headers) };
}
