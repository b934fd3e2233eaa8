import type { IncidentKind } from '../../../src/outputs/metrics/catalogue.js';

// The cases say what each alert must and must not do, in promtool's notation: one sample a minute, `AxN` for A and
// N more of it, `A+BxN` for N steps of B, and `_` for a missed scrape. Time starts at 0, so "never" (0) would look like
// "just now": cases with timestamps have them at NEVER until the event.

export type Labels = Record<string, string>;

export interface RuleCase {
  name: string;
  series: Record<string, string>;
  /** An alert, some minutes, and the labels of each instance of it that fires in those minutes. */
  expect: [alert: string, minutes: number[], ...firing: Labels[]][];
}

const NEVER = -1_000_000;
export const HOST = { job: 'turnwatch', instance: 'a:13338' };
export const FAMILY = { ...HOST, group: 'family' };
export const OTHER_HOST = { job: 'turnwatch', instance: 'b:13338', site: 'attic' };
export const OTHER_FAMILY = { ...OTHER_HOST, group: 'family' };

export function series(name: string, labels: Labels): string {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return `${name === 'up' ? '' : 'turnwatch_'}${name}{${pairs.join(',')}}`;
}

export function silence(phase: string, group: Labels = FAMILY): string {
  return series('turn_silence_seconds', { ...group, phase });
}

export function incident(kind: IncidentKind, group: Labels = FAMILY): string {
  return series('last_incident_timestamp_seconds', { ...group, kind });
}

/** A timestamp that takes each of these minutes as it comes, and is scraped until `end`. */
export function happensAt(minutes: number[], end: number): string {
  const edges = [0, ...minutes, end + 1];
  return edges
    .slice(1)
    .map((next, index) => `${index === 0 ? NEVER : edges[index]! * 60 - 1}+0x${next - edges[index]! - 1}`)
    .join(' ');
}
