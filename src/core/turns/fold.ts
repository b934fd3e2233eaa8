import type { Fact } from '../../journal/facts.js';
import { revive, settle, settleAll, vanish } from './ending.js';
import type { RunEvent } from './events.js';
import { settleRetries } from './retries.js';
import { route } from './route.js';
import { changeOpenTurns, touch, type Run } from './run.js';
import { noticeStall } from './silence.js';
import { endingOf, isOpen, isSettled } from './turn.js';
import { updateWait } from './wait.js';

const SWEEP_EVERY_MS = 250;
const PROVISIONAL_MS = 2000;
/** How long a turn that has ended, or is about to, listens for late lines. */
export const LINGER_MS = 5000;
export const VANISH_AFTER_MS = 60_000;

/**
 * What only the service can know of a journal: that it has not grown for LINGER_MS, or for VANISH_AFTER_MS, or that a
 * newer one has begun in its session.
 */
export type ClockFact = { type: 'quiet' | 'vanished' | 'superseded' };

const NOTHING: readonly RunEvent[] = [];

function conclude(run: Run): readonly RunEvent[] {
  for (const turn of run.touched) {
    run.changed.add(turn);
    updateWait(run, turn);
  }
  run.touched.length = 0;
  return run.events.length > 0 ? run.events.splice(0) : NOTHING;
}

export function applyClockFact(run: Run, { type }: ClockFact): readonly RunEvent[] {
  if (type === 'quiet') settleAll(run);
  else vanish(run, type === 'superseded');
  return conclude(run);
}

/**
 * Applies one fact to a run, in place, and gives what happened. It gives undefined for a fact that was applied before,
 * as after a rollback.
 */
export function applyFact(run: Run, fact: Fact): readonly RunEvent[] | undefined {
  const { state } = run;
  if (fact.n <= state.n) return undefined;
  if (state.vanished) revive(run);
  if (fact.n > state.n + 1) changeOpenTurns(run, (turn) => (turn.gap = true));
  state.n = fact.n;
  state.wall = fact.wall;
  state.mono = Math.max(state.mono, fact.mono);
  // Progress is held back for up to a second, so it must be applied before any silence is judged.
  if (fact.type !== 'progress' && state.mono - state.sweptAt >= SWEEP_EVERY_MS) sweep(run);
  route(run, fact);
  return conclude(run);
}

/** Whether time alone can still change one of the run's turns. */
export function isLive(run: Run): boolean {
  for (const turn of run.turns.values()) if (!isSettled(turn)) return true;
  return run.state.stopped === true && run.state.queue.length > 0 && run.turns.has(run.state.latest ?? 0);
}

/** Does what the passing of time does. */
function sweep(run: Run): void {
  const now = (run.state.sweptAt = run.state.mono);
  for (const turn of run.turns.values()) {
    noticeStall(run, turn, now);
    if (turn.life.stage === 'provisional' && now - turn.start >= PROVISIONAL_MS) {
      turn.life = { stage: 'running' };
      touch(run, turn);
    }
    if (isOpen(turn)) settleRetries(run, turn);
    const since = (endingOf(turn) ?? turn.scratch.fatal)?.at;
    if (since === undefined || now - since < LINGER_MS - SWEEP_EVERY_MS * 2) continue;
    settle(run, turn);
    if (!isOpen(turn) && turn.serial !== run.state.latest) run.turns.delete(turn.serial);
  }
}
