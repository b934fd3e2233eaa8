import type { TurnFilter } from './query.js';
import { UnknownTurn, type FoundTurn, type Lookup } from './lookup.js';
import { parseReferences, type Reference } from './reference.js';

/** Why the turn that was found may not be the one that was meant. */
export const STAND_INS = {
  thread: 'That is the id of a thread. This is its latest turn.',
  'turn-missing':
    'The turn that was named is not stored. This is the latest turn of the thread that was named with it.',
} as const;

export interface Hit {
  found: FoundTurn;
  standIn?: keyof typeof STAND_INS;
}

function namesOnlyItsThread({ dashed, plain }: Reference, { record }: FoundTurn): boolean {
  const begins = (id: string | null, prefix: string): boolean => id?.toLowerCase().startsWith(prefix) === true;
  return begins(record.threadId, dashed) && !begins(record.id, dashed) && !begins(record.traceId, plain);
}

function findIfStored(lookup: Lookup, reference: Reference, group: string | undefined): FoundTurn | undefined {
  try {
    return lookup.find(reference.dashed, group);
  } catch (error) {
    if (error instanceof UnknownTurn) return undefined;
    throw error;
  }
}

/** The turn that a pasted id or line means. Every id in it is tried, and a turn's own id wins over a thread's. */
export function findPasted(lookup: Lookup, pasted: string, group?: string): Hit {
  const references = parseReferences(pasted);
  if (references.length === 1) {
    const found = lookup.find(pasted, group);
    return { found, standIn: namesOnlyItsThread(references[0], found) ? 'thread' : undefined };
  }
  let latestOfThread: FoundTurn | undefined;
  for (const reference of references) {
    const found = findIfStored(lookup, reference, group);
    if (found && !namesOnlyItsThread(reference, found)) return { found };
    latestOfThread ??= found;
  }
  if (latestOfThread) return { found: latestOfThread, standIn: references[0].labelled ? 'turn-missing' : 'thread' };
  const ids = new Set(references.map(({ dashed }) => dashed));
  throw new UnknownTurn(`no turn, trace or thread has any of these ids: ${[...ids].join(', ')}`);
}

/** A list goes by one id. Of several in a pasted line, that is the one that `findPasted` would follow. */
export function withOneId(lookup: Lookup, filter: TurnFilter): TurnFilter {
  if (!filter.id || parseReferences(filter.id).length === 1) return filter;
  try {
    const { found, standIn } = findPasted(lookup, filter.id, filter.group);
    return { ...filter, id: standIn ? found.record.threadId! : found.record.id };
  } catch (error) {
    if (error instanceof UnknownTurn) return filter;
    throw error;
  }
}
