import { sep } from 'node:path';
import type { Clock } from '../clock.js';
import { DEFAULT_LIMITS, type Thresholds } from '../core/incidents/alerts.js';
import { Book, COMEBACK_MS } from '../core/incidents/book.js';
import { keyOf, placeOf } from '../core/incidents/brief.js';
import { forget, review } from '../core/incidents/closing.js';
import { Conditions, type Condition } from '../core/incidents/conditions.js';
import { Follower } from '../core/incidents/follow.js';
import { headroomLow } from '../core/incidents/forewarnings.js';
import type { Incident, News } from '../core/incidents/incident.js';
import { messagesDropped, messagesOverdue, repliesUndelivered, tasksFailing } from '../core/incidents/queues.js';
import { loseSightOf } from '../core/incidents/silences.js';
import { needsAction } from '../core/messages/entry.js';
import type { RunEvent } from '../core/turns/events.js';
import type { OpenTurn, Source } from '../core/turns/source.js';
import type { Database } from '../store/database.js';
import { loadIncidents, loadMemories, saveIncident, saveMemories } from '../store/incidents.js';
import { Waiting } from '../store/messages/waiting.js';
import { Outbox } from '../store/outbox.js';
import { MINUTE_MS } from '../time-units.js';
import type { Consumer } from './consumer.js';

const LOOK_EVERY_MS = 1000;
/** Queues that cannot be read must not keep that very trouble from being told. */
const QUEUES_READ_WITHIN_MS = 20_000;
/** What is read this long after it happened was missed, as when the host slept. */
const MISSED_AFTER_MS = 2 * MINUTE_MS;
/** Catching up is over when nothing that was missed has turned up for this long. */
const MISSED_SETTLES_MS = 2000;
/** One group's endless files must not hold up the others' summary for ever. */
const LONGEST_CATCH_UP_MS = 10 * MINUTE_MS;

export interface IncidentWatchOptions {
  receivers: string[];
  thresholds: Thresholds;
  /** When this service started. What happened before then was missed. */
  startedAt: number;
  /** The folder that only drills write to. */
  drills: string | undefined;
  /** Whether every journal has been read up to the present. */
  readUp(): boolean;
  /** Whether NanoClaw's queues have been read since the start. Until then the ledger has them as they once were. */
  queuesRead(): boolean;
  /** What the rest of the service finds wrong now. */
  conditions(): Condition[];
  /** Whether the trace backend has taken spans since the start. */
  exportHasWorked(): boolean;
  dropped(receiver: string, count: number): void;
}

