import { DAY_MS, MINUTE_MS } from '../../time-units.js';
import type { Entry } from '../messages/entry.js';
import { TASK_LAPSES_AFTER_MS, type FailingTask, type NotPickedUp, type Undelivered } from '../messages/troubles.js';
import { ALERTS } from './alerts.js';
import { touch, type Book } from './book.js';
import type { Condition } from './conditions.js';
import { failuresIn, type Incident } from './incident.js';
import { tellOnce } from './one-offs.js';
import { sharedSubject } from './subjects.js';

// What only NanoClaw's queues show. The ledger lists each thing for as long as it is true, and it is told once.

/** A failed run is listed under its session until the queue, which names its task, has been read. */
const NAMED_WITHIN_MS = 3000;

/** Whether something has happened to `key` since this was last asked, and within a day. */
function isNew(book: Book, key: string, time: number): boolean {
  if (book.isOld(time) || time <= (book.memories.marks.get(key) ?? 0)) return false;
  book.memories.marks.set(key, time);
  return true;
}

export function repliesUndelivered(book: Book, chats: Undelivered[]): void {
  for (const { groupId, chat, at, count } of chats)
    if (isNew(book, `undelivered/${chat}`, at))
      tellOnce(book, { kind: 'undelivered', alert: ALERTS.undelivered, groupId, time: at, detail: { count } });
}

/** `since` is when NanoClaw gave up on the message. Those that are found together in a group get one notice. */
export function messagesDropped(book: Book, messages: Pick<Entry, 'groupId' | 'chat' | 'since'>[]): void {
  const latest = new Map<string, number>();
  for (const { groupId, chat, since } of messages.toSorted((a, b) => a.since - b.since))
    if (isNew(book, `dropped/${chat}`, since)) latest.set(groupId, since);
  for (const [groupId, time] of latest) tellOnce(book, { kind: 'lost', alert: ALERTS.steersLost, groupId, time });
}

/**
 * A message that has been due for over a day opens no incident, and must not hide a newer one in its group. It does
 * keep open the incident that it is part of.
 */
export function messagesOverdue(book: Book, overdue: (afterMs: number, dueFrom: number) => NotPickedUp[]): Condition[] {
  const [afterMs, dayAgo] = [book.settings.followUpAfterSeconds * 1000, book.now - DAY_MS];
  const lasting = [...book.incidents.values()]
    .filter(({ kind, closedAt, beganAt }) => kind === 'not_picked_up' && closedAt === null && beganAt < dayAgo)
    .flatMap(({ groups, beganAt }) =>
      overdue(afterMs, beganAt).filter(({ groupId }) => groupId === groups[0]!.groupId),
    );
  return [...lasting, ...overdue(afterMs, dayAgo)].map(({ groupId, since }) => ({
    kind: 'not_picked_up',
    groupId,
    since,
  }));
}

/** A task that fails in an outage is part of that incident, unless it was failing before the outage too. */
function isPartOfAnOutage(book: Book, { cause, failures }: FailingTask): boolean {
  const subject = sharedSubject(cause);
  const outage = subject && book.incidents.get(subject.key);
  return outage !== undefined && (failures < book.settings.failuresInARow || failures <= failuresIn(outage));
}

/** A task is told of when it fails, when that has become a run of failures, and then once a day. */
export function tasksFailing(book: Book, tasks: FailingTask[], isOutOfSight: (incident: Incident) => boolean): void {
  const current = new Map(tasks.map((task) => [`task/${task.groupId}/${task.task}`, task]));
  for (const [key, failing] of current) {
    const { groupId, chat, task, failures, at, cause, turnId } = failing;
    const open = book.openOn({ key });
    if (book.since(at) < NAMED_WITHIN_MS || !isNew(book, key, at) || (!open && isPartOfAnOutage(book, failing)))
      continue;
    const { failuresInARow } = book.settings;
    const becameARun = failures >= failuresInARow && (open?.detail?.count ?? 0) < failuresInARow;
    const incident = book.trouble({ key, kind: 'task_failing' }, ALERTS.taskFailing, at);
    touch(incident, groupId);
    Object.assign(incident, { turns: failures, detail: { chat, task, count: failures, cause, turnId } });
    if (!open || becameARun || book.since(open.toldAt) >= DAY_MS)
      book.tell(incident, 'task_failing', ALERTS.taskFailing, at);
  }
  for (const incident of book.incidents.values()) {
    const { kind, key, closedAt, lastTroubleAt } = incident;
    if (kind !== 'task_failing' || closedAt !== null || current.has(key)) continue;
    // The ledger may have read the clock a moment after the book did.
    const lapsed = book.since(lastTroubleAt) > TASK_LAPSES_AFTER_MS - MINUTE_MS || isOutOfSight(incident);
    book.close(incident, lapsed ? 'lapsed' : 'cleared', lapsed ? lastTroubleAt : book.now);
  }
}
