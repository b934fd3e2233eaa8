import type { Run } from './run.js';
import type { Turn } from './turn.js';

// A run's memory is bounded by weight. Each entry in one of a turn's lists weighs about 1.

const MAX_ENTRIES_PER_TURN = 20_000;
/** A turn with nothing in it takes about as much memory as this many entries. */
const TURN_WEIGHT = 50;

/** Takes the room for one more turn, unless its group has outgrown the limits. */
export function takeRoomForTurn(run: Run): boolean {
  const fits = run.room >= TURN_WEIGHT;
  if (fits) run.room -= TURN_WEIGHT;
  else run.refused++;
  return fits;
}

/** An entry with a list in it weighs by the list's length. */
function weightOfEntry({ waitsFor = [], messages = [] }: { waitsFor?: string[]; messages?: number[] }): number {
  return 1 + waitsFor.length + Math.floor(messages.length / 10);
}

/** Adds to one of a turn's lists, unless the turn or its group has outgrown the limits. */
export function addEntry<T extends object>(run: Run, turn: Turn, entries: T[], entry: T): T | undefined {
  const weight = weightOfEntry(entry);
  if (run.room < weight || turn.scratch.weight + weight > MAX_ENTRIES_PER_TURN) {
    run.refused++;
    turn.truncated = true;
    return undefined;
  }
  run.room -= weight;
  turn.scratch.weight += weight;
  entries.push(entry);
  return entry;
}

/** A measure of the memory that the run holds. */
export function weightOf(run: Run): number {
  let weight = run.threads.size;
  for (const steer of run.state.queue) weight += weightOfEntry(steer);
  for (const turn of run.turns.values()) weight += TURN_WEIGHT + turn.scratch.weight;
  return weight;
}
