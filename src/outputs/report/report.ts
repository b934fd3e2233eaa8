import { reportPeriod } from '../../core/trends/period.js';
import { BREAKDOWNS, type Breakdown, type Overview, type Report } from '../../core/trends/report.js';
import { summaryOf } from '../../core/trends/summary.js';
import { oneOf } from '../../store/filter.js';
import type { Question, Trends } from '../../store/trends/trends.js';
import { parsePeriod } from '../../typed-time/period.js';
import { BadValue } from '../../user-error.js';

export const REPORT_FIELDS = ['since', 'until', 'zone', 'group', 'by'] as const;

/** A report's question as it is typed: command-line options or a query string. */
export type TypedQuestion = Partial<Record<(typeof REPORT_FIELDS)[number], string>>;

/** Answers a question from the rollups. */
export type Ask = (trends: Trends) => Overview;

/** The price list costs memory, so it is loaded with the first report. */
export async function asking(question: Question, now: number): Promise<Ask> {
  const { listPrices } = await import('./prices.js');
  return (trends) => trends.overview(question, now, listPrices);
}

/** `prefix` goes before a field's name in errors: "--" on the command line. */
export async function parseQuestion(
  typed: TypedQuestion,
  now: number,
  prefix: string = '',
): Promise<Question & { by: Breakdown }> {
  const by = oneOf(BREAKDOWNS)(`${prefix}by`, typed.by?.trim() || 'day');
  const asked = await parsePeriod(typed, now, prefix);
  if (asked.since !== undefined && asked.since > now) throw new BadValue(`${prefix}since is in the future`);
  return { ...reportPeriod(asked, now), group: typed.group?.trim() || undefined, shown: [by], by };
}

export function reportOf(overview: Overview, by: Breakdown): Report {
  const { since, until, group, total, previous, rows } = overview;
  const period = { since: new Date(since).toISOString(), until: new Date(until).toISOString() };
  return { ...period, group, summary: summaryOf(overview), total, previous, by, rows: rows[by] ?? [] };
}
