/** `group` has a series for each known group. `seen` has one for each value that has occurred. */
export type LabelValues = readonly string[] | 'group' | 'seen';

export interface Metric {
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  labels: Record<string, LabelValues>;
  /** Values that a `seen` label has from the start. */
  always?: string[];
  buckets?: number[];
  /** Several readings for one series add up, unless this says that the greatest stands for them all. */
  greatest?: true;
  /** A gauge that past events add up to, as they do to a counter. */
  fromHistory?: true;
}

/** The edges part 136 s (a 60 s idle timeout), 300 s (SSE), 315 s (the hidden retry), 600 s and 616 s (no timer). */
const SECONDS = [0.5, 1, 2.5, 5, 10, 30, 60, 120, 180, 290, 310, 330, 590, 610, 630, 1200];

export function gauge(name: string, help: string, labels: Metric['labels'] = {}): Metric {
  return { name: `turnwatch_${name}`, type: 'gauge', help, labels };
}

export function greatest(name: string, help: string, labels: Metric['labels']): Metric {
  return { ...gauge(name, help, labels), greatest: true };
}

export function latest(name: string, help: string, labels: Metric['labels']): Metric {
  return { ...gauge(name, help, labels), fromHistory: true };
}

export function counter(name: string, help: string, labels: Metric['labels'] = {}): Metric {
  return { name: `turnwatch_${name}_total`, type: 'counter', help, labels };
}

export function histogram(name: string, help: string, labels: Metric['labels'], buckets: number[] = SECONDS): Metric {
  return { name: `turnwatch_${name}_seconds`, type: 'histogram', help, labels, buckets };
}
