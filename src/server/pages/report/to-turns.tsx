import type { ComponentChildren, VNode } from 'preact';
import type { Period } from '../../../core/trends/period.js';
import type { TypedFilter } from '../../../store/filter.js';
import { useLinks, utcMinute } from '../links.js';

/** Which turns a figure can lead to. */
export interface Kept {
  /** Older turns are gone, and only their rollups are left. */
  since: number;
  group: string | undefined;
}

interface ToTurnsProps {
  period: Period;
  kept: Kept;
  /** Undefined if no list has the figure's turns. */
  filter: TypedFilter | undefined;
  children: ComponentChildren;
}

/** A figure, as a link to its turns while any are kept. */
export function ToTurns({ period: { since, until }, kept, filter, children }: ToTurnsProps): VNode {
  const links = useLinks();
  if (!filter || until <= kept.since) return <>{children}</>;
  const within = { group: kept.group, since: utcMinute(since), until: utcMinute(until), match: 'start' };
  return <a href={links.list({ ...within, ...filter })}>{children}</a>;
}
