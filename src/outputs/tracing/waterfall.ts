import type { Span } from './spans.js';

export interface Row {
  span: Span;
  depth: number;
}

export interface Waterfall {
  rows: Row[];
  /** The earliest start and the latest end. Start-up can begin before the turn does. */
  start: number;
  end: number;
}

/** Where a span is listed. A timeout's span is the wait for the timer, and the timeout itself is its end. */
export function momentOf({ role, start, end }: Pick<Span, 'start' | 'end'> & { role: string }): number {
  return role === 'timeout' ? end : start;
}

/** Lays spans out depth first, siblings by time. The first span is the root. */
export function waterfallOf(spans: Span[]): Waterfall {
  const children = new Map<string | null, Span[]>();
  for (const span of spans.slice(1)) {
    const siblings = children.get(span.parentSpanId) ?? [];
    children.set(span.parentSpanId, siblings);
    siblings.push(span);
  }
  const waterfall: Waterfall = { rows: [], start: Infinity, end: -Infinity };
  const visit = (span: Span, depth: number): void => {
    waterfall.rows.push({ span, depth });
    waterfall.start = Math.min(waterfall.start, span.start);
    waterfall.end = Math.max(waterfall.end, span.end);
    const below = children.get(span.spanId) ?? [];
    // Forged turns can share an id. Each list of children is drawn once, so that they cannot make a loop.
    children.delete(span.spanId);
    for (const child of below.sort((a, b) => momentOf(a) - momentOf(b))) visit(child, depth + 1);
  };
  if (spans[0]) visit(spans[0], 0);
  return waterfall;
}
