import type { FactOf } from '../../journal/facts.js';
import { turnCompleted } from './ending.js';
import {
  errorReported,
  fallbackWarned,
  requestFailed,
  requestSent,
  responseEnded,
  retryLogged,
  settleRetries,
  warmupEnded,
} from './retries.js';
import { closeItem, openItem } from './items.js';
import { latestTurnOn, openTurns, threadOf, touch, turnAt, type Run } from './run.js';
import { noticeStall } from './silence.js';
import { subagentNamed } from './subagents.js';
import { steerEchoed } from './steers.js';
import { tokensReported } from './tokens.js';
import { answersTo, endingOf, endOf, isOpen, isRunning } from './turn.js';

// The facts that name a thread: what happens within the turn that is running on it.

const LOG_LAG_MS = 1000;

export function clientReplied(run: Run, request: number): void {
  for (const turn of openTurns(run)) {
    noticeStall(run, turn, run.state.mono);
    if (closeItem(run, turn, ({ kind, id }) => kind === 'approval' && id === String(request))) touch(run, turn);
  }
}

/** The log can trail stdout, so its lines also reach a turn that has just ended. */
export function applyLogged(
  run: Run,
  fact: FactOf<'warmup' | 'request' | 'response' | 'request_failed' | 'retry_logged'>,
): void {
  const now = run.state.mono;
  if (fact.type === 'warmup') threadOf(run, fact.thread).warming = !fact.done;
  const turn = fact.type === 'retry_logged' ? turnAt(run, run.state.lastFailed) : latestTurnOn(run, fact.thread);
  if (!turn || now - (endOf(turn)?.at ?? now) > LOG_LAG_MS) return;
  // Once the model has long been answering, the warm-up is over, whatever the log has failed to say.
  const answering = now - (turn.firstOutput ?? now) > LOG_LAG_MS;
  if (threadOf(run, turn.threadId!).warming && !answering) return;
  noticeStall(run, turn, now);
  touch(run, turn);
  switch (fact.type) {
    case 'warmup':
      if (fact.done && !answering) warmupEnded(turn, now);
      break;
    case 'request':
      requestSent(run, turn, fact);
      break;
    case 'response':
      responseEnded(run, turn, fact);
      break;
    case 'request_failed':
      requestFailed(run, turn, fact);
      break;
    case 'retry_logged':
      if (fact.turn === undefined || answersTo(turn, fact.turn)) retryLogged(run, turn, fact);
  }
  if (!isOpen(turn)) settleRetries(run, turn);
}

type TurnFact = FactOf<
  | 'interrupt'
  | 'echo'
  | 'item_started'
  | 'item_completed'
  | 'subagent'
  | 'client_asked'
  | 'error'
  | 'fallback_warning'
  | 'tokens'
  | 'turn_completed'
>;

export function applyToOpenTurn(run: Run, fact: TurnFact): void {
  const now = run.state.mono;
  const turn = latestTurnOn(run, fact.thread);
  const namesTurn = fact.type !== 'client_asked' && fact.type !== 'fallback_warning';
  if (!turn || !isOpen(turn) || (namesTurn && !answersTo(turn, fact.turn))) return;
  noticeStall(run, turn, now);
  touch(run, turn);
  switch (fact.type) {
    case 'interrupt':
      turn.scratch.interruptAsked = true;
      return;
    case 'echo': {
      const steer = fact.input === undefined ? undefined : turn.steers.findLast(({ input }) => input === fact.input);
      if (steer) steerEchoed(run, turn, steer);
      else turn.prompt.echoed = true;
      return;
    }
    case 'item_started':
      turn.scratch.backToModel = false;
      return openItem(run, turn, { id: fact.item, kind: fact.kind, name: fact.name, waitsFor: fact.waitsFor });
    case 'item_completed':
      closeItem(run, turn, ({ id }) => id === fact.item, fact.failed);
      return;
    case 'subagent':
      return subagentNamed(run, turn, fact.child);
    case 'client_asked':
      return openItem(run, turn, { id: String(fact.request), kind: 'approval', name: 'approval' });
    case 'error':
      // A client that has stopped Codex no longer hears it.
      if (isRunning(turn) || endingOf(turn)?.outcome === 'crashed') errorReported(run, turn, fact);
      return;
    case 'fallback_warning':
      return fallbackWarned(run, turn, fact);
    case 'tokens':
      tokensReported(run, turn, 'stdout', fact.tokens);
      // Codex reports usage once a response's tools have returned or yielded. This shows it even without the log.
      turn.scratch.backToModel = true;
      return;
    case 'turn_completed':
      return turnCompleted(run, turn, fact);
  }
}
