import type { FactOf } from '../../journal/facts.js';
import { clientHadError } from './retries.js';
import { changeOpenTurns, latestTurnOn, noteRescue, openTurns, type Run } from './run.js';
import { steerEchoed } from './steers.js';
import { isOpen, isRunning, type Turn } from './turn.js';
import { requestInFlight } from './wait.js';

// What rescue does to a turn. To reconnect, it interrupts Codex's turn and begins another. Both are one record.

export function rulesChanged(run: Run, { live }: FactOf<'rescue_rules'>): void {
  run.state.rescueRules = live;
  changeOpenTurns(run, (turn) => (turn.rescue = { ...turn.rescue, rules: live }));
}

/** The act of requeuing is noted with the follow-up's fate, because a container that is killed cannot report it. */
export function rescueActed(run: Run, { kind, thread }: FactOf<'rescued'>): void {
  const turn = thread === undefined ? undefined : latestTurnOn(run, thread);
  if (!turn || !isOpen(turn) || kind === 'requeued') return;
  noteRescue(run, turn, kind);
  if (kind === 'reconnected') turn.scratch.reconnect = { at: run.state.mono, step: 'interrupting', resent: [] };
}

/** Whether this is the end of the turn that rescue interrupted. If so, the record stays open. */
export function reconnectInterrupted(run: Run, turn: Turn, { result }: FactOf<'turn_completed'>): boolean {
  const { scratch } = turn;
  if (scratch.reconnect?.step !== 'interrupting' || result !== 'interrupted') return false;
  if (!isRunning(turn) || scratch.interruptAsked) return false;
  const attempt = requestInFlight(turn);
  if (attempt) attempt.end = run.state.mono;
  scratch.reconnect.step = 'interrupted';
  scratch.started = false;
  scratch.backToModel = true;
  return true;
}

/** Between the two turns, a start-up is rescue's own, on Codex 0.138. */
export function isReconnecting(run: Run): boolean {
  return openTurns(run).some((turn) => turn.scratch.reconnect?.step === 'interrupted');
}

/** Whether this input is the note with which rescue begins the next turn. It is no prompt and no steer. */
export function resumesWith(turn: Turn, input: number): boolean {
  const { reconnect } = turn.scratch;
  if (reconnect?.step !== 'resuming' || !isOpen(turn)) return false;
  Object.assign(reconnect, { step: 'resumed', input });
  return true;
}

/** The note contains the steers that the interrupt dropped. */
export function resentEchoed(run: Run, turn: Turn): void {
  const { resent } = turn.scratch.reconnect!;
  for (const steer of turn.steers) if (resent.includes(steer.input ?? -1)) steerEchoed(run, turn, steer);
}

export function applyRescue(
  run: Run,
  turn: Turn,
  fact: FactOf<'turn_resumed' | 'rescue_gave_up' | 'deadline' | 'error_passed'>,
): void {
  const { reconnect, lastError } = turn.scratch;
  switch (fact.type) {
    case 'turn_resumed':
      if (reconnect) Object.assign(reconnect, { step: 'resuming', resent: fact.resent });
      return;
    case 'rescue_gave_up':
      if (turn.rescue) turn.rescue.gaveUp = true;
      return;
    case 'deadline':
      turn.deadline = run.state.mono + fact.inMs;
      return;
    case 'error_passed':
      return clientHadError(run, turn, 'notification', lastError?.at ?? run.state.mono);
  }
}
