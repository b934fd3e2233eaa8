import { DAY_MS } from '../../time-units.js';
import { isFailure, type WarningKind } from '../turns/turn.js';
import { alertNamed, ALERTS, TOLD_WARNINGS, type AnyAlert } from './alerts.js';
import { COMEBACK_MS, touch, type Book } from './book.js';
import type { Detail, Incident, NewsKind, OneOffKind, TurnBrief } from './incident.js';

/** These say something about the group, and not about how one turn ended, so a failure's notice does not cover them. */
const BESIDE_A_FAILURE: readonly string[] = ['history_lost', 'tools_missing'];

interface OneOff {
  kind: OneOffKind;
  alert: AnyAlert;
  groupId: string;
  time: number;
  turn?: TurnBrief;
  detail?: Detail;
}

function newsKindOf({ kind, latestTurn }: Incident): NewsKind {
  if (kind === 'undelivered' || kind === 'hidden_retries') return kind;
  return latestTurn ? 'ended' : 'dropped';
}

/** Tells of something that is already over. Repeats wait for one notice ten minutes later, unless a message is lost. */
export function tellOnce(book: Book, { kind, alert, groupId, time, turn, detail }: OneOff): void {
  const key = [kind, groupId, detail?.warning ?? []].flat().join('/');
  if (kind === 'warning' && book.incidents.get(key)?.latestTurn?.key === turn?.key) return;
  const incident = book.trouble({ key, kind }, alert, time);
  touch(incident, groupId);
  Object.assign(incident, { latestTurn: turn, detail, turns: incident.turns + (turn ? 1 : 0) });
  incident.closedAt = incident.lastTroubleAt;
  if (kind !== 'lost' && incident.notices > 0 && book.since(incident.toldAt) < COMEBACK_MS) incident.untold++;
  else book.close(incident, newsKindOf(incident), incident.lastTroubleAt, alert);
}

export function tellRepeats(book: Book, incident: Incident): void {
  if (incident.untold > 0 && book.since(incident.toldAt) >= COMEBACK_MS)
    book.close(incident, newsKindOf(incident), incident.lastTroubleAt, alertNamed(incident.alert));
}

/** True the first time that it is asked about `key`, and then once a day. */
export function firstInADay(book: Book, key: string): boolean {
  if (book.since(book.memories.marks.get(key) ?? -Infinity) < DAY_MS) return false;
  book.memories.marks.set(key, book.now);
  return true;
}

export function tellLoss(book: Book, turn: TurnBrief): void {
  tellOnce(book, { kind: 'lost', alert: ALERTS.steersLost, groupId: turn.groupId, time: turn.time, turn });
}

/** Returns whether a notice now covers the way in which the turn ended, and so its messages too. */
export function tellWarnings(book: Book, turn: TurnBrief, warnings: WarningKind[] = turn.warnings): boolean {
  const { groupId, time } = turn;
  let covered = isFailure(turn.outcome);
  for (const warning of TOLD_WARNINGS.filter((kind) => warnings.includes(kind))) {
    const aboutEnding = !BESIDE_A_FAILURE.includes(warning);
    if (aboutEnding && covered) continue;
    if (warning === 'tools_missing' && !firstInADay(book, `${warning}/${groupId}`)) continue;
    tellOnce(book, { kind: 'warning', alert: ALERTS.turnWarning, groupId, time, turn, detail: { warning } });
    covered ||= aboutEnding;
  }
  return covered;
}
