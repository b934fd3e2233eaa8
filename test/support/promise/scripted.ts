import { afterEach, beforeEach, vi } from 'vitest';
import { Observer } from '../../../src/shim/observer.js';
import { factsIn } from '../codex.js';
import { tempDir } from '../files.js';
import { runSchedule, type RunOptions } from './run.js';
import type { Schedule, Step } from './schedule.js';
import { scriptedWorld } from './scripted-codex.js';

/** Call it once in a file whose tests use `runScripted`. */
export function onFakeTimers() {
  beforeEach(() => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
    // With no Codex on PATH, the shim writes no wrapper for it.
    vi.stubEnv('PATH', '');
    // Rescue reads no heartbeat, and four ticks a second would be most of the work.
    vi.spyOn(Observer.prototype, 'needsTicks', 'get').mockReturnValue(false);
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
}

/** Runs a schedule at full length against the scripted Codex. */
export async function runScripted(schedule: Schedule, options: Partial<RunOptions> = {}) {
  const folder = tempDir();
  vi.stubEnv('TURNWATCH_JOURNALS', folder);
  let done = false;
  const running = runSchedule(schedule, (model) => scriptedWorld(model, schedule.version), {
    msPerSecond: 1000,
    ...options,
  });
  running.finally(() => (done = true)).catch(() => {});
  while (!done) {
    await new Promise(setImmediate);
    vi.advanceTimersToNextTimer();
  }
  vi.clearAllTimers();
  return { ...(await running), journals: () => factsIn(folder) };
}

export function step(does: Step['does'], rest: Partial<Step> = {}): Step {
  return { does, faults: [], thinks: 0, ...rest };
}

/** A schedule with nothing in it but what is given. */
export function plain(steps: Step[], rest: Partial<Schedule> = {}): Schedule {
  const nothing = { child: step('answer'), later: step('answer'), outageUntil: 0, happenings: [] };
  return { seed: 0, steps, ...nothing, version: '0.155.1', ...rest };
}
