import type { Clock } from '../clock.js';
import type { Quoter } from '../core/messages/entry.js';
import type { Lane } from '../ingest/queues/backlog.js';
import { QUEUE_PROBLEMS } from '../ingest/queues/problems.js';
import { ReadingProcess } from '../ingest/queues/reading-process.js';
import type { QueueReader } from '../ingest/queues/requests.js';
import { folderOf } from '../ingest/queues/sessions.js';
import { QUEUE_POLL_MS, QueueWatch } from '../ingest/queues/watch.js';
import { quoterFor } from '../nanoclaw/quotes.js';
import type { NanoClaw } from '../nanoclaw/tree.js';
import type { Database } from '../store/database.js';
import { Queues } from '../store/messages/queues.js';
import type { BlindGroup } from './blindness.js';
import type { Job } from './job.js';

/** A reader that cannot keep up must not hold back the notices for longer. */
const CATCH_UP_WITHIN_MS = 15_000;
/** NanoClaw's host looks for due tasks once a minute. */
const CHECK_TASKS_EVERY_MS = 120_000;
const FORGET_PER_STEP = 100;

/** The jobs that follow NanoClaw's queues. */
export class QueueJobs {
  readonly quote: Quoter;
  private readonly readers: Record<Lane | 'quotes', QueueReader>;
  private readonly queues: Queues;
  private readonly watch: QueueWatch;
  private readonly active = new Set<string>();
  private readonly startedAt: number;
  /** Whether there is an install to watch, or one that was watched before to forget. */
  private readonly hasWork: boolean;
  /** The chats that an earlier service read, and this one has neither found nor forgotten. */
  private inherited: string[];
  private readUp = false;
  private polledAt = -Infinity;

  constructor(
    private readonly nanoclaws: NanoClaw[],
    database: Database,
    private readonly clock: Clock,
    newReader: () => QueueReader = () => new ReadingProcess(),
  ) {
    this.startedAt = clock.monotonic();
    this.readers = { quick: newReader(), slow: newReader(), quotes: newReader() };
    const roots = nanoclaws.map(({ sessions }) => sessions);
    this.queues = new Queues(database, clock);
    this.inherited = this.queues.chats();
    this.hasWork = nanoclaws.length + this.inherited.length > 0;
    this.watch = new QueueWatch(roots, this.readers, this.queues, clock);
    this.quote = quoterFor(this.readers.quotes, (chat) => {
      const session = this.watch.sessions.find(chat);
      return session && folderOf(session);
    });
  }

  /** What was unfinished when the service stopped has been read again, so the list is no longer stale. */
  get caughtUp(): boolean {
    return this.readUp || !this.hasWork || this.clock.monotonic() - this.startedAt > CATCH_UP_WITHIN_MS;
  }

  get jobs(): Record<string, Job> {
    if (!this.hasWork) return {};
    return { queues: () => this.step(), 'slow queues': () => this.stepSlow(), tasks: () => this.checkTasks() };
  }

  get blind(): BlindGroup[] {
    return this.watch.unreadable.map(({ groupId, folder, problem }) => ({
      groupId,
      group: this.nanoclaws.map((nanoclaw) => nanoclaw.nameOf(groupId)).find((name) => name !== groupId) ?? groupId,
      reason: problem,
      why: `a database of its message queue, in ${folder}, ${QUEUE_PROBLEMS[problem].why}`,
      remedy: QUEUE_PROBLEMS[problem].remedy,
    }));
  }

  /** Has a session's files looked at in the next poll. */
  sessionActive(chat: string): void {
    if (this.nanoclaws.length > 0) this.active.add(chat);
  }

  close(): void {
    for (const reader of Object.values(this.readers)) reader.close();
  }

  private async step(): Promise<number> {
    if (this.clock.monotonic() - this.polledAt >= QUEUE_POLL_MS * 0.9) {
      this.polledAt = this.clock.monotonic();
      this.watch.poll(this.active);
      this.active.clear();
    }
    this.forgetUnwatched();
    if (this.inherited.length > 0) return 0;
    const more = await this.watch.readNext('quick');
    this.readUp ||= !this.watch.hasUrgent;
    return more ? 0 : QUEUE_POLL_MS;
  }

  /** A queue that is no longer read would seem to hold its messages for ever. */
  private forgetUnwatched(): void {
    const unwatched = this.inherited.filter((chat) => !this.watch.sessions.find(chat));
    for (const chat of unwatched.splice(0, FORGET_PER_STEP)) this.queues.forgetQueue(chat);
    this.inherited = unwatched;
  }

  private checkTasks(): number {
    this.queues.markNeglectedTasks();
    return CHECK_TASKS_EVERY_MS;
  }

  private async stepSlow(): Promise<number> {
    return (await this.watch.readNext('slow')) ? 0 : QUEUE_POLL_MS;
  }
}
