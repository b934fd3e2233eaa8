import type { FactOf } from '../../journal/facts.js';
import { LOG_LAG_MS, openTurns, threadOf, type Run } from './run.js';
import { isRunning, type Turn } from './turn.js';
import { warn } from './warnings.js';

// Codex goes ahead without an MCP server that is slow or has failed, and without code mode. The model then lacks tools.

const CODE_MODE = 'code mode';
const MAX_REMEMBERED = 16;

/**
 * Called at the model's first output, and not when the request leaves: that is told by the log, which can overtake
 * the word on stdout that the last server is ready.
 */
export function noteMissingTools(run: Run, turn: Turn): void {
  const names = [...(run.state.missingTools ?? []), ...(threadOf(run, turn.threadId!).missingTools ?? [])];
  if (names.length > 0) warn(run, turn, 'tools_missing', names);
}

export function toolsChanged(run: Run, fact: FactOf<'mcp_server' | 'code_mode_unavailable'>): void {
  const [name, status] = fact.type === 'mcp_server' ? [fact.server ?? 'unknown', fact.status] : [CODE_MODE, 'failed'];
  // Codex 0.138 names no thread.
  const owner = fact.thread === undefined ? run.state : threadOf(run, fact.thread);
  const wasMissing = owner.missingTools?.includes(name);
  const others = (owner.missingTools ?? []).filter((missing) => missing !== name);
  owner.missingTools = status === 'ready' ? others : [...others, name].slice(-MAX_REMEMBERED);

  for (const turn of openTurns(run)) {
    if (!isRunning(turn) || turn.threadId === null || (fact.thread ?? turn.threadId) !== turn.threadId) continue;
    const sinceRequest = run.state.mono - (turn.attempts[0]?.start ?? Infinity);
    const readyTooLate =
      status === 'ready' && wasMissing && turn.firstOutput === undefined && sinceRequest > LOG_LAG_MS;
    const failedMeanwhile = status === 'failed' && turn.firstOutput !== undefined;
    if (readyTooLate || failedMeanwhile) warn(run, turn, 'tools_missing', [name]);
  }
}
