import { openTurns, turnAt, type Run } from './run.js';
import { isOpen, isRunning, isTool, underlyingPhase, type Item, type Phase, type Turn, type Wait } from './turn.js';

// What each turn is waiting for. It is worked out again after every fact that touches the turn.

export function openItems(turn: Turn): Item[] {
  return turn.scratch.openItems.map((index) => turn.items[index]!);
}

function phaseNow(turn: Turn, open: Item[]): Phase {
  if (turn.kind === 'startup') return 'startup';
  if (open.some((item) => item.kind === 'approval')) return 'client';
  if (open.some((item) => item.kind === 'compaction')) return 'compaction';
  const attempt = turn.attempts.at(-1);
  if (attempt && attempt.end === undefined) return 'model';
  if (open.some(isTool) && !turn.scratch.backToModel) return open.some((item) => item.waitsFor) ? 'subagent' : 'tool';
  const begun = turn.prompt.echoed || attempt || turn.faults.length > 0 || turn.firstOutput !== undefined;
  return begun ? 'model' : 'startup';
}

function waitsFor(parent: Turn, child: Turn): boolean {
  return openItems(parent).some(({ waitsFor }) => waitsFor && (!waitsFor.length || waitsFor.includes(child.threadId!)));
}

/** The turn, then each ancestor for as long as it is waiting for the one before. */
export function withWaitingAncestors(run: Run, turn: Turn): Turn[] {
  const parent = turnAt(run, turn.parent?.serial);
  return parent && isOpen(parent) && waitsFor(parent, turn) ? [turn, ...withWaitingAncestors(run, parent)] : [turn];
}

/** The open sub-agents that a turn is waiting for, however deep. */
export function awaitedBy(run: Run, turn: Turn): Turn[] {
  if (!openItems(turn).some((item) => item.waitsFor)) return [];
  return openTurns(run).filter((child) => child !== turn && withWaitingAncestors(run, child).includes(turn));
}

/** Of several sub-agents, one that waits for the model matters most, because that wait can be a dead connection. */
function subagentWait(run: Run, turn: Turn): Wait | undefined {
  const waits = openTurns(run).flatMap((child) =>
    child.parent?.serial === turn.serial && waitsFor(turn, child) ? child.wait : [],
  );
  return waits.find((wait) => underlyingPhase(wait) === 'model') ?? waits[0];
}

function waitNow(run: Run, turn: Turn): Wait {
  const phase = phaseNow(turn, openItems(turn));
  const wait: Wait = { phase, since: phase === turn.wait.phase ? turn.wait.since : run.state.mono };
  const below = phase === 'subagent' ? subagentWait(run, turn) : undefined;
  return below ? { ...below, ...wait, subagentPhase: underlyingPhase(below) } : wait;
}

export function updateWait(run: Run, turn: Turn): void {
  if (isRunning(turn)) {
    const before = turn.wait;
    turn.wait = waitNow(run, turn);
    const spent = run.state.mono - Math.max(before.since, turn.lastProgress);
    if (turn.wait.phase !== before.phase && spent > 0) {
      const silentIn = (turn.scratch.silentIn ??= {});
      silentIn[before.phase] = (silentIn[before.phase] ?? 0) + spent;
    }
  }
  const parent = turnAt(run, turn.parent?.serial);
  if (parent?.wait.phase !== 'subagent') return;
  run.changed.add(parent);
  updateWait(run, parent);
}

/** The phase in which most of the current silence has been spent. */
export function mainPhase({ wait, lastProgress, scratch: { silentIn = {} } }: Turn, now: number): Phase {
  const current = (silentIn[wait.phase] ?? 0) + now - Math.max(wait.since, lastProgress);
  const earlier = Object.entries(silentIn) as [Phase, number][];
  return earlier.reduce((most, next) => (next[1] > most[1] ? next : most), [wait.phase, current])[0];
}
