import type { FactOf } from '../../journal/facts.js';
import { openTurn } from './new-turn.js';
import { latestTurnOn, openTurns, threadOf, touch, turnAt, type Run } from './run.js';
import { endOf, isOpen, type Turn } from './turn.js';

/** Ten times Codex's default. Following who waits for whom costs more than linear time, so this must stay small. */
const MAX_OPEN_SUBAGENTS = 64;

function adopt(run: Run, parent: Turn, child: Turn): void {
  // A parent is always the older turn, so that forged links cannot make a loop.
  if (parent.serial >= child.serial) return;
  child.parent = { serial: parent.serial, id: parent.id, rootId: parent.parent?.rootId ?? parent.id };
  child.deadline = undefined;
  child.startedBy = parent.startedBy;
  child.model ??= parent.model;
  touch(run, child);
}

/** Opens a turn on a thread that the client has never used. */
export function openSubagent(run: Run, threadId: string): Turn | undefined {
  // From 0.177 a sub-agent starts before the item that names its parent completes.
  const parent = turnAt(run, threadOf(run, threadId).parent) ?? turnAt(run, run.state.latest);
  if (parent && openTurns(run).filter((open) => open.parent).length >= MAX_OPEN_SUBAGENTS) {
    run.refused++;
    return undefined;
  }
  const turn = openTurn(run, 'turn', threadId, run.state.mono);
  if (turn && parent) adopt(run, parent, turn);
  return turn;
}

export function subagentNamed(run: Run, parent: Turn, { child: childThread, model }: FactOf<'subagent'>): void {
  const thread = threadOf(run, childThread);
  if (thread.ownedByClient) return;
  const child = latestTurnOn(run, childThread);
  if (model) thread.model = model;
  if (model && child && isOpen(child)) {
    child.model = model;
    touch(run, child);
  }
  if (thread.parent === parent.serial) return;
  const firstLink = thread.parent === undefined;
  thread.parent = parent.serial;
  if (!child?.parent || !isOpen(child)) return;
  const guessed = turnAt(run, child.parent.serial);
  if (firstLink || (guessed && endOf(guessed))) adopt(run, parent, child);
}
