import { OUTCOMES, type Outcome } from '../../core/turns/turn.js';
import { KIND } from './block.js';
import type { Mirror } from './mirror.js';
import { Scan, type Selection } from './scan.js';

export interface OutcomeCount {
  /** 0 for the first stretch of time. */
  stretch: number;
  outcome: Outcome;
  count: number;
}

/** The turns by outcome, in equal stretches of time from `since`. */
export function countOutcomes(mirror: Mirror, selection: Selection, since: number, stretchMs: number): OutcomeCount[] {
  const scan = new Scan(mirror, { ...selection, since, startedWithin: true });
  /** Each kind's place in OUTCOMES, once it has been met. */
  const places = new Int8Array(mirror.lastKind + 1).fill(-1);
  const stretches = new Map<number, Int32Array>();
  let current = -1;
  let counts: Int32Array | undefined;
  for (const block of scan.blocks()) {
    for (let at = 0, matches = scan.match(block); at < matches; at++) {
      const slot = scan.slots[at]!;
      const stretch = Math.floor((block.startedAt[slot]! - since) / stretchMs);
      if (stretch !== current) counts = stretches.get((current = stretch));
      if (!counts) stretches.set(stretch, (counts = new Int32Array(OUTCOMES.length)));
      const kind = block.words[KIND + slot]!;
      if (places[kind] === -1) places[kind] = OUTCOMES.indexOf(mirror.kinds.get(kind)!.outcome);
      counts[places[kind]!]!++;
    }
  }
  return [...stretches].flatMap(([stretch, byOutcome]) =>
    OUTCOMES.flatMap((outcome, at) => (byOutcome[at] ? { stretch, outcome, count: byOutcome[at] } : [])),
  );
}
