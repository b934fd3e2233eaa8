import type { Reason } from '../../journal/facts.js';
import { clientHadError } from './retries.js';
import type { Run } from './run.js';
import { silenceOf } from './silence.js';
import type { Ending, Turn } from './turn.js';
import { awaitedBy } from './wait.js';

const STOPPED_OVER_ERROR_MS = 2000;
const SILENCE_IS_A_CAUSE_MS = 60_000;

function latest<T extends { at: number }>(things: T[]): T | undefined {
  return things.sort((a, b) => a.at - b.at).at(-1);
}

export function causeOf(run: Run, turn: Turn, outcome: Ending['outcome'], at: number): Reason {
  const { fatal, lastError } = turn.scratch;
  if (fatal) return fatal;
  if (turn.kind === 'startup') return { cause: 'startup', detail: run.state.startupDetail };
  const own = [turn, ...awaitedBy(run, turn)].flatMap((waited) => waited.faults.at(-1) ?? []);
  const last = latest([...(turn.subagentFaults?.slice(-1) ?? []), ...own]);
  if (last && last.at >= turn.lastProgress) return last;
  // The log's line about a failure can overtake the failed attempt's last output. The error on stdout cannot.
  if (lastError && lastError.at >= turn.lastProgress) return lastError;
  if (silenceOf(turn, at) >= Math.min(SILENCE_IS_A_CAUSE_MS, run.stallAfterMs)) return { cause: 'silence' };
  return { cause: outcome === 'timeout' ? 'busy' : 'other' };
}

/** NanoClaw does not look at an error's thread, so it stops a parent over its sub-agent's error. */
export function takeSubagentError(run: Run, turn: Turn): Reason | undefined {
  if (turn.rescue?.rules.includes('subagent_ignored')) return undefined;
  const now = run.state.mono;
  const error = latest(
    [...run.turns.values()]
      .filter(({ parent }) => parent?.serial === turn.serial || parent?.rootId === turn.id)
      .flatMap(({ scratch: { lastError } }) => lastError ?? [])
      .filter(({ at }) => now - at <= STOPPED_OVER_ERROR_MS),
  );
  if (error) clientHadError(run, turn, 'notification', error.at);
  return error;
}
