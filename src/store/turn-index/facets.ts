import type { Outcome } from '../../core/turns/turn.js';
import type { Cause } from '../../journal/format.js';

/** All that a filter can ask of a turn, apart from its ids and times. Turns with the same facets are of one kind. */
export interface Facets {
  groupId: string;
  topLevel: boolean;
  outcome: Outcome;
  /** Set for a failure, and only then. */
  cause: Cause | null;
  model: string | null;
  version: string | null;
  transport: string | null;
  task: string | null;
  warnings: string[];
}

type Packed = [string, boolean, Outcome, Cause | null, string | null, string | null, string | null, string | null];

export function packFacets(facets: Facets): string {
  const { groupId, topLevel, outcome, cause, model, version, transport, task, warnings } = facets;
  return JSON.stringify([groupId, topLevel, outcome, cause, model, version, transport, task, ...warnings.toSorted()]);
}

export function unpackFacets(packed: string): Facets {
  const [groupId, topLevel, outcome, cause, model, version, transport, task, ...warnings] = JSON.parse(packed) as [
    ...Packed,
    ...string[],
  ];
  return { groupId, topLevel, outcome, cause, model, version, transport, task, warnings };
}