/** Feeds the incidents' rules, stores what they decide, and posts the notices that are owed. */
export class IncidentWatch implements Consumer {
  readonly name = 'incidents';
  readonly book: Book;
  /** All that happened while the service was not looking is known, and can be told. */
  caughtUp = false;
  private readonly follower: Follower;
  private readonly conditions: Conditions;
  private readonly waiting: Waiting;
  private readonly outbox: Outbox;
  /** The incidents that catching up has touched. */
  private readonly missed = new Set<string>();
  private polled = false;
  /** When it last did each of these things, or was in that state, on the monotonic clock. */
  private at = { looked: -Infinity, forgot: -Infinity, missed: -Infinity, upToDate: 0, began: 0 };

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly options: IncidentWatchOptions,
  ) {
    const { thresholds, drills } = options;
    const incidents = loadIncidents(database, clock.wall() - 2 * COMEBACK_MS);
    this.book = new Book({ ...thresholds, ...DEFAULT_LIMITS }, loadMemories(database), incidents);
    this.book.now = clock.wall();
    this.follower = new Follower(this.book, ({ folder }) => drills !== undefined && folder.startsWith(drills + sep));
    this.conditions = new Conditions(this.book, (incident) => this.isOutOfSight(incident));
    this.waiting = new Waiting(database, clock);
    this.outbox = new Outbox(database);
    this.at.upToDate = this.at.began = clock.monotonic();
  }

  consume(event: RunEvent, source: Source): void {
    this.book.now = this.clock.wall();
    this.follower.consume(event, source);
  }

  watch(open: OpenTurn[]): void {
    this.book.now = this.clock.wall();
    this.polled = true;
    for (const turn of open) this.follower.watch(turn);
    if (this.caughtUp) loseSightOf(this.book, () => new Set(open.map(({ source, turn }) => keyOf(source, turn))));
  }

  save(): void {
    const { book, at } = this;
    const [now, monotonic] = [(book.now = this.clock.wall()), this.clock.monotonic()];
    // If the wall clock has jumped back to before the start, nothing can be dated against that.
    const startedAt = this.options.startedAt <= now ? this.options.startedAt : 0;
    const lookingSince = Math.max(now - MISSED_AFTER_MS, startedAt);
    const ledgerIsCurrent = this.options.queuesRead() || monotonic - at.began > QUEUES_READ_WITHIN_MS;
    const looking = this.polled && ledgerIsCurrent && monotonic - at.looked >= LOOK_EVERY_MS;
    this.follower.judgeKilled((turn) => this.waiting.ofTurn(...placeOf(turn)).some(needsAction));
    if (looking) this.lookAtQueues();
    this.store(({ time, incidentId }) => {
      if (time >= lookingSince) return false;
      this.missed.add(incidentId);
      at.missed = monotonic;
      return true;
    });
    if (!this.polled) return;

    const upToDate = this.options.readUp() && ledgerIsCurrent && monotonic - at.missed >= MISSED_SETTLES_MS;
    if (upToDate) at.upToDate = monotonic;
    this.caughtUp = upToDate || monotonic - at.upToDate > LONGEST_CATCH_UP_MS;
    if (looking) this.lookAtConditions((at.looked = monotonic));
    review(book, this.caughtUp ? -Infinity : lookingSince);
    if (monotonic - at.forgot >= MINUTE_MS) {
      at.forgot = monotonic;
      forget(book);
    }
    this.store(
      ({ incidentId, kind, time }) => this.missed.has(incidentId) || (kind === 'recovered' && time < startedAt),
    );
    if (this.caughtUp) this.missed.clear();
    this.polled = false;
  }

  private lookAtQueues(): void {
    const { book, waiting } = this;
    repliesUndelivered(book, waiting.undelivered());
    messagesDropped(book, waiting.givenUp());
    tasksFailing(book, waiting.failingTasks(), (incident) => this.isOutOfSight(incident));
  }

  private lookAtConditions(monotonic: number): void {
    const { book, waiting } = this;
    const queued = messagesOverdue(book, (afterMs, dueFrom) => waiting.notPickedUp(afterMs, { dueFrom }));
    for (const found of queued) found.detail = { queued: waiting.queuedSince(found.groupId!, found.since!) };
    this.conditions.update([...queued, ...headroomLow(book), ...this.options.conditions()], monotonic);
  }

  private isOutOfSight({ kind, detail }: Incident): boolean {
    if (kind === 'export_backlog') return !this.options.exportHasWorked();
    if (detail?.chat !== undefined) return !this.waiting.knowsChat(detail.chat);
    return detail?.queued !== undefined && !this.waiting.wasPickedUp(detail.queued);
  }

  private store(wasMissed: (news: News) => boolean): void {
    const { book, database, outbox, options } = this;
    const { incidents, news } = book.takeChanges();
    saveMemories(database, book.memories);
    for (const incident of incidents) saveIncident(database, incident);
    if (news.length === 0) return;
    for (const item of news) {
      const lane = wasMissed(item) ? 'missed' : 'live';
      for (const receiver of options.receivers) outbox.post(receiver, item, book.now, lane);
    }
    for (const receiver of options.receivers)
      for (const id of new Set(news.map(({ incidentId }) => incidentId)))
        options.dropped(receiver, outbox.trim(receiver, id));
    // A notice must not go out before what caused it is on disk, or a crash would have it sent twice.
    database.commitSoon();
  }
}
