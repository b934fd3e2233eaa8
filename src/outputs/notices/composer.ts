import type { Clock } from '../../clock.js';
import { RANK } from '../../core/incidents/alerts.js';
import type { Book } from '../../core/incidents/book.js';
import { placeOf } from '../../core/incidents/brief.js';
import { fullestLimit } from '../../core/incidents/forewarnings.js';
import { isSilence, type Incident, type News, type TurnBrief } from '../../core/incidents/incident.js';
import { silentTurns } from '../../core/incidents/silences.js';
import type { Entry, Quote, Quoter } from '../../core/messages/entry.js';
import type { Database } from '../../store/database.js';
import { Groups } from '../../store/groups.js';
import { IncidentLog } from '../../store/incidents.js';
import { Waiting, type WaitingCount } from '../../store/messages/waiting.js';
import { Outbox, type Bundle, type Due, type Letter, type Worded } from '../../store/outbox.js';
import type { Message, Notice } from './notice.js';
import { summarise, type Occasion } from './summary.js';
import { noticeOf, repeatWorded } from './words/notice-of.js';
import type { Scene } from './words/scene.js';
import { toQuote } from './words/waiting.js';

/** What is still true of an incident is among its latest letters. */
const LETTERS_READ = 20;
const GROUPS_READ = 8;
const ENTRIES_READ = 200;
/** A summary has room for no more whole notices than this. */
const QUOTED_NOTICES = 4;

export interface ComposerOptions {
  /** The incidents' memory, which knows the turns that are silent now. */
  book(): Book;
  publicUrl(): string;
  quote(): Quoter | undefined;
}

/** Of an open incident's letters, the most severe that is still true, or else the newest. */
function mostPressing(newestFirst: News[], silent: TurnBrief[]): News {
  const stillTrue = newestFirst.filter(({ kind, closes, turn }, index) => {
    if (isSilence(kind)) return silent.some(({ key }) => key === turn?.key);
    const later = newestFirst.slice(0, index);
    return !closes && !later.some((news) => news.kind === 'corrected' && news.turn?.key === turn?.key);
  });
  return stillTrue.sort((a, b) => RANK[a.severity] - RANK[b.severity])[0] ?? newestFirst[0]!;
}

/** Turns letters into messages at the moment of sending, from what is true at that moment. */
export class Composer {
  private readonly outbox: Outbox;
  private readonly incidents: IncidentLog;
  private readonly waiting: Waiting;
  private readonly groups: Groups;

  constructor(
    database: Database,
    private readonly clock: Clock,
    private readonly options: ComposerOptions,
  ) {
    this.outbox = new Outbox(database);
    this.incidents = new IncidentLog(database);
    this.waiting = new Waiting(database, clock);
    this.groups = new Groups(database);
  }

  /** A letter that says an incident is over cannot go by itself once the incident has come back. */
  standsAlone({ receiver }: Due, first: Bundle): boolean {
    const [letter] = this.outbox.letters(receiver, first, 1);
    return !(letter && 'closes' in letter && letter.closes && this.incidents.get(first.incident)?.closedAt === null);
  }

  notice({ receiver }: Due, bundle: Bundle): Promise<Message> {
    return this.compose(receiver, bundle, this.waiting.counts(), true);
  }

  async summary(due: Due, occasion: Occasion): Promise<Message> {
    const { receiver, bundles, incidents, count, since, lastKey } = due;
    const counts = this.waiting.counts();
    const notices = await Promise.all(
      bundles.map((bundle, index) => this.compose(receiver, bundle, counts, index < QUOTED_NOTICES)),
    );
    const id = `summary/${notices[0]!.id}/${lastKey}`;
    const pile = { id, occasion, notices: notices as Notice[], incidents, count, since };
    return summarise(pile, this.clock.wall(), this.options.publicUrl());
  }

  private async compose(receiver: string, bundle: Bundle, counts: WaitingCount[], quoted: boolean): Promise<Message> {
    const letters = this.outbox.letters(receiver, bundle, LETTERS_READ);
    const incident = this.incidents.get(bundle.incident);
    const news = letters.filter((letter: Letter): letter is News => !('worded' in letter));
    if (!incident || news.length === 0) return repeatWorded(letters[0] as Worded, bundle.count, this.clock.wall());
    const scene = this.sceneOf(incident, news, counts);
    const quotes = quoted ? await this.quotesFor(scene.entries) : scene.quotes;
    return noticeOf({ ...scene, quotes, count: bundle.count }, `${incident.id}/${news[0]!.number}`);
  }

  private sceneOf(incident: Incident, newestFirst: News[], allCounts: WaitingCount[]): Scene {
    const book = this.options.book();
    const groupIds = incident.groups.map(({ groupId }) => groupId);
    const counts = allCounts.filter(({ groupId }) => groupIds.includes(groupId));
    const silent = incident.closedAt === null ? (silentTurns(book).get(incident.key) ?? []) : [];
    // The group of the latest turn comes first, so that it is never among those that are only counted.
    const waitingIn = [...new Set(counts.map(({ groupId }) => groupId))].sort(
      (a, b) => Number(b === incident.latestTurn?.groupId) - Number(a === incident.latestTurn?.groupId),
    );
    return {
      incident,
      news: incident.closedAt === null ? mostPressing(newestFirst, silent) : newestFirst[0]!,
      count: 1,
      silent,
      counts,
      entries: waitingIn.slice(0, GROUPS_READ).flatMap((groupId) => this.waiting.newestIn(groupId, ENTRIES_READ)),
      entriesOf: (turn) => this.waiting.ofTurn(...placeOf(turn)),
      quotes: new Map(),
      tasks: this.waiting.failingTasks().filter(({ groupId }) => groupIds.includes(groupId)),
      limit: fullestLimit(book),
      accountDown: ['auth', 'usage_limit'].some((key) => book.openOn({ key })),
      settings: book.settings,
      now: this.clock.wall(),
      publicUrl: this.options.publicUrl(),
      nameOf: (groupId) => this.groups.nameOf(groupId),
    };
  }

  private async quotesFor(entries: Entry[]): Promise<Map<Entry, Quote | null>> {
    const [quote, chosen] = [this.options.quote(), toQuote(entries)];
    const quotes = quote && chosen.length > 0 ? await quote(chosen) : [];
    return new Map(quotes.map((found, index) => [chosen[index]!, found]));
  }
}
