import { MINUTE_MS } from '../../time-units.js';
import { ALERTS, type AnyAlert } from './alerts.js';
import { COMEBACK_MS, touch, type Book } from './book.js';
import type { Incident, TurnBrief, WatchedTurn } from './incident.js';
import { subjectOfSilence } from './subjects.js';
import { alertForStall } from './which-alert.js';

/** Adds a silent turn to its incident. `since` tells one silence of a turn from the next. */
function join(book: Book, turn: TurnBrief, since: number, alert: AnyAlert): [Incident, WatchedTurn] {
  const known = book.memories.turns.get(turn.key);
  const subject = known?.silence ? known.subject : subjectOfSilence(turn);
  const incident = book.trouble(subject, alert, turn.time, turn.time - turn.silenceSeconds * 1000);
  if (known?.subject.key !== subject.key || incident.turns === 0) incident.turns++;
  touch(incident, turn.groupId);
  incident.latestTurn = turn;
  // An answer from before this silence does not show that the trouble is over.
  delete incident.answeringSince;
  const watched = { ...known, subject, brief: turn, silence: known?.silence ?? { since } };
  book.memories.turns.set(turn.key, watched);
  return [incident, watched];
}

/** A turn gets one early warning at most, and none if the operator has just heard of the same trouble. */
export function warnEarly(book: Book, turn: TurnBrief, since: number, alert: AnyAlert): void {
  const known = book.memories.turns.get(turn.key);
  if (known?.warned || known?.silence) return;
  const [incident, watched] = join(book, turn, since, alert);
  watched.warned = true;
  if (incident.alertsTold.length > 0 && book.since(incident.toldAt) < COMEBACK_MS) return;
  watched.told = true;
  book.tell(incident, alert === ALERTS.unacknowledged ? 'unacknowledged' : 'follow_up_waiting', alert, turn.time, turn);
}

/** Every stall is told, whatever was told before. It is told again only if it turns into a critical one. */
export function page(book: Book, turn: TurnBrief, since: number): void {
  const alert = alertForStall(turn.wait);
  const known = book.memories.turns.get(turn.key);
  const paged = known?.silence?.paged;
  if (paged && (paged === ALERTS.turnSilent.name || alert.severity !== 'critical')) return;
  if (!known && book.isOld(turn.time)) return;
  const [incident, watched] = join(book, turn, since, alert);
  Object.assign(watched, { told: true, silence: { since, paged: alert.name } });
  book.tell(incident, alert === ALERTS.toolSilent ? 'tool_silent' : 'turn_silent', alert, turn.time, turn);
}

/** The turn has made progress again, which is as good a sign as an answer unless a turn of its group has failed. */
export function silenceOver(book: Book, turn: TurnBrief): void {
  const watched = book.memories.turns.get(turn.key);
  if (!watched?.silence) return;
  book.memories.turns.set(turn.key, { subject: watched.subject, warned: watched.warned, brief: turn });
  const incident = book.openOn(watched.subject);
  if (!incident) return;
  if (incident.latestTurn?.key === turn.key) incident.latestTurn = turn;
  const group = touch(book.change(incident), turn.groupId);
  if (group.failures === 0) group.answeredAt = turn.time;
}

/** Lets go of silent turns whose end will never be read, as when their journal is set aside. */
export function loseSightOf(book: Book, openKeys: () => Set<string>): void {
  const stale = [...silentTurns(book).values()].flat().filter(({ time }) => book.since(time) > 2 * MINUTE_MS);
  const open = stale.length > 0 ? openKeys() : undefined;
  for (const { key } of stale) if (!open!.has(key)) book.memories.turns.delete(key);
}

/** The turns that are silent now, by the subject of their incident. */
export function silentTurns(book: Book): Map<string, TurnBrief[]> {
  const silent = new Map<string, TurnBrief[]>();
  for (const [, { subject, silence, brief }] of book.memories.turns.entries()) {
    if (!silence || brief.outcome !== 'open') continue;
    if (!silent.has(subject.key)) silent.set(subject.key, []);
    silent.get(subject.key)!.push(brief);
  }
  return silent;
}
