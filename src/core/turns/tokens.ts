import type { Tokens } from '../../journal/facts.js';
import { emit, type Run } from './run.js';
import { TOKEN_TYPES, type Turn } from './turn.js';

export function noTokens(): Tokens {
  return { input: 0, output: 0, cached: 0, reasoning: 0 };
}

/**
 * Codex reports most usage twice, on stdout and in its log. Only the log has a remote compaction's, and that of the
 * last response of a turn that is stopped in a tool. The log can be missing, so the turn takes the larger sum.
 */
export function tokensReported(run: Run, turn: Turn, stream: 'log' | 'stdout', reported: Tokens): void {
  const sum = (turn.scratch.tokensFrom ??= { log: { ...turn.tokens }, stdout: { ...turn.tokens } })[stream];
  const added = noTokens();
  for (const type of TOKEN_TYPES) {
    sum[type] += reported[type];
    added[type] = Math.max(0, sum[type] - turn.tokens[type]);
    turn.tokens[type] += added[type];
  }
  if (TOKEN_TYPES.some((type) => added[type] > 0)) emit(run, turn, { type: 'tokens_used', tokens: added });
}
