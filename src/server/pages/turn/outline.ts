import type { Span } from '../../../outputs/tracing/spans.js';
import type { Row } from '../../../outputs/tracing/waterfall.js';

/** The most spans that a page shows one after another. */
export const SPANS_PER_PAGE = 200;
const KEPT_AT_EACH_END = 6;
const KEPT_OF_EACH_KIND = 20;
const SLOWEST_KEPT = 5;
/** The share of the turn that makes a step slow. */
const SLOW_SHARE = 0.01;

/** Spans that are left out. `from` is the number of the first, counting from 1. */
export interface Fold {
  from: number;
  spans: Span[];
}

const TELLING: ((span: Span) => boolean)[] = [
  ({ role }) => role === 'stall' || role === 'timeout',
  ({ role }) => role === 'retry',
  ({ role }) => role === 'turn',
  ({ role }) => role === 'steer',
  ({ role, error }) => role === 'steer' && error !== null,
  ({ error }) => error !== null,
];

function tellingRows(rows: Row[]): Row[] {
  const half = KEPT_OF_EACH_KIND / 2;
  const ofEachKind = TELLING.flatMap((isTelling) => {
    const matching = rows.filter(({ span }) => isTelling(span));
    return [...matching.slice(0, half), ...matching.slice(-half)];
  });
  const lengthOf = ({ span }: Row): number => span.end - span.start;
  const slow = lengthOf(rows[0]!) * SLOW_SHARE;
  const slowest = rows
    .filter((row) => (row.span.role === 'tool' || row.span.role === 'chat') && lengthOf(row) > slow)
    .sort((a, b) => lengthOf(b) - lengthOf(a))
    .slice(0, SLOWEST_KEPT);
  return [...rows.slice(0, KEPT_AT_EACH_END), ...rows.slice(-KEPT_AT_EACH_END), ...ofEachKind, ...slowest];
}

/** A long turn at a glance: its start and end, its trouble and its slowest steps, with the routine between folded. */
export function outlineOf(rows: Row[]): (Row | Fold)[] {
  if (rows.length <= SPANS_PER_PAGE) return rows;
  const kept = new Set(tellingRows(rows));
  // Backwards, a row's parent is the next that is less deep.
  let wantedAbove = 0;
  for (const row of rows.toReversed()) {
    if (row.depth < wantedAbove) kept.add(row);
    if (kept.has(row)) wantedAbove = row.depth;
  }
  const lines: (Row | Fold)[] = [];
  for (const [index, row] of rows.entries()) {
    const last = lines.at(-1);
    if (kept.has(row)) lines.push(row);
    else if (last && 'spans' in last) last.spans.push(row.span);
    else lines.push({ from: index + 1, spans: [row.span] });
  }
  return lines.map((line) => ('spans' in line && line.spans.length === 1 ? rows[line.from - 1]! : line));
}
