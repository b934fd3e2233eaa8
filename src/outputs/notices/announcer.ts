import type { Clock } from '../../clock.js';
import type { Database } from '../../store/database.js';
import { Outbox } from '../../store/outbox.js';
import type { Receiver } from './receivers.js';
import { aboutTurnwatch } from './summary.js';

export interface Announcement {
  /** One is sent for each id, also across restarts. */
  id: string;
  kind: 'digest';
  title: string;
  body: string;
}

/** Posts quiet notices that belong to no incident. They are stored and delivered as any other is. */
export class Announcer {
  private readonly outbox: Outbox;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly receivers: Pick<Receiver, 'name'>[],
  ) {
    this.outbox = new Outbox(database);
  }

  hasAnnounced(id: string): boolean {
    return this.database.meta(`announced ${id}`) !== undefined;
  }

  /** Call it outside a transaction. */
  announce({ id, kind, title, body }: Announcement): void {
    if (this.hasAnnounced(id)) return;
    const now = this.clock.wall();
    this.database.transaction(() => {
      this.database.setMeta(`announced ${id}`, now);
      const letter = {
        incidentId: id,
        severity: 'info',
        time: now,
        worded: aboutTurnwatch(kind, title, body, id),
      } as const;
      for (const { name } of this.receivers) this.outbox.post(name, letter, now, 'aside');
    });
  }
}
