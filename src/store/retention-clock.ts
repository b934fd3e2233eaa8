import type { Clock } from '../clock.js';
import { HOUR_MS } from '../time-units.js';
import type { Database } from './database.js';

const BELIEVED_LEAP_MS = 6 * HOUR_MS;
const DOUBT_FOR_MS = 24 * HOUR_MS;
const BELIEVED = 'believed time';
const DOUBTED_FOR = 'doubted for';

/**
 * The time by which things age. A wall clock that is wrongly ahead looks just like a host that was off for weeks, and
 * pruning cannot be undone. So a leap ahead is believed only when the service has run for a day and it still stands.
 * Until then, things age only while the service runs.
 */
export class RetentionClock {
  private askedAt: number;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.askedAt = clock.monotonic();
  }

  now(): number {
    const { database } = this;
    const [wall, monotonic] = [this.clock.wall(), this.clock.monotonic()];
    const elapsed = monotonic - this.askedAt;
    const expected = (database.meta(BELIEVED) ?? this.lastHeard() ?? wall) + elapsed;
    const doubtedFor = (database.meta(DOUBTED_FOR) ?? 0) + elapsed;
    const believed = wall - expected <= BELIEVED_LEAP_MS || doubtedFor >= DOUBT_FOR_MS;
    const now = believed ? wall : expected;
    database.transaction(() => {
      database.setMeta(BELIEVED, now);
      database.setMeta(DOUBTED_FOR, believed ? 0 : doubtedFor);
    });
    this.askedAt = monotonic;
    return now;
  }

  /** For a database from format 1, which did not keep the time. */
  private lastHeard(): number | null {
    return this.database.get<{ at: number | null }>('SELECT max(heard_at) AS at FROM runs')!.at;
  }
}
