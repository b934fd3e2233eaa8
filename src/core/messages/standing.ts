import { DAY_MS } from '../../time-units.js';
import { needsAction, REASONS, type Reason } from './entry.js';
import {
  compareTurns,
  isUnfinished,
  KEPT_MS,
  SKEW_MS,
  type Activity,
  type Delivery,
  type StoredRow,
} from './evidence.js';

/** NanoClaw marks a failed turn's messages as done within moments. A row read sooner than this proves nothing. */
const MARKED_DONE_WITHIN_MS = 2000;
/** A killed turn's end is dated by its last heartbeat, so its container may have lived this much longer. */
const LIVED_ON_MS = 6000;
/** NanoClaw's host looks for the claims of dead containers once a minute. */
const HOST_SWEEP_MS = 60_000;

/** All that is known about one message. */
export interface Evidence {
  deliveries: Delivery[];
  row?: StoredRow;
  /** The chat's turns that began no earlier than the message's first. */
  activity: Activity[];
}

/** Where a message stands. */
export interface Standing {
  reason: Reason;
  sentAt: number;
  since: number;
  /** Its latest delivery. */
  delivery: Delivery | undefined;
  chatAnsweredAt: number | null;
  leavesAt: number;
  /** When time alone will change the reason. */
  changesAt?: number;
}

type Verdict = Pick<Standing, 'reason' | 'since' | 'changesAt'>;

/** The later turns that had this delivery in their history. */
function sawIt(delivery: Delivery, activity: Activity[]): Activity[] {
  if (delivery.result !== 'unanswered') return [];
  return activity.filter((turn) => turn.thread === delivery.thread && compareTurns(turn, delivery) > 0);
}

/** Work counts from any delivery: a payment made before a kill is not undone by a second try that did nothing. */
function mayBeDone({ deliveries, activity }: Evidence): boolean {
  return deliveries.some((one) => one.worked || one.result === 'answered' || sawIt(one, activity).length > 0);
}

function dueFrom(dueAt: number, since: number, now: number): Verdict {
  return now >= dueAt ? { reason: 'not_picked_up', since: dueAt } : { reason: 'redelivery', since, changesAt: dueAt };
}

/** What the queue alone says. It is all there is for a provider that writes no journal. */
function byQueue(row: StoredRow, now: number): Verdict | undefined {
  if (row.status === 'done') return undefined;
  if (row.status === 'failed') return { reason: 'gave_up', since: Math.max(row.dueAt, row.acknowledgedAt ?? 0) };
  if (row.status === 'claimed') return { reason: 'running', since: row.acknowledgedAt ?? row.dueAt };
  return dueFrom(row.dueAt, row.sentAt, now);
}

/** What the journal alone says of a message whose turn has ended. */
function byJournal({ result }: Delivery): Reason | undefined {
  if (result === 'lost') return 'never_arrived';
  if (result === 'blocked') return 'hook_blocked';
  if (result === 'unknown') return 'journal_gap';
  return result === 'unanswered' ? 'no_answer' : undefined;
}

function afterTurn(delivery: Delivery, endedAt: number, evidence: Evidence, now: number): Verdict | undefined {
  const { row } = evidence;
  const comesBack = delivery.result === 'requeued' || (delivery.killed && delivery.unfinished);
  const takenAgain = (row?.acknowledgedAt ?? 0) > endedAt + LIVED_ON_MS;
  if (row?.status === 'failed' && byJournal(delivery)) return byQueue(row, now);
  if (row && isUnfinished(row)) {
    const stillThere = comesBack || delivery.killed || row.readAt > endedAt + MARKED_DONE_WITHIN_MS;
    // A row that was last read before the turn began has been claimed since.
    const isDueAgain = row.status === 'pending' && row.readAt > delivery.at;
    if (isDueAgain && stillThere) return dueFrom(Math.max(row.dueAt, endedAt), endedAt, now);
    if (takenAgain) return byQueue(row, now);
    if (stillThere) return dueFrom(endedAt + HOST_SWEEP_MS, endedAt, now);
  } else if (comesBack) {
    // If the row is finished, a later query has taken it. Once that query's journal is read, it decides.
    return row ? byQueue(row, now) : { reason: 'redelivery', since: endedAt };
  } else if (delivery.killed && takenAgain) return undefined;
  const reason = byJournal(delivery);
  return reason && { reason, since: endedAt };
}

function verdictOf(latest: Delivery | undefined, evidence: Evidence, now: number): Verdict | undefined {
  const { row, deliveries, activity } = evidence;
  if (!latest) return row && byQueue(row, now);
  // An answer that came just before a kill was never passed on, and NanoClaw may ask again.
  if (latest.result === 'dismissed' || (latest.result === 'answered' && !latest.killed)) return undefined;
  if (latest.result === 'open') return { reason: 'running', since: latest.at };
  const verdict = afterTurn(latest, latest.endedAt ?? latest.at, evidence, now);
  if (!verdict || !needsAction(verdict)) return verdict;
  if (deliveries.some((one) => sawIt(one, activity).some((turn) => turn.answered))) return undefined;
  if (mayBeDone(evidence))
    return { ...verdict, reason: verdict.reason === 'gave_up' ? 'gave_up_after_work' : 'work_done' };
  const inHistory = deliveries.some((one) => one.result === 'unanswered' && one.thread === latest.thread);
  return verdict.reason === 'never_arrived' && inHistory ? { ...verdict, reason: 'no_answer' } : verdict;
}

/** The one definition of who is waiting and what to do about it. Undefined if nothing is owed. */
export function standingOf(evidence: Evidence, now: number): Standing | undefined {
  const { row, activity } = evidence;
  if (row && row.kind !== 'chat') return undefined;
  // After a rollback NanoClaw gives a new message the number of an earlier one, whose deliveries are not its own.
  const deliveries = evidence.deliveries
    .filter(({ at }) => !row || at >= row.sentAt - SKEW_MS)
    .sort((a, b) => compareTurns(a, b) || a.at - b.at);
  const delivery = deliveries.at(-1);
  const verdict = verdictOf(delivery, { ...evidence, deliveries }, now);
  if (!verdict) return undefined;

  const sentAt = row?.sentAt ?? Math.min(...deliveries.map(({ at }) => at));
  // A later answer on its own thread would have settled an unanswered message. So any later answer was on a new
  // thread, which never saw the message: it is as good as lost.
  const isLost = REASONS[verdict.reason].state === 'lost' || verdict.reason === 'no_answer';
  const answers = activity.filter(
    (turn) => isLost && turn.answered && (delivery ? compareTurns(turn, delivery) > 0 : turn.endedAt > verdict.since),
  );
  const chatAnsweredAt = answers.length > 0 ? Math.min(...answers.map(({ endedAt }) => endedAt)) : null;
  const leavesAt = Math.min(sentAt + KEPT_MS, (chatAnsweredAt ?? Infinity) + DAY_MS);
  return now < leavesAt ? { sentAt, delivery, chatAnsweredAt, leavesAt, ...verdict } : undefined;
}
