import type { Fact } from '../journal/facts.js';
import { PROCESS_FACTS } from '../journal/process-facts.js';

// A run's later file can be read while an earlier one is not there. If that one turns up after all, as when a folder
// is being copied in, the run has moved past its facts. They are then folded apart, as a run of their own.

const MAX_STRETCHES = 300;

/** The first and last number of each stretch of facts that a run has had to go without. */
export type Missed = [first: number, last: number][];

/** Adds the stretches that these facts leave out, of a run that has been read up to the fact `after`. */
export function withGaps(missed: Missed | undefined, after: number, facts: Fact[]): Missed | undefined {
  const gaps: Missed = [];
  for (const { n } of facts) {
    if (n > after + 1) gaps.push([after + 1, n - 1]);
    after = Math.max(after, n);
  }
  return gaps.length > 0 ? [...(missed ?? []), ...gaps].slice(0, MAX_STRETCHES) : missed;
}

/** Those of the facts that the run has missed, with the ones that describe their process. */
export function lateFacts(missed: Missed, facts: Fact[]): Fact[] {
  const wasMissed = ({ n }: Fact): boolean => missed.some(([first, last]) => n >= first && n <= last);
  if (!facts.some(wasMissed)) return [];
  return facts.filter((fact) => PROCESS_FACTS.has(fact.type) || wasMissed(fact));
}
