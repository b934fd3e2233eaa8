import { MINUTE_MS } from '../../time-units.js';
import { ALERTS, type AnyAlert } from './alerts.js';
import { touch, type Book } from './book.js';
import type { ConditionKind, Detail, Incident } from './incident.js';

/** Something that is wrong now. */
export interface Condition {
  kind: ConditionKind;
  /** Missing if it concerns no one group. */
  groupId?: string;
  /** When it began, if that is known. */
  since?: number;
  detail?: Detail;
}

/**
 * How long each must have lasted before it is told, and have been gone before that is told. Some seem gone just after
 * a restart, until the service has found them again.
 */
const CONDITIONS: Record<ConditionKind, { alert: AnyAlert; afterMs: number; goneMs: number }> = {
  not_picked_up: { alert: ALERTS.notPickedUp, afterMs: 0, goneMs: 0 },
  group_blind: { alert: ALERTS.groupBlind, afterMs: 30_000, goneMs: 30_000 },
  log_missing: { alert: ALERTS.logMissing, afterMs: 5 * MINUTE_MS, goneMs: 0 },
  export_backlog: { alert: ALERTS.exportBacklog, afterMs: 15 * MINUTE_MS, goneMs: 30_000 },
  // The reading that the limit is reached comes moments before the failure, which says it better.
  headroom_low: { alert: ALERTS.headroomLow, afterMs: 5000, goneMs: 0 },
};

/** Opens an incident for each condition that has lasted, and closes it when the condition has gone. */
export class Conditions {
  /** Since when each has been at odds with its incident: found with none open, or gone with one open. */
  private atOddsSince = new Map<string, number>();

  constructor(
    private readonly book: Book,
    /** Whether a trouble that is no longer found has only passed out of sight, and may not be over. */
    private readonly isOutOfSight: (incident: Incident) => boolean = () => false,
  ) {}

  /** `monotonic` is any clock that does not jump. */
  update(found: Condition[], monotonic: number): void {
    const { book } = this;
    const earlier = this.atOddsSince;
    this.atOddsSince = new Map();
    const hasLasted = (key: string, ms: number): boolean => {
      const since = earlier.get(key) ?? monotonic;
      if (monotonic - since < ms) this.atOddsSince.set(key, since);
      return monotonic - since >= ms;
    };

    const current = new Map(found.map((condition) => [`${condition.kind}/${condition.groupId ?? ''}`, condition]));
    for (const [key, { kind, groupId, since, detail }] of current) {
      const { alert, afterMs } = CONDITIONS[kind];
      const open = book.openOn({ key });
      if (open && JSON.stringify(open.detail) !== JSON.stringify(detail)) book.change(open).detail = detail;
      if (open || book.isOld(since ?? book.now) || !hasLasted(key, afterMs)) continue;
      const incident = Object.assign(book.trouble({ key, kind }, alert, book.now, since ?? book.now - afterMs), {
        detail,
      });
      if (groupId !== undefined) touch(incident, groupId);
      book.tell(incident, kind, alert, book.now);
    }
    for (const incident of book.incidents.values()) {
      const rule = CONDITIONS[incident.kind as ConditionKind] as (typeof CONDITIONS)[ConditionKind] | undefined;
      if (rule && incident.closedAt === null && !current.has(incident.key) && hasLasted(incident.key, rule.goneMs))
        book.close(incident, this.isOutOfSight(incident) ? 'lapsed' : 'cleared', book.now - rule.goneMs);
    }
  }
}
