/** With fewer turns than this on either side, or fewer misses on both together, nothing is called a difference. */
const FEWEST_TURNS = 30;
const FEWEST_MISSES = 5;
/** One chance in a hundred. That is stricter than usual, because failures come in runs and are not independent. */
const Z = 2.58;

export interface Rate {
  misses: number;
  of: number;
}

/** How the first rate stands to the second, by a two-proportion z-test. */
export function compare(first: Rate, second: Rate): 'higher' | 'lower' | 'alike' | 'too_few' {
  if (Math.min(first.of, second.of) < FEWEST_TURNS) return 'too_few';
  if (first.misses + second.misses < FEWEST_MISSES) return 'alike';
  const pooled = (first.misses + second.misses) / (first.of + second.of);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / first.of + 1 / second.of));
  const difference = first.misses / first.of - second.misses / second.of;
  if (Math.abs(difference) <= Z * error) return 'alike';
  return difference > 0 ? 'higher' : 'lower';
}
