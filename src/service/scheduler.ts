import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import type { Service } from './service.js';

/** How long a request in flight gets to finish, so that what it delivers is not sent again after a restart. */
const SHUTDOWN_GRACE_MS = 3000;

/** Runs each of the service's jobs over and over. Returns the function that stops them. */
export function runJobs(service: Service): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const names = Object.keys(service.jobs);
  // Each job that pauses listens, and Node would warn of a leak at eleven.
  setMaxListeners(names.length, signal);
  const loops = names.map(async (name) => {
    while (!signal.aborted) {
      const ms = await service.step(name);
      await (ms > 0 ? pause(ms, undefined, { signal }).catch(() => {}) : nextTurn());
    }
  });
  return async () => {
    stopping.abort();
    await Promise.race([Promise.all(loops), pause(SHUTDOWN_GRACE_MS, undefined, { ref: false })]);
  };
}
