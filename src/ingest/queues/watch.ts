import type { Clock } from '../../clock.js';
import type { QueueReading } from '../../core/messages/evidence.js';
import { Backlog, type Lane } from './backlog.js';
import type { QueueProblem } from './problems.js';
import type { QueueReader } from './requests.js';
import { chatOf, folderOf, Sessions, stampOf, type Session } from './sessions.js';

export const QUEUE_POLL_MS = 500;
/** Every session is checked within this many polls, and a small host's at each. */
const POLLS_PER_ROUND = 24;
const CHECKS_PER_POLL = 40;
const SLOW_READ_MS = 500;
/** NanoClaw's own writes lock a file for moments, and its host waits 5 s for a lock before it gives up. */
const REPORT_AFTER_MS = 5000;
const LONGEST_RETRY_MS = 60_000;

export interface Stamps {
  inbound: number;
  outbound: number;
}

/** What the watch needs from the ledger. */
export interface QueueLedger {
  /** The stamps of the last read, which outlast a restart. */
  stampsOf(chat: string): Stamps | undefined;
  /** The first row that may have changed since then. */
  firstUnfinished(chat: string): number;
  /** Some of the chats with a row that is due and unfinished. Successive calls go through them all. */
  someBusyChats(limit: number): string[];
  recordQueue(chat: string, reading: QueueReading, stamps: Stamps): void;
  forgetQueue(chat: string): void;
}

export interface FailingQueue {
  groupId: string;
  folder: string;
  problem: QueueProblem;
}

/** A session's reads have all failed from `since` until `at`, on the monotonic clock. */
interface Failure {
  problem: QueueProblem;
  since: number;
  at: number;
}

const hasLasted = ({ since, at }: Failure): boolean => at - since >= REPORT_AFTER_MS;

/** A lock or a busy machine can pass with no change to the file. The pause grows with how long it has lasted. */
function isWorthRetrying(failure: Failure, now: number): boolean {
  const mayPass = !hasLasted(failure) || failure.problem === 'queue_locked' || failure.problem === 'queue_too_slow';
  return mayPass && now - failure.at >= Math.min((failure.at - failure.since) / 2, LONGEST_RETRY_MS);
}

/** Tells the ledger what NanoClaw's queues hold. A session is read only when one of its two files has changed. */
export class QueueWatch {
  readonly sessions: Sessions;
  private readonly backlog = new Backlog();
  private readonly failing = new Map<Session, Failure>();
  private round: Iterator<Session> | undefined;

  constructor(
    roots: string[],
    private readonly readers: Record<Lane, QueueReader>,
    private readonly ledger: QueueLedger,
    private readonly clock: Clock,
  ) {
    this.sessions = new Sessions(roots, clock);
  }

  /** The queues that could not be read at two tries some seconds apart, nor since. */
  get unreadable(): FailingQueue[] {
    return [...this.failing]
      .filter(([, failure]) => hasLasted(failure))
      .map(([session, { problem }]) => ({ groupId: session.group.id, folder: folderOf(session), problem }));
  }

  /** A session that was read before has changed, and has not been read again yet. */
  get hasUrgent(): boolean {
    return this.backlog.hasUrgent;
  }

  /** Finds the sessions that need reading. `active` names chats whose journals have just spoken. */
  poll(active: Iterable<string>): void {
    const { found, gone } = this.sessions.refresh();
    for (const session of gone) {
      this.failing.delete(session);
      this.ledger.forgetQueue(chatOf(session));
    }
    // After a start all of them are new, and the round gets to those.
    for (const session of found.slice(0, CHECKS_PER_POLL)) this.check(session, false);
    const busy = this.ledger.someBusyChats(CHECKS_PER_POLL);
    for (const chat of new Set([...active, ...busy])) {
      const session = this.sessions.find(chat);
      if (session) this.check(session, true);
      // It was deleted while the service was down.
      else if (busy.includes(chat)) this.ledger.forgetQueue(chat);
    }
    const now = this.clock.monotonic();
    for (const [session, failure] of this.failing) {
      if (isWorthRetrying(failure, now)) this.backlog.add(session, false);
      else this.check(session, true);
    }
    this.sweep();
  }

  /** Reads one session, and returns whether there was any to read. */
  async readNext(lane: Lane): Promise<boolean> {
    const session = this.backlog.take(lane, this.clock.monotonic());
    if (!session) return false;
    const chat = chatOf(session);
    // Taken before the read, so that a write during it is seen as a change.
    const stamps = { inbound: stampOf(session, 'inbound'), outbound: stampOf(session, 'outbound') };
    const from = this.ledger.firstUnfinished(chat);
    const answer = await this.readers[lane].read({
      type: 'queue',
      folder: folderOf(session),
      from,
      now: this.clock.wall(),
    });
    const at = this.clock.monotonic();
    if (this.readers[lane].lastReadMs > SLOW_READ_MS) this.backlog.wasSlow(session, at);
    if (this.sessions.find(chat) !== session) return true;
    if (typeof answer === 'string') {
      this.failing.set(session, { problem: answer, since: this.failing.get(session)?.since ?? at, at });
    } else {
      this.ledger.recordQueue(chat, answer, stamps);
      this.failing.delete(session);
    }
    Object.assign(session, stamps);
    return true;
  }

  private sweep(): void {
    this.round ??= this.sessions.all();
    for (let left = Math.max(CHECKS_PER_POLL, this.sessions.size / POLLS_PER_ROUND); left > 0; left--) {
      const next = this.round.next();
      if (next.done) return (this.round = undefined);
      this.check(next.value, false);
    }
  }

  /** The container's file matters only while a row is unfinished, so an idle session costs one look. */
  private check(session: Session, busy: boolean): void {
    if (session.inbound === undefined) Object.assign(session, this.ledger.stampsOf(chatOf(session)));
    const changed =
      stampOf(session, 'inbound') !== (session.inbound ?? 0) ||
      (busy && stampOf(session, 'outbound') !== (session.outbound ?? 0));
    if (changed) this.backlog.add(session, busy || session.inbound !== undefined);
    else session.inbound ??= 0;
  }
}
