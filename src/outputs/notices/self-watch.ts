import type { Clock } from '../../clock.js';
import { sentence } from '../../core/explain/wording.js';
import { call, type Failure, type Receiver } from './receivers.js';
import { aboutTurnwatch } from './summary.js';

const CHECK_EVERY_MS = 1000;
const HEARTBEAT_EVERY_MS = 60_000;
const BLIND_AFTER_MS = 30_000;

/** Tells a receiver when turnwatch itself is blind, and when it sees again. It needs no store, which may be the fault. */
export class BlindAlarm {
  private blindSince: number | undefined;
  private told = false;

  constructor(
    private readonly receiver: Receiver,
    private readonly errors: () => string[],
    private readonly clock: Clock,
  ) {}

  async step(): Promise<number> {
    const [errors, now] = [this.errors(), this.clock.monotonic()];
    this.blindSince = errors.length > 0 ? (this.blindSince ?? now) : undefined;
    const blind = now - (this.blindSince ?? now) >= BLIND_AFTER_MS;
    if (this.told ? errors.length > 0 : !blind) return CHECK_EVERY_MS;
    const message = blind
      ? aboutTurnwatch('blind', 'turnwatch cannot watch your turns', errors.map(sentence).join('\n'))
      : aboutTurnwatch('seeing', 'turnwatch is watching again', 'It is catching up on what it missed.');
    const failure = await this.receiver.send(message);
    if (!failure) this.told = blind;
    return failure ? (failure.retryAfterMs ?? BLIND_AFTER_MS) : CHECK_EVERY_MS;
  }
}

/** Pings the heartbeat URL if all is well, and returns how long to pause before the next try. */
export async function beat(
  url: string,
  well: boolean,
  report: (failure: Failure | undefined) => void,
): Promise<number> {
  if (!well) return CHECK_EVERY_MS;
  report(await call(url));
  return HEARTBEAT_EVERY_MS;
}
