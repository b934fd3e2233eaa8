import type { FactOf } from '../../journal/facts.js';
import { codexExited } from './ending.js';
import { emit, openTurn, threadOf, touch, turnAt, type Run } from './run.js';
import { madeProgress } from './silence.js';
import { becomeLatest } from './steers.js';
import { isRunning, type Turn } from './turn.js';

/** Steps closer together than this are one start-up. A client can also sit idle for hours between two of them. */
export const STARTUP_GAP_MS = 1000;

/** Opens the record that stands for a start-up until it succeeds. */
export function startupBegan(run: Run): Turn | undefined {
  const { state } = run;
  const turn = turnAt(run, state.startup) ?? openTurn(run, 'startup', null, state.serials ? state.mono : 0);
  if (!turn) return undefined;
  // NanoClaw answers a resume that failed with a fresh thread, which is no failure.
  delete turn.scratch.fatal;
  delete turn.firstError;
  turn.prompt.messages = state.promptMessages;
  turn.nanoclaw = state.nanoclaw;
  state.startup = turn.serial;
  becomeLatest(run, turn);
  touch(run, turn);
  return turn;
}

function startupFailed(run: Run, source: 'notification' | 'exit'): void {
  const turn = turnAt(run, run.state.startup) ?? startupBegan(run);
  if (!turn || !isRunning(turn)) return;
  turn.scratch.fatal = { at: run.state.mono, cause: 'startup' };
  turn.firstError = { at: run.state.mono, source };
  touch(run, turn);
}

/** Any step that succeeds ends the start-up, since the client may have given up on an earlier one. */
export function startupAnswered(run: Run, { ok, thread, model }: FactOf<'startup_done'>): void {
  const { state } = run;
  if (thread) Object.assign(threadOf(run, thread), { ownedByClient: true, model });
  if (!ok && !state.stopped) startupFailed(run, 'notification');
  const turn = turnAt(run, state.startup);
  if (!ok || !turn || !isRunning(turn)) return;
  const continues = state.startedUp && turn.start - state.startedUp.end < STARTUP_GAP_MS;
  state.startedUp = { start: continues ? state.startedUp!.start : turn.start, end: state.mono };
  madeProgress(run, turn);
  const mayHaveBeenTold = turn.stalls.length > 0 || (turn.steers.length > 0 && turn.life.stage === 'running');
  const ending = { at: state.mono, outcome: 'completed', cause: null } as const;
  turn.life = mayHaveBeenTold ? { stage: 'recovered', ending } : { stage: 'discarded' };
  turn.prompt = { fate: 'none', messages: [] };
  state.queue.push(...turn.steers.splice(0));
  delete state.startup;
  run.turns.delete(turn.serial);
  emit(run, turn, { type: 'startup_succeeded' });
}

/** A process that could not be spawned, or that dies before it is asked anything, is a failed start-up too. */
export function processExited(run: Run, { spawned, code }: FactOf<'exit'>): void {
  if (!spawned) startupFailed(run, 'exit');
  else if (run.state.serials === 0 && !run.state.stopped && code !== 0) startupBegan(run);
  codexExited(run);
}
