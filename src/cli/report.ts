import { systemClock } from '../clock.js';
import { grouped } from '../core/explain/numbers.js';
import { PARTS } from '../core/trends/measures.js';
import type { Report } from '../core/trends/report.js';
import { BREAKDOWN_NAMES, COLUMNS, COST_NOTE, HEADLINES, length, PART_NAMES, share } from '../core/trends/words.js';
import { asking, parseQuestion, reportOf, type TypedQuestion } from '../outputs/report/report.js';
import { Trends } from '../store/trends/trends.js';
import { inert, localTime, printJson, styled, table } from './terminal.js';
import { withStore } from './with-store.js';

/** A name on the left, and figures to the right of it. */
function figures(header: string[], rows: string[][]): string {
  const rightAligned = header.map((_, column) => column).slice(1);
  const [first, ...lines] = table([header.map((name) => name.toUpperCase()), ...rows], rightAligned);
  return [styled('dim', first!), ...lines].join('\n');
}

function headlines({ total, previous }: Report): string {
  const rows = Object.entries(HEADLINES).map(([name, words]) => [name, words(total), words(previous)]);
  return figures(['', 'This period', 'Before'], rows);
}

function times({ total, previous }: Report): string {
  const rows = PARTS.filter((part) => total.time[part].turns > 0).map((part) => [
    PART_NAMES[part],
    grouped(total.time[part].turns),
    ...[total, previous].flatMap(({ time }) => [length(time[part].medianSeconds), length(time[part].p95Seconds)]),
  ]);
  return figures(['Time', 'Turns', 'Median', '95th', 'Median before', '95th before'], rows);
}

function breakdown({ by, rows }: Report): string {
  const lines = rows
    .filter(({ turns }) => by !== 'day' || turns > 0)
    .map((row) => [
      inert(row.key ?? 'unknown'),
      ...Object.values(COLUMNS).map((words) => words(row)),
      ...(row.previous ? [grouped(row.previous.failures), share(row.previous.answeredShare)] : []),
    ]);
  const before = by === 'day' ? [] : ['Failures before', 'Answered before'];
  return lines.length > 0
    ? figures([BREAKDOWN_NAMES[by], ...Object.keys(COLUMNS), ...before], lines)
    : `No turn had a ${by}.`;
}

export async function report(options: TypedQuestion & { data: string; json?: boolean }): Promise<void> {
  const now = systemClock.wall();
  const question = await parseQuestion(options, now, '--');
  const ask = await asking(question, now);
  const answer = reportOf(
    withStore(options.data, (database) => ask(new Trends(database))),
    question.by,
  );
  if (options.json) return printJson(answer);
  const period = [answer.since, answer.until].map((time) => localTime(time).slice(0, -3)).join(' to ');
  const opening = [
    styled('bold', `${inert(answer.group ?? 'All groups')}, ${period}`),
    ...answer.summary.map(inert),
  ].join('\n');
  const details =
    answer.total.turns > 0 ? [headlines(answer), times(answer), breakdown(answer), styled('dim', COST_NOTE)] : [];
  console.log([opening, ...details].join('\n\n'));
}
