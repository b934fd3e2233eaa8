import { DAY_MS, HOUR_MS } from '../../time-units.js';

/** Rollups of this many days keep a report on a year quick. */
export const BLOCK_MS = 16 * DAY_MS;
export const KEPT_DAYS = 731;
export const DEFAULT_DAYS = 30;
/** A longer period begins and ends with a day. */
const LONGEST_BY_THE_HOUR_MS = 32 * DAY_MS;

export interface Period {
  since: number;
  /** The first moment after it. */
  until: number;
}

export const floorTo = (span: number, time: number): number => Math.floor(time / span) * span;
const ceilTo = (span: number, time: number): number => Math.ceil(time / span) * span;

/** The nearest period that the rollups can answer for: whole hours, or whole days in UTC if it is long. */
export function reportPeriod(asked: Partial<Period>, now: number): Period {
  const oldest = now - KEPT_DAYS * DAY_MS;
  const end = Math.max(oldest, Math.min(asked.until ?? now, now));
  const start = Math.min(end, Math.max(oldest, asked.since ?? end - DEFAULT_DAYS * DAY_MS));
  const span = end - start > LONGEST_BY_THE_HOUR_MS ? DAY_MS : HOUR_MS;
  const nearest = (time: number): number => Math.round(time / span) * span;
  const [earlier, later] =
    span === HOUR_MS ? [floorTo(span, start), ceilTo(span, end)] : [nearest(start), nearest(end)];
  // A period that ends now takes in the hour or day that has begun. An age of a day or more keeps its length.
  // A shorter one could not: a minute past the hour, "the last hour" would be that one minute.
  const keepsLength = end === now && end - start >= DAY_MS && (end - start) % span === 0;
  const until = end === now ? floorTo(span, now) + span : later;
  const since = keepsLength ? until - (end - start) : earlier;
  return { since: Math.min(since, until - span), until };
}

export function periodBefore({ since, until }: Period): Period {
  return { since: since - (until - since), until: since };
}

/** Covers a period with the fewest rollups: long ones in the middle, and shorter ones towards its ends. */
export function piecesOf({ since, until }: Period, spans: number[]): (Period & { span: number })[] {
  const [span, ...shorter] = spans;
  if (span === undefined || since >= until) return [];
  const [first, last] = [ceilTo(span, since), floorTo(span, until)];
  if (first >= last) return piecesOf({ since, until }, shorter);
  return [
    ...piecesOf({ since, until: first }, shorter),
    { span, since: first, until: last },
    ...piecesOf({ since: last, until }, shorter),
  ];
}
