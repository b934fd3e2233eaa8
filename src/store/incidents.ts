import type { Memories } from '../core/incidents/book.js';
import type { Incident } from '../core/incidents/incident.js';
import { recordOfIncident, type IncidentRecord } from '../core/incidents/record.js';
import { Remembered } from '../core/incidents/remembered.js';
import { Groups } from './groups.js';
import type { Database } from './database.js';
import type { Statements } from './schema/step.js';

const incidentsIn = (database: Statements, condition: string, ...values: (string | number)[]): Incident[] =>
  database
    .all<{ body: string }>(`SELECT body FROM incidents WHERE ${condition} ORDER BY opened_at`, ...values)
    .map(({ body }) => JSON.parse(body) as Incident);

/** The incidents that are open and those that have been, oldest first. */
export class IncidentLog {
  private readonly groups: Groups;

  constructor(private readonly database: Database) {
    this.groups = new Groups(database);
  }

  open(): IncidentRecord[] {
    return this.records('closed_at IS NULL');
  }

  /** Those that opened from `since` and before `until`. */
  between(since: number, until: number): IncidentRecord[] {
    return this.records('opened_at >= ? AND opened_at < ?', since, until);
  }

  get(id: string): Incident | undefined {
    return incidentsIn(this.database, 'id = ?', id)[0];
  }

  private records(condition: string, ...values: number[]): IncidentRecord[] {
    return incidentsIn(this.database, condition, ...values).map((incident) =>
      recordOfIncident(incident, (groupId) => this.groups.nameOf(groupId)),
    );
  }
}

/** Those that are open, and those that have been told of since `toldSince`, which can still come back. */
export function loadIncidents(database: Statements, toldSince: number): Incident[] {
  return [
    ...incidentsIn(database, 'told_at >= ? AND closed_at IS NOT NULL', toldSince),
    ...incidentsIn(database, 'closed_at IS NULL'),
  ];
}

export function saveIncident(database: Statements, incident: Incident): void {
  const { id, openedAt, closedAt, toldAt } = incident;
  const sql = 'INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)';
  database.run(sql, id, openedAt, closedAt, toldAt, JSON.stringify(incident));
}

export function loadMemories(database: Statements): Memories {
  const load = <Value>(kind: keyof Memories): Remembered<Value> =>
    new Remembered(
      database
        .all<{ key: string; body: string }>('SELECT key, body FROM incident_memories WHERE kind = ?', kind)
        .map(({ key, body }) => [key, JSON.parse(body) as Value]),
    );
  return { turns: load('turns'), groups: load('groups'), limits: load('limits'), marks: load('marks') };
}

export function saveMemories(database: Statements, memories: Memories): void {
  for (const [kind, remembered] of Object.entries(memories) as [string, Remembered<unknown>][]) {
    for (const [key, value] of remembered.takeChanges()) {
      if (value === undefined) database.run('DELETE FROM incident_memories WHERE kind = ? AND key = ?', kind, key);
      else database.run('INSERT OR REPLACE INTO incident_memories VALUES (?, ?, ?)', kind, key, JSON.stringify(value));
    }
  }
}
