import { HttpClient } from '../http.js';
import { failureOf, type Failure } from './receivers.js';

const CHECK_EVERY_MS = 1000;
const BEAT_EVERY_MS = 60_000;
const TIMEOUT_MS = 10_000;

const client = new HttpClient();

async function ping(url: string): Promise<Failure | undefined> {
  const reply = await client.send(url, { timeoutMs: TIMEOUT_MS });
  // healthchecks.io answers 200 even for a check that does not exist, and says so only in the body.
  const unknown = 'body' in reply && /^OK \(not found\)/i.test(reply.body.toString());
  return unknown ? { why: 'no such check exists' } : failureOf(reply);
}

/** Pings the heartbeat URL if all is well, and returns how long to pause before the next try. */
export async function beat(
  url: string,
  well: boolean,
  report: (failure: Failure | undefined) => void,
): Promise<number> {
  if (!well) return CHECK_EVERY_MS;
  report(await ping(url));
  return BEAT_EVERY_MS;
}
