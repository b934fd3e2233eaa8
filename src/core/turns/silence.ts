import type { FactOf } from '../../journal/facts.js';
import { addEntry, latestTurnOn, openTurns, turnAt, type Run } from './run.js';
import { answersTo, isWaiting, lastMoment, type Phase, type Stall, type Turn } from './turn.js';

export const DEFAULT_SILENT_AFTER_SECONDS = 300;
/** Open items are the last few, and looking no further keeps a long turn cheap. */
const RECENT_ITEMS = 128;

/** What an open turn is waiting for. */
export function phaseOf(turn: Turn): Phase {
  if (turn.kind === 'startup') return 'startup';
  const open = turn.items.slice(-RECENT_ITEMS).filter((item) => item.end === undefined);
  if (open.some((item) => item.kind === 'approval')) return 'client';
  if (open.some((item) => item.kind === 'compaction')) return 'compaction';
  const attempt = turn.attempts.at(-1);
  if (attempt && attempt.end === undefined) return 'model';
  if (open.length > 0 && !turn.backToModel) return open.some((item) => item.waitsFor) ? 'subagent' : 'tool';
  return turn.prompt.echoed || attempt || turn.faults.length > 0 || turn.firstOutput !== undefined
    ? 'model'
    : 'startup';
}

/** A follow-up behind a tool is only waiting its turn. */
export function keepsFollowUpWaiting(turn: Turn): boolean {
  return turn.steers.some(isWaiting) && phaseOf(turn) !== 'tool';
}

export function silenceOf(turn: Turn, now: number): number {
  return Math.max(0, lastMoment(turn, now) - turn.lastProgress);
}

export function currentStall(turn: Turn): Stall | undefined {
  const stall = turn.stalls.at(-1);
  return stall?.end === undefined ? stall : undefined;
}

function waitsFor(parent: Turn, child: Turn): boolean {
  return parent.items
    .slice(-RECENT_ITEMS)
    .some(
      ({ end, waitsFor }) => end === undefined && waitsFor && (!waitsFor.length || waitsFor.includes(child.threadId!)),
    );
}

/** The turn, then each ancestor for as long as it is waiting for the one before. */
export function withWaitingAncestors(run: Run, turn: Turn): Turn[] {
  const parent = turnAt(run, turn.parent?.serial);
  return parent && !parent.end && waitsFor(parent, turn) ? [turn, ...withWaitingAncestors(run, parent)] : [turn];
}

/** The open sub-agents that a turn is waiting for, however deep. */
export function awaitedBy(run: Run, turn: Turn): Turn[] {
  if (!turn.items.some((item) => item.waitsFor && item.end === undefined)) return [];
  return openTurns(run).filter((child) => child !== turn && withWaitingAncestors(run, child).includes(turn));
}

/** Call this before a fact changes the turn, so that the stall gets the phase in which it was spent. */
export function noticeStall(run: Run, turn: Turn, now: number): void {
  if (turn.end || turn.ending || silenceOf(turn, now) < run.stallAfterMs) return;
  const stall = currentStall(turn);
  if (stall && stall.phase !== 'tool') return;
  const phase = phaseOf(turn);
  if (stall?.phase === phase) return;
  // A quiet tool that yields to a silent model has become the more serious kind of stall.
  if (stall) Object.assign(stall, { phase, beganInTool: true });
  else addEntry(run, turn, turn.stalls, { start: turn.lastProgress, phase });
  run.changed.add(turn);
}

/** Codex's idle timeout is the proof that the silence was a dead connection. */
export function confirmStall(run: Run, turn: Turn): void {
  for (const stalled of withWaitingAncestors(run, turn)) {
    noticeStall(run, stalled, run.state.mono);
    const stall = currentStall(stalled);
    if (!stall) continue;
    stall.confirmed = true;
    run.changed.add(stalled);
  }
}

export function progress(run: Run, fact: FactOf<'progress'>): void {
  const source = latestTurnOn(run, fact.thread);
  if (!source || !answersTo(source, fact.turn) || source.end || source.ending?.outcome === 'timeout') return;
  const within = (turn: Turn, time: number): number =>
    Math.max(turn.lastProgress, Math.min(time, lastMoment(turn, run.state.mono)));
  if (fact.model !== undefined) {
    source.firstOutput ??= within(source, fact.model);
    for (const steer of source.steers) if (steer.echoed) steer.outputFollowed = true;
  }
  for (const turn of withWaitingAncestors(run, source)) {
    const first = within(turn, fact.first);
    noticeStall(run, turn, first);
    const stall = currentStall(turn);
    if (stall && !turn.ending) stall.end = first;
    turn.longestSilence = Math.max(turn.longestSilence, first - turn.lastProgress);
    turn.lastProgress = Math.max(first, within(turn, fact.last));
    run.changed.add(turn);
  }
}
