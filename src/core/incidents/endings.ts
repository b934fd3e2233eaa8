import { isFailure } from '../turns/turn.js';
import { ALERTS, type AnyAlert } from './alerts.js';
import { COMEBACK_MS, touch, type Book, type GroupMemory } from './book.js';
import { isOver } from './closing.js';
import { failuresIn, type Incident, type TurnBrief, type WatchedTurn } from './incident.js';
import { tellLoss, tellWarnings } from './one-offs.js';
import { silenceOver, silentTurns } from './silences.js';
import { subjectOfFailure } from './subjects.js';
import { alertForEnding } from './which-alert.js';

// Journals are not read in the order in which they were written, so every rule here compares the times of events.

export function groupMemory(book: Book, groupId: string): GroupMemory {
  const memory = book.memories.groups.get(groupId) ?? { completedAt: 0, failedAt: [], retriedAt: [] };
  // A time in the future was noted before the wall clock jumped back.
  if (memory.completedAt > book.now) memory.completedAt = 0;
  book.memories.groups.set(groupId, memory);
  return memory;
}

function answered(book: Book, { groupId, conversation, time }: TurnBrief): void {
  const memory = groupMemory(book, groupId);
  memory.completedAt = Math.max(memory.completedAt, time);
  memory.failedAt = memory.failedAt.filter((failedAt) => failedAt > time && failedAt <= book.now);
  for (const incident of book.incidents.values()) {
    if (incident.closedAt !== null || (incident.conversation ?? conversation) !== conversation) continue;
    const group = incident.groups.find((touched) => touched.groupId === groupId);
    if (!group || failuresIn(incident) === 0 || time < (group.failedAt ?? 0)) continue;
    // A group that was only held up has its time from the end of that silence.
    if (group.failures > 0) group.answeredAt = Math.min(group.answeredAt ?? time, time);
    if (incident.groups.every(({ failedAt = 0 }) => failedAt <= time))
      incident.answeringSince = Math.min(incident.answeringSince ?? time, time);
    book.change(incident);
  }
}

/** Adds a failure to its group's run of them, and gives the length of that run. A task has a run of its own. */
function failuresInARow(book: Book, turn: TurnBrief): number {
  const memory = groupMemory(book, turn.groupId);
  if (turn.byTask || turn.drill || turn.time < memory.completedAt) return 0;
  memory.failedAt = [...memory.failedAt, turn.time].sort((a, b) => a - b).slice(-book.settings.failuresInARow);
  return memory.failedAt.length;
}

function noteFailure(book: Book, incident: Incident, turn: TurnBrief): void {
  const group = touch(incident, turn.groupId);
  const { completedAt } = groupMemory(book, turn.groupId);
  group.failures++;
  if (turn.time >= incident.lastTroubleAt || incident.latestTurn?.key === turn.key) incident.latestTurn = turn;
  if (turn.time >= (incident.latestFailure?.time ?? 0)) incident.latestFailure = turn;
  if (turn.time >= (incident.answeringSince ?? 0)) delete incident.answeringSince;
  if (turn.time < (group.failedAt ?? 0)) return;
  group.failedAt = turn.time;
  if (turn.time < (group.answeredAt ?? 0)) return;
  group.answeredAt = completedAt > turn.time && !incident.conversation ? completedAt : undefined;
  if (group.answeredAt && group.answeredAt > incident.lastTroubleAt) incident.answeringSince ??= group.answeredAt;
}

