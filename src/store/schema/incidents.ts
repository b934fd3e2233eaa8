import { ALERTS } from '../../core/incidents/alerts.js';
import { newIncident, touch } from '../../core/incidents/book.js';
import { briefOf } from '../../core/incidents/brief.js';
import { subjectOfSilence } from '../../core/incidents/subjects.js';
import { wallTimeOf } from '../../core/turns/turn.js';
import { loadMemories, saveIncident, saveMemories } from '../incidents.js';
import { upgradeTurn, type OldTurn } from './format-1-turn.js';
import type { MigrationStep, Statements } from './step.js';

const TABLES = `
  CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    told_at INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX incidents_opened ON incidents (opened_at);
  CREATE INDEX incidents_open ON incidents (opened_at, id) WHERE closed_at IS NULL;
  CREATE INDEX incidents_told ON incidents (told_at);

  CREATE TABLE incident_memories (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;

  CREATE TABLE notice_threads (
    receiver TEXT NOT NULL,
    incident TEXT NOT NULL,
    first TEXT NOT NULL,
    begun_at INTEGER NOT NULL,
    PRIMARY KEY (receiver, incident)
  );

  ALTER TABLE notices RENAME TO old_notices;
  CREATE TABLE notices (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    receiver TEXT NOT NULL,
    incident TEXT NOT NULL,
    lane INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    time INTEGER NOT NULL,
    posted_at INTEGER NOT NULL,
    not_before INTEGER NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX notices_bundles ON notices (receiver, incident, key, lane, rank, time, posted_at, not_before);

  -- In format 1 each turn was an incident of its own. What was not sent goes with all else that was missed.
  INSERT INTO notices
    SELECT key, receiver, incident, 1, CASE severity WHEN 'critical' THEN 0 WHEN 'warning' THEN 1 ELSE 2 END, made_at, made_at, 0,
      json_object('incidentId', incident, 'severity', severity, 'time', made_at, 'worded', json(body))
    FROM (SELECT *, coalesce(body ->> 'turnId', key) AS incident, body ->> 'severity' AS severity FROM old_notices);
  DROP TABLE old_notices;
  DELETE FROM meta WHERE key LIKE 'hold %';`;

const OLD_ALERTS = {
  follow_up_waiting: ALERTS.followUpWaiting,
  tool_silent: ALERTS.toolSilent,
  turn_silent: ALERTS.turnSilent,
};

/** Format 1 noted on each turn what it had told. An incident that it left open goes on, and is closed as any other. */
function carryOpenIncidents(database: Statements): void {
  const memories = loadMemories(database);
  const rows = database.all<{ run: number; groupId: string; folder: string; mono: number; body: string }>(
    `SELECT run, scope AS groupId, folder, mono, turns.body FROM runs CROSS JOIN turns ON run = runs.key
     WHERE live AND json_array_length(turns.body, '$.told.alerts') > 0`,
  );
  for (const { body, mono, ...source } of rows) {
    const old = JSON.parse(body) as OldTurn;
    const { alerts, silentSince = old.lastProgress } = old.told!;
    const [turn, alert] = [upgradeTurn(old), OLD_ALERTS[alerts.at(-1) as keyof typeof OLD_ALERTS]];
    const brief = { ...briefOf(turn, source, mono, wallTimeOf(turn, mono), false), outcome: 'open' as const };
    const subject = { key: `format-1/${brief.key}`, kind: subjectOfSilence(brief).kind };
    const incident = newIncident(subject, alert, wallTimeOf(turn, silentSince));
    Object.assign(incident, { alertsTold: [alert.name], notices: alerts.length, turns: 1, latestTurn: brief });
    incident.headline = ': a turn has gone silent';
    touch(incident, source.groupId);
    saveIncident(database, incident);
    const adopt = `UPDATE notices SET incident = ?1, body = json_set(body, '$.incidentId', ?1) WHERE incident = ?2`;
    database.run(adopt, incident.id, turn.id);
    const silence = { since: silentSince, paged: alert === ALERTS.followUpWaiting ? undefined : alert.name };
    memories.turns.set(brief.key, { subject, brief, silence, warned: true, told: true });
  }
  saveMemories(database, memories);
}

/** They read turns as format 1 had them. */
export const INCIDENT_TABLES: MigrationStep[] = [TABLES, carryOpenIncidents];
