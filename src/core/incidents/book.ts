import { DAY_MS, MINUTE_MS } from '../../time-units.js';
import { derivedId } from '../turns/ids.js';
import { alertNamed, type AlertSettings, type AnyAlert } from './alerts.js';
import type { Incident, News, NewsKind, Subject, Touched, TurnBrief, WatchedTurn } from './incident.js';
import { Remembered } from './remembered.js';

/** A trouble that comes back within this time is the same incident. */
export const COMEBACK_MS = 10 * MINUTE_MS;

export interface GroupMemory {
  completedAt: number;
  /** When its latest turns failed, back to the last that completed. */
  failedAt: number[];
  /** When its latest turns with a hidden retry ended. */
  retriedAt: number[];
}

/** The latest that any group has heard of one window of the account's rate limit. */
export interface LimitReading {
  groupId: string;
  time: number;
  usedPercent: number;
  resetsAt: number | null;
}

/** All that is kept besides the incidents themselves. */
export interface Memories {
  turns: Remembered<WatchedTurn>;
  groups: Remembered<GroupMemory>;
  limits: Remembered<LimitReading>;
  /** When something was last told or seen, so that it is not told twice. */
  marks: Remembered<number>;
}

/** The state that the rules in this folder work on, and the few things that they can do to an incident. */
export class Book {
  /** The wall time. Whoever feeds the rules keeps it current. */
  now = 0;
  /** The open incidents and those that can still come back, by subject. */
  readonly incidents: Map<string, Incident>;
  private readonly changed = new Set<Incident>();
  private readonly news: News[] = [];

  constructor(
    readonly settings: AlertSettings,
    readonly memories: Memories,
    incidents: Incident[],
  ) {
    this.incidents = new Map(incidents.map((incident) => [incident.key, incident]));
  }

  /** An event over a day old opens no incident. */
  isOld(time: number): boolean {
    return this.now - time > DAY_MS;
  }

  /** A time in the future was noted before the wall clock jumped back, and must not hold anything up for ever. */
  since(time: number): number {
    return Math.abs(this.now - time);
  }

  openOn({ key }: Pick<Subject, 'key'>): Incident | undefined {
    const incident = this.incidents.get(key);
    return incident?.closedAt === null ? incident : undefined;
  }

  /** Notes a trouble in the subject's incident, which is opened, or opened again, if it has to be. */
  trouble(subject: Subject, alert: AnyAlert, time: number, beganAt: number = time): Incident {
    let incident = this.incidents.get(subject.key);
    if (!incident || time - (incident.closedAt ?? time) > COMEBACK_MS) {
      incident = newIncident(subject, alert, time);
      this.incidents.set(subject.key, incident);
    } else if (incident.closedAt !== null) {
      Object.assign(incident, { closedAt: null, alertsTold: [], comebacks: incident.comebacks + 1 });
    }
    incident.beganAt = Math.min(incident.beganAt, beganAt);
    incident.openedAt = Math.min(incident.openedAt, time);
    incident.lastTroubleAt = Math.max(incident.lastTroubleAt, time);
    return this.change(incident);
  }

  change(incident: Incident): Incident {
    this.changed.add(incident);
    return incident;
  }

  tell(incident: Incident, kind: NewsKind, alert: AnyAlert | null, time: number, turn?: TurnBrief): void {
    if (alert) {
      incident.headline = alert.summary('', this.settings);
      if (!incident.alertsTold.includes(alert.name)) incident.alertsTold.push(alert.name);
      if (alert.severity === 'critical' && alertNamed(incident.alert).severity !== 'critical')
        incident.alert = alert.name;
    }
    Object.assign(this.change(incident), { notices: incident.notices + 1, toldAt: this.now, untold: 0 });
    this.news.push({
      incidentId: incident.id,
      number: incident.notices,
      kind,
      alert: alert?.name ?? null,
      severity: alert?.severity ?? 'info',
      closes: incident.closedAt !== null,
      time,
      turn,
    });
  }

  close(incident: Incident, kind: NewsKind, time: number, alert: AnyAlert | null = null): void {
    incident.closedAt = Math.max(time, incident.openedAt);
    this.tell(incident, kind, alert, time, incident.latestTurn);
  }

  /** What has to be stored since this was last called. */
  takeChanges(): { incidents: Incident[]; news: News[] } {
    const incidents = [...this.changed];
    this.changed.clear();
    return { incidents, news: this.news.splice(0) };
  }
}

export function newIncident(subject: Subject, alert: AnyAlert, time: number): Incident {
  return {
    ...subject,
    id: derivedId(subject.key, time),
    beganAt: time,
    openedAt: time,
    closedAt: null,
    alert: alert.name,
    headline: '',
    alertsTold: [],
    groups: [],
    turns: 0,
    lastTroubleAt: time,
    notices: 0,
    toldAt: time,
    untold: 0,
    updated: false,
    comebacks: 0,
  };
}

/** The group's entry in an incident, which is added if it has none. */
export function touch(incident: Incident, groupId: string): Touched {
  const known = incident.groups.find((group) => group.groupId === groupId);
  return known ?? incident.groups[incident.groups.push({ groupId, failures: 0 }) - 1]!;
}
