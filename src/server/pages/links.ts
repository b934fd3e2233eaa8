import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { TypedFilter } from '../../store/filter.js';

/** Every link is relative, so that the pages also work below a path on a reverse proxy. */
export class Links {
  readonly home: string;

  constructor(requestUrl: string) {
    const depth = requestUrl.split('?')[0]!.split('/').length - 2;
    this.home = depth > 0 ? '../'.repeat(depth) : './';
  }

  turn(id: string): string {
    // An id may hold a slash.
    return `${this.home}turns/${encodeURIComponent(id)}`;
  }

  /** The turn's page with one run of its spans in full, or else with its outline. */
  spans(id: string, from?: number): string {
    return `${this.turn(id)}${from === undefined ? '' : `?from=${from}`}#timeline`;
  }

  record(id: string): string {
    return `${this.home}api/turns/${encodeURIComponent(id)}`;
  }

  list(filter: TypedFilter): string {
    const query = new URLSearchParams(Object.entries(filter).filter(([, value]) => value)).toString();
    return `${this.home}${query && `?${query}`}#turns`;
  }
}

export const LinksContext = createContext(new Links('/'));

export function useLinks(): Links {
  return useContext(LinksContext);
}
