import { spansOf, type Span, type TurnInTime } from './spans.js';

/** The spans of the first turn, and of those among the others that descend from it. Parents come before children. */
export function traceOf([root, ...others]: TurnInTime[]): Span[] {
  if (!root) return [];
  const family = new Set([root.turn.serial]);
  const descendants = others.filter(
    ({ turn }) => turn.parent && family.has(turn.parent.serial) && family.add(turn.serial),
  );
  return [root, ...descendants].flatMap(spansOf);
}
