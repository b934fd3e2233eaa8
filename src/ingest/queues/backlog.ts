import type { Session } from './sessions.js';

/** A group stays slow for this long after a slow read. */
const SLOW_FOR_MS = 600_000;

/** Groups whose databases have been slow to read take turns in a lane of their own, and so delay no others. */
export type Lane = 'quick' | 'slow';

/** The sessions that wait to be read. Groups take turns, and within one the urgent sessions go first. */
export class Backlog {
  private readonly groups = new Map<string, { urgent: Set<Session>; rest: Set<Session> }>();
  private readonly slowUntil = new Map<string, number>();

  get hasUrgent(): boolean {
    return [...this.groups.values()].some(({ urgent }) => urgent.size > 0);
  }

  add(session: Session, urgent: boolean): void {
    const { id } = session.group;
    const waiting = this.groups.get(id) ?? { urgent: new Set(), rest: new Set() };
    this.groups.set(id, waiting);
    if (urgent) waiting.urgent.add(session);
    else waiting.rest.add(session);
  }

  take(lane: Lane, now: number): Session | undefined {
    for (const [id, waiting] of this.groups) {
      if ((this.slowUntil.get(id) ?? 0) > now !== (lane === 'slow')) continue;
      const session = (waiting.urgent.size > 0 ? waiting.urgent : waiting.rest).values().next().value!;
      waiting.urgent.delete(session);
      waiting.rest.delete(session);
      this.groups.delete(id);
      if (waiting.urgent.size + waiting.rest.size > 0) this.groups.set(id, waiting);
      return session;
    }
    return undefined;
  }

  wasSlow(session: Session, now: number): void {
    this.slowUntil.set(session.group.id, now + SLOW_FOR_MS);
  }
}
