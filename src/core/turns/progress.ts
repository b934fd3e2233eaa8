import type { FactOf } from '../../journal/facts.js';
import { endSafetyCheck } from './holds.js';
import { noteMissingTools } from './missing-tools.js';
import { openItems } from './open-items.js';
import { hasFinished, replied } from './replies.js';
import { emit, hasEvidence, latestTurnOn, type Run } from './run.js';
import { madeProgress, withinTurn } from './silence.js';
import { answersTo, endingOf, isOpen, isTool, type Turn } from './turn.js';

/** An item on stdout can come this much before the log line of the request that led to it. */
const OVERTAKES_BY_MS = 200;

function modelSpoke(run: Run, turn: Turn, at: number): void {
  if (turn.firstOutput === undefined) {
    turn.firstOutput = withinTurn(run, turn, at);
    emit(run, turn, { type: 'first_output' }, turn.firstOutput);
    noteMissingTools(run, turn);
  }
  replied(turn, 'output');
  endSafetyCheck(run, turn);
}

/** A tool's output does not say which tool it is from. It is not the awaited one's if only older commands can print. */
function isAwaitedOutput(turn: Turn): boolean {
  if (turn.wait.phase !== 'tool' || hasFinished(turn)) return false;
  const asked = (turn.attempts.at(-1)?.start ?? turn.start) - OVERTAKES_BY_MS;
  const tools = openItems(turn).filter(isTool);
  const awaited = tools.filter(({ start }) => start >= asked);
  const hasCommand = (some: typeof tools): boolean => some.some(({ kind }) => kind === 'command');
  return awaited.length === 0 || hasCommand(awaited) || !hasCommand(tools);
}

/** Progress is output of whatever the turn waits for. A command that prints in the background is none. */
export function outputCame(run: Run, fact: FactOf<'progress'>): void {
  const turn = latestTurnOn(run, fact.thread);
  if (!turn || !answersTo(turn, fact.turn) || !isOpen(turn) || endingOf(turn)?.outcome === 'timeout') return;
  if (fact.model !== undefined) modelSpoke(run, turn, fact.model);
  else if (hasEvidence(run) && !isAwaitedOutput(turn)) return;
  madeProgress(run, turn, fact.first, fact.last);
}
