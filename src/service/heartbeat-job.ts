import { beat } from '../outputs/notices/heartbeat.js';
import type { Receiver } from '../outputs/notices/receivers.js';
import type { Job } from './job.js';
import type { Troubles } from './troubles.js';

/** Pings the URL while the service sees every group. One that cannot deliver its notices is as good as dead too. */
export function heartbeatJob(url: string, receivers: Receiver[], troubles: Troubles, seesAll: () => boolean): Job {
  return () => {
    const mute = receivers.length > 0 && receivers.every(({ name }) => troubles.of(name));
    return beat(url, seesAll() && !mute, (failure) => {
      if (failure)
        troubles.report('heartbeat', `the heartbeat fails (${failure.why}), so nobody may be told if turnwatch stops`);
      else troubles.resolve('heartbeat');
    });
  };
}
