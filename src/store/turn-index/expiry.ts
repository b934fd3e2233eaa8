import { KIND, SLOTS } from './block.js';
import type { Mirror } from './mirror.js';
import { Scan } from './scan.js';

/** The keys of the ended turns that started before `until`, a block at a time. */
export function* endedBefore(mirror: Mirror, until: number, groupId?: string): Generator<number[]> {
  const scan = new Scan(mirror, {
    accepts: (facets) => facets.outcome !== 'open' && (groupId === undefined || facets.groupId === groupId),
    until,
  });
  for (const block of scan.blocks()) {
    const slots = scan.slots.subarray(0, scan.match(block));
    if (slots.length > 0) yield Array.from(slots, (slot) => block.number * SLOTS + slot);
  }
}

/** How many turns there are of each kind, by the kind's key. */
export function countKinds(mirror: Mirror): Int32Array {
  const counts = new Int32Array(mirror.lastKind + 1);
  for (const { words } of mirror.blocks.values())
    for (let slot = 0; slot < SLOTS; slot++) counts[words[KIND + slot]!]!++;
  return counts;
}

/** For each group with more turns than it may keep, when the oldest turn that it keeps started. */
export function overfullGroups(mirror: Mirror, keep: number): { groupId: string; keepFrom: number }[] {
  const counts = countKinds(mirror);
  const sizes = new Map<string, number>();
  mirror.kinds.forEach(({ groupId }, kind) => sizes.set(groupId, (sizes.get(groupId) ?? 0) + counts[kind]!));
  return [...sizes]
    .filter(([, size]) => size > keep)
    .map(([groupId, size]) => {
      const scan = new Scan(mirror, { accepts: (facets) => facets.groupId === groupId });
      const starts = new Float64Array(size);
      let filled = 0;
      for (const block of scan.blocks())
        for (const slot of scan.slots.subarray(0, scan.match(block))) starts[filled++] = block.startedAt[slot]!;
      return { groupId, keepFrom: starts.sort()[size - keep]! };
    });
}
