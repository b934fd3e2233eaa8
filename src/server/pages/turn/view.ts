import type { FoundTurn, Lookup } from '../../../store/lookup.js';
import { traceOf } from '../../../outputs/tracing/trace.js';
import { waterfallOf, type Waterfall } from '../../../outputs/tracing/waterfall.js';
import type { TurnRecord } from '../../../core/turns/record.js';
import { isSettled } from '../../../core/turns/turn.js';
import { stallSecondsOf } from '../readings.js';

export interface TurnView {
  record: TurnRecord;
  waterfall: Waterfall;
  stallSeconds: number;
  /** Those that it started itself. */
  subagents: TurnRecord[];
  before?: TurnRecord;
  after?: TurnRecord;
  /** The page can still change. */
  live: boolean;
}

export function turnView(lookup: Lookup, found: FoundTurn, silentAfterSeconds: number): TurnView {
  const family = lookup.withSubagents(found);
  return {
    record: found.record,
    waterfall: waterfallOf(traceOf(family)),
    stallSeconds: stallSecondsOf(found.turn, silentAfterSeconds),
    subagents: family.map(({ record }) => record).filter(({ parentId }) => parentId === found.record.id),
    before: lookup.neighbour(found, 'before')?.record,
    after: lookup.neighbour(found, 'after')?.record,
    // A turn that vanished is corrected if its journal speaks again.
    live: family.some(({ turn }) => !isSettled(turn) || turn.life.stage === 'vanished'),
  };
}
