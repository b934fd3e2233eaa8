import type { Health } from '../../../service/health.js';
import { parseFilter, type TurnFilter, type TypedFilter } from '../../../store/filter.js';
import type { Lookup } from '../../../store/lookup.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { UserError } from '../../../user-error.js';
import { FILTER_QUERY } from '../../api.js';
import type { Hour } from './hours.js';

const MAX_OPEN_SHOWN = 12;

export interface Listing {
  typed: TypedFilter;
  filter?: TurnFilter;
  records: TurnRecord[];
  nextPage?: string;
  /** Why the filter cannot be used. */
  problem?: string;
  /** Names in the query that are not filters. Chat apps add their own to a link, so they are no error. */
  ignored: string[];
}

export interface HomeView {
  health: Health;
  /** The store has no turn at all. */
  empty: boolean;
  open: { records: TurnRecord[]; total: number };
  hours: Hour[];
  listing: Listing;
}

function listingFor(lookup: Lookup, query: TypedFilter, now: number): Listing {
  const isFilter = (name: string): boolean => Object.hasOwn(FILTER_QUERY.properties, name);
  const typed: TypedFilter = Object.fromEntries(Object.entries(query).filter(([name]) => isFilter(name)));
  const ignored = Object.keys(query).filter((name) => !isFilter(name));
  try {
    const filter = parseFilter(typed, now);
    const { found, nextPage } = lookup.page(filter);
    return { typed, ignored, filter, nextPage, records: found.map(({ record }) => record) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { typed, ignored, records: [], problem: error.message };
  }
}

export function homeView(
  lookup: Lookup,
  query: TypedFilter,
  now: number,
): Pick<HomeView, 'empty' | 'open' | 'listing'> {
  const listing = listingFor(lookup, query, now);
  const { found, total } = lookup.mostSilent(MAX_OPEN_SHOWN);
  return {
    empty: !listing.problem && listing.records.length === 0 && lookup.list({ limit: 1 }).length === 0,
    open: { records: found.map(({ record }) => record), total },
    listing,
  };
}
