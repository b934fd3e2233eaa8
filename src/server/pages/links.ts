import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { TypedFilter } from '../../store/filter.js';
import type { Hit } from '../../store/search.js';

export interface TurnQuery {
  /** Shows the spans from this number on, counting from 1, instead of the outline. */
  from?: number;
  /** The search that led here found this turn in place of what was asked for. */
  via?: Hit['standIn'];
}

function queryString(values: TypedFilter | TurnQuery): string {
  const given = Object.entries(values).flatMap(([name, value]) =>
    value ? [[name, String(value)] as [string, string]] : [],
  );
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : '';
}

/** Every link is relative, so that the pages also work below a path on a reverse proxy. */
export class Links {
  readonly home: string;

  constructor(requestUrl: string) {
    const depth = requestUrl.split('?')[0]!.split('/').length - 2;
    this.home = depth > 0 ? '../'.repeat(depth) : './';
  }

  turn(id: string, query: TurnQuery = {}): string {
    // An id may hold a slash.
    return `${this.home}turns/${encodeURIComponent(id)}${queryString(query)}`;
  }

  /** The turn's page with one run of its spans in full, or else with its outline. */
  spans(id: string, from?: number): string {
    return `${this.turn(id, { from })}#timeline`;
  }

  record(id: string): string {
    return `${this.home}api/turns/${encodeURIComponent(id)}`;
  }

  list(filter: TypedFilter): string {
    return `${this.home}${queryString(filter)}#turns`;
  }

  report(question: Pick<TypedFilter, 'group' | 'since'>): string {
    return `${this.home}report${queryString(question)}`;
  }

  runbook(anchor: string): string {
    return `${this.home}runbooks#${anchor}`;
  }
}

export const LinksContext = createContext(new Links('/'));

export function useLinks(): Links {
  return useContext(LinksContext);
}

/** A time as a link's `since` or `until` has it. */
export function utcMinute(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16)}Z`;
}
