import { derivedId } from './ids.js';
import { takeRoomForTurn } from './limits.js';
import { emit, threadOf, touch, type Run } from './run.js';
import type { Turn } from './turn.js';

/** Makes a blank turn the latest on its thread. Gives undefined if there is no room for it. */
export function openTurn(run: Run, kind: Turn['kind'], threadId: string | null, start: number): Turn | undefined {
  if (!takeRoomForTurn(run)) return undefined;
  const { state } = run;
  const serial = ++state.serials;
  const thread = threadId === null ? {} : threadOf(run, threadId);
  thread.previous = thread.turn;
  thread.turn = serial;
  const turn: Turn = {
    serial,
    id: derivedId(state.id, serial),
    kind,
    group: state.group,
    threadId,
    startedBy: 'client',
    nanoclaw: state.nanoclaw,
    model: thread.model,
    codexVersion: state.codexVersion,
    logAvailable: state.logAvailable,
    timeoutMs: state.turnTimeoutMs,
    stallAfterMs: state.stallAfterMs,
    deadline: start + state.turnTimeoutMs,
    rescue: state.rescueRules && { rules: state.rescueRules },
    life: { stage: 'provisional' },
    wait: { phase: 'startup', since: start },
    startedAt: Math.max(0, state.wall - (state.mono - start)),
    start,
    lastProgress: start,
    longestSilence: 0,
    prompt: { fate: 'pending', messages: [] },
    steers: [],
    attempts: [],
    faults: [],
    items: [],
    stalls: [],
    warnings: [],
    rescues: [],
    tokens: { input: 0, output: 0, cached: 0, reasoning: 0 },
    scratch: { openItems: [], weight: 0 },
  };
  run.turns.set(serial, turn);
  touch(run, turn);
  emit(run, turn, { type: 'turn_began' }, start);
  return turn;
}
