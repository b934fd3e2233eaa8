import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../time-units.js';
import { ALERTS } from './alerts.js';
import { COMEBACK_MS, type Book } from './book.js';
import { failuresIn, hasAnswered, isTurnTrouble, type Incident, type TurnBrief } from './incident.js';
import { tellRepeats } from './one-offs.js';
import { silentTurns } from './silences.js';
import { alertForEnding } from './which-alert.js';

/** Once one group is answering again, the others get this long to be tried. */
const OTHERS_WITHIN_MS = 2 * MINUTE_MS;
/** After this many comebacks, one answer no longer shows that the trouble is over. */
const FLAPPING = 2;
/** Longer than any mark is needed, and than the longest window of a rate limit. */
const FORGET_AFTER_MS = 8 * DAY_MS;

export function isOver(incident: Incident, silent: Map<string, TurnBrief[]>): boolean {
  return !silent.has(incident.key) && incident.groups.every(hasAnswered);
}

function closeIfOver(book: Book, incident: Incident, silent: Map<string, TurnBrief[]>): void {
  if (silent.has(incident.key)) return;
  const { groups, answeringSince, lastTroubleAt, latestTurn } = incident;
  if (incident.comebacks >= FLAPPING && book.since(lastTroubleAt) < COMEBACK_MS) return;
  if (isOver(incident, silent)) {
    const time = Math.max(lastTroubleAt, ...groups.map(({ answeredAt = 0 }) => answeredAt));
    const endedWell = failuresIn(incident) === 0 && latestTurn?.outcome !== 'open';
    const lostFromSight = groups.every(({ answeredAt }) => answeredAt === undefined);
    book.close(incident, lostFromSight ? 'lapsed' : endedWell ? 'ended' : 'recovered', time);
  } else if (answeringSince !== undefined && book.since(answeringSince) >= OTHERS_WITHIN_MS) {
    book.close(incident, 'recovered', answeringSince);
  } else if (book.since(Math.max(lastTroubleAt, incident.toldAt)) > DAY_MS) {
    // A group that has been retired never completes another turn.
    book.close(incident, 'lapsed', lastTroubleAt);
  }
}

/** Failures that had no notice of their own are told together: when they pause for the first time, and then hourly. */
function updateIfDue(book: Book, incident: Incident): void {
  const { latestFailure, untold, alertsTold } = incident;
  const paused = !incident.updated && book.since(incident.lastTroubleAt) >= COMEBACK_MS;
  if (!latestFailure || untold === 0 || !(paused || book.since(incident.toldAt) >= HOUR_MS)) return;
  const alert = alertsTold.includes(ALERTS.failingInARow.name) ? ALERTS.failingInARow : alertForEnding(latestFailure)!;
  incident.updated = true;
  book.tell(incident, 'ended', alert, latestFailure.time, latestFailure);
}

/** Times in the future were noted before the wall clock jumped back. Left as they are, no answer would come after them. */
function bringBack(book: Book, incident: Incident): void {
  if (incident.lastTroubleAt <= book.now) return;
  book.change(incident).lastTroubleAt = book.now;
  incident.openedAt = Math.min(incident.openedAt, book.now);
  incident.beganAt = Math.min(incident.beganAt, book.now);
  for (const group of incident.groups) if (group.failedAt) group.failedAt = Math.min(group.failedAt, book.now);
}

const oldestFirst = (a: Incident, b: Incident): number => a.openedAt - b.openedAt || (a.id < b.id ? -1 : 1);

/**
 * Does what is due by the clock. Incidents whose last trouble came before `readUpFrom` are left alone, because more
 * of their story may still be in journals that have not been read.
 */
export function review(book: Book, readUpFrom: number): void {
  const silent = silentTurns(book);
  for (const incident of [...book.incidents.values()].sort(oldestFirst)) {
    bringBack(book, incident);
    if (incident.lastTroubleAt < readUpFrom) continue;
    if (isTurnTrouble(incident.kind)) {
      if (incident.closedAt === null) closeIfOver(book, incident, silent);
      if (incident.closedAt === null) updateIfDue(book, incident);
    } else if (incident.closedAt !== null) tellRepeats(book, incident);
    if (incident.closedAt !== null && book.since(incident.toldAt) > COMEBACK_MS) book.incidents.delete(incident.key);
  }
}

/** Drops the memories that nothing can refer to any more. */
export function forget(book: Book): void {
  const { turns, groups, limits, marks } = book.memories;
  for (const [key, { brief, silence }] of turns.entries()) {
    // A vanished turn can speak again, and an open one fall silent again. The others are done with in moments.
    const keepFor = brief.outcome === 'open' || brief.outcome === 'vanished' ? DAY_MS : HOUR_MS;
    if (!(silence && brief.outcome === 'open') && book.since(brief.time) > keepFor) turns.delete(key);
  }
  for (const [key, { completedAt, failedAt }] of groups.entries())
    if (book.since(Math.max(completedAt, ...failedAt)) > FORGET_AFTER_MS) groups.delete(key);
  for (const [key, { time }] of limits.entries()) if (book.since(time) > FORGET_AFTER_MS) limits.delete(key);
  for (const [key, time] of marks.entries()) if (book.since(time) > FORGET_AFTER_MS) marks.delete(key);
}
