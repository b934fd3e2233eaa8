import type { FactOf } from '../../journal/facts.js';
import { turnCompleted } from './ending.js';
import { holdChanged } from './holds.js';
import { itemCompleted, itemStarted } from './items.js';
import { messageCame } from './replies.js';
import { applyRescue, reconnectInterrupted, resentEchoed } from './rescues.js';
import { errorReported, fallbackWarned } from './retries.js';
import { hasEvidence, latestTurnOn, LOG_LAG_MS, touch, type Run } from './run.js';
import { madeProgress, noticeStall } from './silence.js';
import { steerEchoed } from './steers.js';
import { subagentNamed } from './subagents.js';
import { announceTokens, tokensReported } from './tokens.js';
import { answersTo, endingOf, isOpen, isRunning, type Turn } from './turn.js';
import { requestInFlight } from './wait.js';
import { warn } from './warnings.js';

// The facts on stdout that name a thread: what happens within the turn that is running on it.

type TurnFact = FactOf<
  | 'interrupt'
  | 'echo'
  | 'message'
  | 'item_started'
  | 'item_completed'
  | 'hook_started'
  | 'hook_completed'
  | 'review_started'
  | 'review_completed'
  | 'safety_check'
  | 'client_asked'
  | 'subagent'
  | 'rerouted'
  | 'error'
  | 'fallback_warning'
  | 'tokens'
  | 'turn_completed'
  | 'turn_resumed'
  | 'rescue_gave_up'
  | 'deadline'
  | 'error_passed'
>;

function echoed(run: Run, turn: Turn, input: number | undefined): void {
  if (input !== undefined && input === turn.scratch.reconnect?.input) return resentEchoed(run, turn);
  const steer = input === undefined ? undefined : turn.steers.findLast((sent) => sent.input === input);
  if (steer) steerEchoed(run, turn, steer);
  else turn.prompt.echoed = true;
}

/** Codex reports usage once a response's tools have returned or yielded. This shows it even without the log. */
function usageReported(run: Run, turn: Turn, { tokens }: FactOf<'tokens'>): void {
  tokensReported(turn, 'stdout', tokens);
  announceTokens(run, turn);
  if (hasEvidence(run) && tokens.output > 0 && !requestInFlight(turn)) madeProgress(run, turn);
  // The log can be a whole response ahead. Then this is the usage of the one before, and the new tools are still running.
  const { log, stdout } = turn.scratch.tokenSums!;
  const justAsked = run.state.mono - (turn.attempts.at(-1)?.start ?? -Infinity) <= LOG_LAG_MS;
  if (!justAsked || log.output <= stdout.output) turn.scratch.backToModel = true;
}

export function applyToOpenTurn(run: Run, fact: TurnFact): void {
  const turn = latestTurnOn(run, fact.thread);
  const id = 'turn' in fact ? fact.turn : undefined;
  if (!turn || !isOpen(turn) || (id !== undefined && !answersTo(turn, id))) return;
  noticeStall(run, turn, run.state.mono);
  touch(run, turn);
  switch (fact.type) {
    case 'interrupt':
      // Rescue interrupts in order to reconnect, and before it lets Codex be stopped. Neither is the user's wish.
      if (isRunning(turn) && turn.scratch.reconnect?.step !== 'interrupting') turn.scratch.interruptAsked = true;
      return;
    case 'echo':
      return echoed(run, turn, fact.input);
    case 'message':
      return messageCame(turn, fact);
    case 'item_started':
      return itemStarted(run, turn, fact);
    case 'item_completed':
      return itemCompleted(run, turn, fact);
    case 'hook_started':
    case 'hook_completed':
    case 'review_started':
    case 'review_completed':
    case 'safety_check':
    case 'client_asked':
      return holdChanged(run, turn, fact);
    case 'subagent':
      return subagentNamed(run, turn, fact);
    case 'rerouted':
      warn(run, turn, 'rerouted', turn.model && turn.model !== fact.model ? [turn.model] : []);
      turn.model = fact.model;
      return;
    case 'error':
      // A client that has stopped Codex no longer hears it.
      if (isRunning(turn) || endingOf(turn)?.outcome === 'crashed') errorReported(run, turn, fact);
      return;
    case 'fallback_warning':
      return fallbackWarned(run, turn, fact);
    case 'tokens':
      return usageReported(run, turn, fact);
    case 'turn_completed':
      return reconnectInterrupted(run, turn, fact) ? undefined : turnCompleted(run, turn, fact);
    case 'turn_resumed':
    case 'rescue_gave_up':
    case 'deadline':
    case 'error_passed':
      return applyRescue(run, turn, fact);
  }
}
