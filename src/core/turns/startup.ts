import type { FactOf, Reason } from '../../journal/facts.js';
import { codexExited } from './ending.js';
import { isReconnecting } from './rescues.js';
import { openTurn } from './new-turn.js';
import { emit, openTurns, threadOf, touch, turnAt, type Run } from './run.js';
import { madeProgress } from './silence.js';
import { becomeLatest } from './steers.js';
import { endingOf, isRunning, type Turn } from './turn.js';

// Each start-up request has a record of its own until it succeeds, so that a good one cannot hide one that hangs.
// Format 1 does not number the requests, and there they all share a record.

/** Steps closer together than this are one start-up. A client can also sit idle for hours between two of them. */
export const STARTUP_GAP_MS = 1000;

function openStartups(run: Run): Turn[] {
  return openTurns(run).filter(({ kind }) => kind === 'startup');
}

/** The prompt and the follow-ups now wait for the newer start-up. */
function handOver(run: Run, older: Turn): void {
  run.state.queue.push(...older.steers.splice(0));
  older.prompt = { fate: 'none', messages: [] };
  touch(run, older);
}

export function startupBegan(run: Run, fact?: FactOf<'startup'>): Turn | undefined {
  const { state } = run;
  if (isReconnecting(run)) return undefined;
  // NanoClaw answers a resume that failed with a fresh thread, which is no failure.
  const carriedOn = openStartups(run).find(
    ({ scratch }) => scratch.request === fact?.request || (scratch.resume && scratch.fatal),
  );
  if (!carriedOn) state.resumeRefused = undefined;
  const previous = turnAt(run, state.latest);
  const turn = carriedOn ?? openTurn(run, 'startup', null, state.serials ? state.mono : 0);
  if (!turn) return undefined;
  if (previous?.kind === 'startup' && previous !== turn && isRunning(previous)) handOver(run, previous);
  Object.assign(turn.scratch, { request: fact?.request, resume: fact?.resume, fatal: undefined });
  turn.startupStep = fact?.step ?? 'spawn';
  turn.firstError = undefined;
  turn.prompt = { fate: 'pending', messages: state.promptMessages };
  turn.startedBy = state.promptIsTask ? 'task' : 'client';
  turn.nanoclaw = state.nanoclaw;
  becomeLatest(run, turn);
  touch(run, turn);
  return turn;
}

function startupFailed(run: Run, turn: Turn, source: 'notification' | 'exit', reason: Reason): void {
  if (!isRunning(turn)) return;
  turn.scratch.fatal = { at: run.state.mono, ...reason };
  turn.firstError = { at: run.state.mono, source };
  touch(run, turn);
}

function startupSucceeded(run: Run, turn: Turn): void {
  const { state } = run;
  const continues = state.startedUp && turn.start - state.startedUp.end < STARTUP_GAP_MS;
  state.startedUp = { start: continues ? state.startedUp!.start : turn.start, end: state.mono };
  madeProgress(run, turn);
  const mayHaveBeenTold = turn.stalls.length > 0 || (turn.steers.length > 0 && turn.life.stage === 'running');
  const ending = { at: state.mono, outcome: 'completed', cause: null } as const;
  turn.life = mayHaveBeenTold ? { stage: 'recovered', ending } : { stage: 'discarded' };
  handOver(run, turn);
  run.turns.delete(turn.serial);
  emit(run, turn, { type: 'startup_succeeded' });
}

export function startupAnswered(run: Run, { ok, request, thread, model, cause, detail }: FactOf<'startup_done'>): void {
  const { state } = run;
  const turn = openStartups(run).find(({ scratch }) => scratch.request === request);
  if (thread) {
    const historyLost = state.resumeRefused && !turn?.scratch.resume;
    Object.assign(threadOf(run, thread), { ownedByClient: true, model, historyLost });
    state.resumeRefused = undefined;
  }
  if (ok && turn && isRunning(turn)) startupSucceeded(run, turn);
  if (ok || state.stopped) return;
  state.resumeRefused ||= turn?.scratch.resume;
  const failed = turn ?? startupBegan(run);
  // These two causes have a remedy of their own. Any other refusal is just a failed start-up.
  const named = cause === 'auth' || cause === 'thread_missing' ? cause : 'startup';
  if (failed) startupFailed(run, failed, 'notification', { cause: named, detail });
}

/** Codex says on stderr why it cannot start. That can be read after its exit. */
export function startupErrorLogged(run: Run, { detail }: FactOf<'startup_error'>): void {
  run.state.startupDetail = detail;
  for (const turn of openStartups(run)) {
    const ending = endingOf(turn);
    if (ending) ending.detail ??= detail;
    touch(run, turn);
  }
}

/** A process that could not be spawned, or that dies before it is asked anything, is a failed start-up too. */
export function processExited(run: Run, { spawned, code }: FactOf<'exit'>): void {
  if (!spawned) {
    const turn = openStartups(run)[0] ?? startupBegan(run);
    if (turn) turn.startupStep = 'spawn';
    if (turn) startupFailed(run, turn, 'exit', { cause: 'startup' });
  } else if (run.state.serials === 0 && !run.state.stopped && code !== 0) startupBegan(run);
  codexExited(run);
}
