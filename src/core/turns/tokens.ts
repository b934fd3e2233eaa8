import type { Tokens } from '../../journal/facts.js';
import { emit, type Run } from './run.js';
import { TOKEN_TYPES, type Turn } from './turn.js';

/**
 * Codex reports most usage twice, on stdout and in its log. Only the log has a remote compaction's, and that of the
 * last response of a turn that is stopped in a tool. The log can be missing, so the turn takes the larger sum.
 */
export function tokensReported(turn: Turn, stream: 'log' | 'stdout', reported: Tokens): void {
  const { tokens, scratch } = turn;
  scratch.tokenSums ??= { log: { ...tokens }, stdout: { ...tokens }, announced: { ...tokens } };
  const sum = scratch.tokenSums[stream];
  for (const type of TOKEN_TYPES) tokens[type] = Math.max(tokens[type], (sum[type] += reported[type]));
}

/** The log can come before the word that another model answered, so the event waits for stdout or the turn's end. */
export function announceTokens(run: Run, turn: Turn): void {
  const announced = turn.scratch.tokenSums?.announced;
  if (!announced || TOKEN_TYPES.every((type) => announced[type] === turn.tokens[type])) return;
  const tokens = { ...turn.tokens };
  for (const type of TOKEN_TYPES) tokens[type] -= announced[type];
  Object.assign(announced, turn.tokens);
  emit(run, turn, { type: 'tokens_used', tokens });
}