function failed(book: Book, turn: TurnBrief, watched: WatchedTurn | undefined, ownAlert: AnyAlert): void {
  // A turn that the operator has heard of ends in the incident that it began in.
  const subject = watched?.told ? watched.subject : subjectOfFailure(turn);
  // A task's own trouble is told by its name, from its run of failures.
  if (turn.byTask && !watched?.told && subject.kind !== 'upstream' && subject.kind !== 'account')
    return book.memories.turns.delete(turn.key);

  const before = book.openOn(subject);
  const afterLull = before !== undefined && !before.updated && turn.time - before.lastTroubleAt >= COMEBACK_MS;
  const first = !before || failuresIn(before) === 0;
  const escalates =
    failuresInARow(book, turn) >= book.settings.failuresInARow &&
    ownAlert.severity !== 'critical' &&
    !before?.alertsTold.includes(ALERTS.failingInARow.name);
  const alert = escalates ? ALERTS.failingInARow : ownAlert;
  const incident = book.trouble(subject, alert, turn.time, turn.time - turn.silenceSeconds * 1000);
  if (watched?.subject.key !== subject.key || incident.turns === 0) incident.turns++;
  noteFailure(book, incident, turn);

  const told = first || escalates || afterLull || watched?.told === true;
  // A drill is over when its turn is.
  if (turn.drill) book.close(incident, 'ended', turn.time, alert);
  else if (told) book.tell(incident, 'ended', alert, turn.time, turn);
  else incident.untold++;
  incident.updated ||= told && !first;
  // A vanished turn keeps its silence, which goes on if its journal speaks again.
  book.memories.turns.set(turn.key, { ...watched, subject, brief: turn, told });
}

/** Follow-ups can be found lost after their turn was told of, when the query that held them dies. */
function endedAgain(book: Book, turn: TurnBrief, watched: WatchedTurn): void {
  book.memories.turns.set(turn.key, { ...watched, brief: turn });
  if (turn.followUpsMissing <= watched.brief.followUpsMissing) return;
  const incident = book.openOn(watched.subject);
  if (!incident) tellLoss(book, turn);
  else if (watched.told) book.tell(incident, 'ended', ALERTS.steersLost, turn.time, turn);
  else book.change(incident).untold++;
}

/** A top-level turn has ended, and the fate of all its inputs is known. */
export function turnEnded(book: Book, turn: TurnBrief): void {
  const watched = book.memories.turns.get(turn.key);
  if (!watched && book.isOld(turn.time)) return;
  if (watched && watched.brief.outcome !== 'open') return endedAgain(book, turn, watched);
  const failure = isFailure(turn.outcome);
  if (failure) failed(book, turn, watched, alertForEnding(turn)!);
  else {
    silenceOver(book, turn);
    const incident = watched && book.openOn(watched.subject);
    if (incident?.latestTurn?.key === turn.key) book.change(incident).latestTurn = turn;
    book.memories.turns.delete(turn.key);
    if (turn.outcome === 'completed' && !turn.warnings.includes('hook_blocked')) answered(book, turn);
  }
  const warned = tellWarnings(book, turn);
  if (failure || (!warned && turn.followUpsMissing === 0)) return;
  const ending = watched && book.openOn(watched.subject);
  // One notice says both that the silence is over and what it cost.
  if (!warned && ending?.latestTurn?.key === turn.key && isOver(ending, silentTurns(book)))
    book.close(ending, 'ended', turn.time, ALERTS.steersLost);
  else if (!warned) tellLoss(book, turn);
  book.memories.turns.set(turn.key, { subject: { key: `lost/${turn.groupId}`, kind: 'lost' }, brief: turn });
}

/** A turn that seemed to have vanished is running again, so its failure is taken back. */
export function endingRetracted(book: Book, turn: TurnBrief): void {
  const watched = book.memories.turns.get(turn.key);
  if (!watched) return;
  const memory = groupMemory(book, turn.groupId);
  memory.failedAt = memory.failedAt.filter((time) => time !== watched.brief.time);
  book.memories.turns.set(turn.key, { subject: watched.subject, warned: watched.warned, brief: turn });
  const incident = book.openOn(watched.subject);
  if (!incident) return;
  const group = touch(book.change(incident), turn.groupId);
  group.failures = Math.max(0, group.failures - 1);
  if (group.failures === 0) Object.assign(group, { failedAt: undefined, answeredAt: turn.time });
  if (incident.latestTurn?.key === turn.key) incident.latestTurn = turn;
  if (incident.latestFailure?.key === turn.key) delete incident.latestFailure;
  if (watched.silence) book.memories.turns.set(turn.key, { ...watched, brief: turn });
  if (!watched.told) incident.untold = Math.max(0, incident.untold - 1);
  else if (isOver(incident, silentTurns(book))) book.close(incident, 'corrected', turn.time);
  else book.tell(incident, 'corrected', null, turn.time, turn);
}
