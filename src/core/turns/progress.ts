import type { FactOf } from '../../journal/facts.js';
import { endSafetyCheck } from './holds.js';
import { noteMissingTools } from './missing-tools.js';
import { hasFinished, replied } from './replies.js';
import { emit, hasEvidence, latestTurnOn, type Run } from './run.js';
import { madeProgress, withinTurn } from './silence.js';
import { answersTo, endingOf, isOpen, type Turn } from './turn.js';

function modelSpoke(run: Run, turn: Turn, at: number): void {
  if (turn.firstOutput === undefined) {
    turn.firstOutput = withinTurn(run, turn, at);
    emit(run, turn, { type: 'first_output' }, turn.firstOutput);
    noteMissingTools(run, turn);
  }
  replied(turn, 'output');
  endSafetyCheck(run, turn);
}

/** Progress is output of whatever the turn waits for. A command that prints in the background is none. */
export function outputCame(run: Run, fact: FactOf<'progress'>): void {
  const turn = latestTurnOn(run, fact.thread);
  if (!turn || !answersTo(turn, fact.turn) || !isOpen(turn) || endingOf(turn)?.outcome === 'timeout') return;
  if (fact.model !== undefined) modelSpoke(run, turn, fact.model);
  else if (hasEvidence(run) && (turn.wait.phase !== 'tool' || hasFinished(turn))) return;
  madeProgress(run, turn, fact.first, fact.last);
}
