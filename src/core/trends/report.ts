import type { Figures } from './figures.js';

/** What a report can be broken down by, other than the day. */
export const DIMENSIONS = ['group', 'cause', 'model', 'version', 'transport', 'task'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const BREAKDOWNS = ['day', ...DIMENSIONS] as const;
export type Breakdown = (typeof BREAKDOWNS)[number];

export interface Totals extends Figures {
  /** The incidents that opened in the period. One that is still open counts with its length so far. */
  incidents: { count: number; medianSeconds: number | null; longestSeconds: number | null };
}

export interface Row extends Figures {
  /** A day in UTC, as 2027-01-04, or a name. Null stands for turns whose model, version or transport is not known. */
  key: string | null;
  /** The same key in the period before. A day has none. */
  previous: Pick<Figures, 'turns' | 'failures' | 'answeredShare'> | null;
}

/** All that is known of a period. */
export interface Overview {
  since: number;
  until: number;
  group: string | null;
  total: Totals;
  previous: Totals;
  /** Days are in order, and the others have the most failures first. */
  rows: Record<Dimension, Row[]> & { day?: Row[] };
}

/** A report as `turnwatch report --json` and `/api/report` give it. */
export interface Report extends Omit<Overview, 'since' | 'until' | 'rows'> {
  since: string;
  until: string;
  /** The report's opening, a sentence each. */
  summary: string[];
  by: Breakdown;
  rows: Row[];
}
