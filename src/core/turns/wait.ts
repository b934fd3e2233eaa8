import { openItems } from './open-items.js';
import { hasFinished } from './replies.js';
import { hasEvidence, LOG_LAG_MS, openTurns, turnAt, type Run } from './run.js';
import { isOpen, isRunning, isTool, underlyingPhase } from './turn.js';
import type { Attempt, Item, Phase, Turn, Wait } from './turn.js';

// What each turn is waiting for. It is worked out again after every fact that touches the turn.

/** What outranks a request in flight, the most telling first. */
const HOLDS = [
  ['approval', 'client'],
  ['review', 'review'],
  ['hook', 'hook'],
  ['safety_check', 'safety_check'],
  ['compaction', 'compaction'],
] as const;

export function requestInFlight(turn: Turn): Attempt | undefined {
  const attempt = turn.attempts.at(-1);
  return attempt?.end === undefined ? attempt : undefined;
}

function phaseNow(run: Run, turn: Turn, open: Item[]): Phase {
  if (turn.kind === 'startup') return 'startup';
  if (open.length > 0) for (const [kind, phase] of HOLDS) if (open.some((item) => item.kind === kind)) return phase;
  if (requestInFlight(turn)) return 'model';
  const attempt = turn.attempts.at(-1);
  // Once a response has completed, Codex is busy by itself, whether or not a tool has an item.
  const responded = hasEvidence(run) && attempt?.tokens !== undefined;
  if ((responded || open.some(isTool)) && !turn.scratch.backToModel)
    return open.some((item) => item.waitsFor) ? 'subagent' : 'tool';
  if (responded && hasFinished(turn)) return 'tool';
  const begun = turn.prompt.echoed || attempt || turn.faults.length > 0 || turn.firstOutput !== undefined;
  return begun || turn.prompt.fate === 'none' ? 'model' : 'startup';
}

function requestOf(turn: Turn): Wait['request'] {
  const attempt = requestInFlight(turn);
  if (!attempt) return undefined;
  const { start, acknowledged, lastFrame } = attempt;
  if (lastFrame !== undefined) return { start, acknowledged, lastFrame: Math.max(lastFrame, turn.lastProgress) };
  // Output proves that the upstream is there, whatever the log has failed to say.
  if (acknowledged === undefined || turn.lastProgress > start + LOG_LAG_MS) return { start };
  return {
    start: Math.max(turn.scratch.unacknowledgedSince ?? start, Math.min(start, turn.lastProgress)),
    acknowledged,
  };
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
  const open = openItems(turn);
  const phase = phaseNow(run, turn, open);
  const since = phase === turn.wait.phase ? turn.wait.since : run.state.mono;
  if (phase === 'hook') return { phase, since, hook: open.findLast(({ kind }) => kind === 'hook')!.name };
  if (phase === 'model' || phase === 'compaction') return { phase, since, request: requestOf(turn) };
  const below = phase === 'subagent' ? subagentWait(run, turn) : undefined;
  return below ? { ...below, phase, since, subagentPhase: underlyingPhase(below) } : { phase, since };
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
