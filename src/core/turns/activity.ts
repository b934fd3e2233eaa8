import type { FactOf } from '../../journal/facts.js';
import { turnCompleted } from './ending.js';
import {
  errorReported,
  fallbackWarned,
  requestFailed,
  requestSent,
  responseEnded,
  retryLogged,
  warmupEnded,
} from './retries.js';
import { addEntry, latestTurnOn, openTurns, threadOf, turnAt, type Run } from './run.js';
import { noticeStall } from './silence.js';
import { subagentNamed } from './subagents.js';
import { answersTo, TOKEN_TYPES } from './turn.js';

// The facts that name a thread: what happens within the turn that is running on it.

const LOG_LAG_MS = 1000;

export function clientReplied(run: Run, request: number): void {
  for (const turn of openTurns(run)) {
    const item = turn.items.findLast(({ kind, id }) => kind === 'approval' && id === String(request));
    if (!item) continue;
    noticeStall(run, turn, run.state.mono);
    item.end = run.state.mono;
    run.changed.add(turn);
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
  if (!turn || now - (turn.end?.at ?? now) > LOG_LAG_MS) return;
  // Once the model has long been answering, the warm-up is over, whatever the log has failed to say.
  const answering = now - (turn.firstOutput ?? now) > LOG_LAG_MS;
  if (threadOf(run, turn.threadId!).warming && !answering) return;
  noticeStall(run, turn, now);
  run.changed.add(turn);
  switch (fact.type) {
    case 'warmup':
      if (!fact.done || answering) return;
      turn.startup = { start: turn.startup?.start ?? turn.start, end: now };
      return warmupEnded(turn);
    case 'request':
      return requestSent(run, turn, fact);
    case 'response':
      return responseEnded(run, turn, fact);
    case 'request_failed':
      return requestFailed(run, turn, fact);
    case 'retry_logged':
      if (fact.turn === undefined || answersTo(turn, fact.turn)) retryLogged(run, turn, fact);
  }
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
  if (!turn || turn.end || (namesTurn && !answersTo(turn, fact.turn))) return;
  noticeStall(run, turn, now);
  run.changed.add(turn);
  switch (fact.type) {
    case 'interrupt':
      turn.interruptAsked = true;
      return;
    case 'echo': {
      const steer = fact.input === undefined ? undefined : turn.steers.findLast(({ input }) => input === fact.input);
      (steer ?? turn.prompt).echoed = true;
      return;
    }
    case 'item_started':
      turn.backToModel = false;
      addEntry(run, turn, turn.items, {
        start: now,
        id: fact.item,
        kind: fact.kind,
        name: fact.name,
        waitsFor: fact.waitsFor,
      });
      return;
    case 'item_completed': {
      const item = turn.items.findLast(({ id, end }) => id === fact.item && end === undefined);
      if (item) Object.assign(item, { end: now, failed: fact.failed });
      return;
    }
    case 'subagent':
      return subagentNamed(run, turn, fact.child);
    case 'client_asked':
      addEntry(run, turn, turn.items, { start: now, id: String(fact.request), kind: 'approval', name: 'approval' });
      return;
    case 'error':
      // A client that has stopped Codex no longer hears it.
      if (!turn.ending || turn.ending.outcome === 'crashed') errorReported(run, turn, fact);
      return;
    case 'fallback_warning':
      return fallbackWarned(run, turn, fact);
    case 'tokens':
      for (const kind of TOKEN_TYPES) turn.tokens[kind] += fact.tokens[kind];
      // Codex reports usage once a response's tools have returned or yielded. This shows it even without the log.
      turn.backToModel = true;
      return;
    case 'turn_completed':
      return turnCompleted(run, turn, fact);
  }
}
