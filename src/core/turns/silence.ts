import { addEntry } from './limits.js';
import { emit, touch, type Run } from './run.js';
import { isAcknowledged, isRunning, isWaiting, lastMoment, underlyingPhase, type Stall, type Turn } from './turn.js';
import { mainPhase, withWaitingAncestors } from './wait.js';

export const DEFAULT_SILENT_AFTER_SECONDS = 300;

/** A follow-up behind a tool is only waiting its turn. */
export function keepsFollowUpWaiting(turn: Turn): boolean {
  return turn.steers.some(isWaiting) && underlyingPhase(turn.wait) !== 'tool';
}

export function silenceOf(turn: Turn, now: number): number {
  return Math.max(0, lastMoment(turn, now) - turn.lastProgress);
}

/** How long the request in flight has gone unacknowledged. 0 if it has been acknowledged, or that cannot be seen. */
export function unacknowledgedFor(turn: Turn, now: number): number {
  const { request } = turn.wait;
  return request?.acknowledged === null ? Math.max(0, lastMoment(turn, now) - request.start) : 0;
}

/** Rescue will reconnect a dead request of this turn by itself, so nobody need be told of one yet. */
export function rescueIsTrying({ rescue, wait }: Turn): boolean {
  return rescue !== undefined && rescue.rules.includes('reconnected') && !rescue.gaveUp && wait.phase !== 'subagent';
}

/** Rescue has a dead request to reconnect, or has acted already, and may still get the turn answered. */
export function isBeingRescued(turn: Turn, now: number): boolean {
  return rescueIsTrying(turn) && (unacknowledgedFor(turn, now) > 0 || turn.rescues.length > 0);
}

export function currentStall(turn: Turn): Stall | undefined {
  const stall = turn.stalls.at(-1);
  return stall?.end === undefined ? stall : undefined;
}

/** Opens a stall once the silence is long enough, and keeps its description up to date. */
export function noticeStall(run: Run, turn: Turn, now: number): void {
  if (!isRunning(turn) || now - turn.lastProgress < run.stallAfterMs) return;
  const phase = mainPhase(turn, now);
  const known = currentStall(turn);
  const stall = known ?? addEntry(run, turn, turn.stalls, { start: turn.lastProgress, phase });
  if (!stall) return;
  const { wait } = turn;
  const subagentPhase = phase === wait.phase ? wait.subagentPhase : stall.subagentPhase;
  const acknowledged = stall.acknowledged ?? isAcknowledged(wait.request) ?? undefined;
  if (known?.phase === phase && known.subagentPhase === subagentPhase && known.acknowledged === acknowledged) return;
  Object.assign(stall, { phase, subagentPhase, acknowledged });
  touch(run, turn);
  if (!known) emit(run, turn, { type: 'stall_began', stall }, stall.start + run.stallAfterMs);
}

/** Codex's idle timeout is the proof that the silence was a dead connection. */
export function confirmStall(run: Run, turn: Turn): void {
  for (const stalled of withWaitingAncestors(run, turn)) {
    noticeStall(run, stalled, run.state.mono);
    const stall = currentStall(stalled);
    if (!stall) continue;
    stall.confirmed = true;
    touch(run, stalled);
  }
}

/** Keeps a time from a fact between the turn's last progress and its present. */
export function withinTurn(run: Run, turn: Turn, time: number): number {
  return Math.max(turn.lastProgress, Math.min(time, lastMoment(turn, run.state.mono)));
}

/** Ends the silence of a turn, and of those that wait for it. The progress went on from `first` to `last`. */
export function madeProgress(run: Run, source: Turn, first: number = run.state.mono, last: number = first): void {
  for (const turn of withWaitingAncestors(run, source)) {
    const resumed = withinTurn(run, turn, first);
    noticeStall(run, turn, resumed);
    const stall = currentStall(turn);
    if (stall && isRunning(turn)) {
      stall.end = resumed;
      emit(run, turn, { type: 'stall_ended', stall }, resumed);
    }
    turn.longestSilence = Math.max(turn.longestSilence, resumed - turn.lastProgress);
    turn.lastProgress = Math.max(resumed, withinTurn(run, turn, last));
    turn.scratch.silentIn = undefined;
    if (turn.rescue) turn.rescue.gaveUp = undefined;
    touch(run, turn);
  }
}
