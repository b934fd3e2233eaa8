import type { Clock } from '../../../clock.js';
import type { IncidentRecord } from '../../../core/incidents/record.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import type { Health } from '../../../service/health.js';
import type { Service } from '../../../service/service.js';
import type { Choices } from '../../../store/choices.js';
import { isFilterName, parseFilter, type TypedFilter } from '../../../store/filter.js';
import type { Lookup } from '../../../store/lookup.js';
import type { TurnFilter } from '../../../store/query.js';
import { withOneId } from '../../../store/search.js';
import { UserError } from '../../../user-error.js';
import { stallSecondsOf } from '../readings.js';
import { hoursUntil, type Hour } from './hours.js';
import { waitingViewer, type WaitingView } from './waiting-view.js';

const MAX_OPEN_SHOWN = 12;

export interface HomeSources {
  service: Pick<Service, 'lookup' | 'health' | 'waiting' | 'quote' | 'incidents'>;
  clock: Clock;
  /** Messages are quoted only on pages that need it. */
  password?: string;
  /** The service's `--data`, and the folder in it to which drills write. */
  drills?: { data: string; folder: string };
}

export interface Listing {
  typed: TypedFilter;
  filter?: TurnFilter;
  records: TurnRecord[];
  /** How many turns match, on all pages. */
  total: number;
  nextPage?: string;
  /** Why the filter cannot be used. */
  problem?: string;
  /** Names in the query that are not filters. Chat apps add their own to a link, so they are no error. */
  ignored: string[];
}

export interface OpenTurnView {
  record: TurnRecord;
  /** How many messages wait on it. */
  waiting: number;
  stallSeconds: number;
}

export interface HomeView {
  health: Health;
  /** The store has no turn at all. */
  empty: boolean;
  /** Given until a bot is watched and has had a turn. A drill does not count. */
  setUp?: { data?: string };
  waiting: WaitingView;
  incidents: IncidentRecord[];
  open: { turns: OpenTurnView[]; total: number };
  hours: Hour[];
  listing: Listing;
  choices: Choices;
}

async function listingFor(lookup: Lookup, query: TypedFilter, now: number): Promise<Listing> {
  const typed: TypedFilter = Object.fromEntries(Object.entries(query).filter(([name]) => isFilterName(name)));
  const ignored = Object.keys(query).filter((name) => !isFilterName(name));
  try {
    const filter = withOneId(lookup, await parseFilter(typed, now));
    const { found, nextPage, total } = lookup.page(filter);
    return { typed, ignored, filter, nextPage, total, records: found.map(({ record }) => record) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { typed, ignored, records: [], total: 0, problem: error.message };
  }
}

export function homeViewer({
  service,
  clock,
  password,
  drills,
}: HomeSources): (query: TypedFilter) => Promise<HomeView> {
  const { lookup } = service;
  const waitingView = waitingViewer(service.waiting, password === undefined ? undefined : service.quote, clock);
  return async (query) => {
    const listing = await listingFor(lookup, query, clock.wall());
    const health = service.health();
    const { found, total } = lookup.mostSilent(MAX_OPEN_SHOWN);
    const empty = !listing.problem && listing.records.length === 0 && lookup.list({ limit: 1 }).length === 0;
    const hasSeenBot = !empty && (!drills || lookup.hasTurnsOutside(drills.folder));
    const turns = found.map(({ record, run, turn }) => ({
      record,
      waiting: service.waiting.ofTurn(run, turn.serial).length,
      stallSeconds: stallSecondsOf(turn, health.silentAfterSeconds),
    }));
    return {
      health,
      empty,
      setUp: health.watchesBot && hasSeenBot ? undefined : { data: drills?.data },
      open: { turns, total },
      hours: hoursUntil(lookup, clock.wall(), listing.filter?.group),
      choices: lookup.choices(),
      listing,
      incidents: service.incidents.open(),
      waiting: await waitingView(),
    };
  };
}
