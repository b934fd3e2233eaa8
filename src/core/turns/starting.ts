import type { FactOf } from '../../journal/facts.js';
import { endNow } from './ending.js';
import { resumesWith } from './rescues.js';
import { errorReported } from './retries.js';
import { openTurn } from './new-turn.js';
import { hasEvidence, latestTurnOn, threadOf, touch, type Run } from './run.js';
import { STARTUP_GAP_MS } from './startup.js';
import { becomeLatest, decideSteers, steerAnswered, steerSent, takeFollowUp } from './steers.js';
import { openSubagent } from './subagents.js';
import { answersTo, isOpen, type Input, type Turn } from './turn.js';
import { warn } from './warnings.js';

const MAX_ALIASES = 64;

function noPrompt(): Input {
  return { fate: 'none', messages: [] };
}

function name(run: Run, turn: Turn, id: string): void {
  const thread = threadOf(run, turn.threadId!);
  if (turn.life.stage === 'provisional') turn.life = { stage: 'running' };
  if (answersTo(turn, id)) return;
  if (turn.scratch.reconnect) turn.aliases = [...(turn.aliases ?? []), id].slice(-MAX_ALIASES);
  else {
    // If the client gave up on a turn that Codex has carried on, the earlier record keeps the id.
    turn.scratch.wireId = thread.lastId === id ? id : undefined;
    if (!turn.scratch.wireId) turn.id = id;
  }
  thread.lastId = id;
}

function openTopLevel(run: Run, threadId: string, start: number, prompt: Input): Turn | undefined {
  const { state } = run;
  const turn = openTurn(run, 'turn', threadId, start);
  if (!turn) return undefined;
  turn.prompt = prompt;
  if (state.startedUp && start - state.startedUp.end < STARTUP_GAP_MS)
    turn.startup = { start: state.startedUp.start, end: start };
  state.startedUp = state.promptIsTask = undefined;
  state.promptMessages = [];
  becomeLatest(run, turn);
  const thread = threadOf(run, threadId);
  if (thread.historyLost) warn(run, turn, 'history_lost');
  thread.historyLost = undefined;
  return turn;
}

export function inputSent(run: Run, fact: FactOf<'input'>): void {
  const { input, via, promptless } = fact;
  const thread = threadOf(run, fact.thread);
  thread.ownedByClient = true;
  const current = latestTurnOn(run, fact.thread);
  if (current && via === 'start' && resumesWith(current, input)) return touch(run, current);
  const followUp = takeFollowUp(run, fact.followUp);
  if (current?.life.stage === 'stopping' && via === 'start') endNow(run, current, 'abandoned');

  if (current && promptless && isOpen(current)) {
    // Codex interrupts the running turn to make way for a compaction or review.
    current.scratch.interruptAsked = thread.promptlessNext = true;
    touch(run, current);
  } else if (current && (via === 'steer' || isOpen(current))) {
    // A client that sends `turn/start` into a turn that Codex began starts its timer all the same.
    if (via === 'start' && !current.parent) current.deadline ??= run.state.mono + current.timeoutMs;
    steerSent(run, current, fact, followUp);
  } else if (via === 'start') {
    thread.model = fact.model ?? thread.model;
    const messages = followUp?.messages ?? run.state.promptMessages;
    const prompt: Input = promptless ? noPrompt() : { fate: 'pending', messages, held: followUp?.held };
    const turn = openTopLevel(run, fact.thread, run.state.mono, { input, followUp: fact.followUp, ...prompt });
    if (turn && fact.task) turn.startedBy = 'task';
    // NanoClaw does not notice a Codex that dies between turns, and sends it the next one.
    if (turn && run.state.closed) endNow(run, turn, 'crashed');
  }
}

export function inputAnswered(run: Run, reply: FactOf<'input_accepted' | 'input_rejected'>): void {
  for (const turn of [...run.turns.values()].reverse()) {
    const steer = turn.steers.findLast(({ input }) => input === reply.input);
    if (!steer && turn.prompt.input !== reply.input && turn.scratch.reconnect?.input !== reply.input) continue;
    touch(run, turn);
    if (steer) steerAnswered(run, turn, steer, reply);
    else if (!isOpen(turn)) return;
    else if (reply.type === 'input_rejected') {
      errorReported(run, turn, { ...reply, willRetry: false });
      endNow(run, turn, 'failed');
    } else if (reply.turn && !turn.scratch.started) name(run, turn, reply.turn);
    return;
  }
}

export function turnStarted(run: Run, fact: FactOf<'turn_started'>): void {
  const previous = latestTurnOn(run, fact.thread);
  if (previous?.scratch.started && answersTo(previous, fact.turn)) return;
  if (previous && isOpen(previous) && previous.scratch.started) endNow(run, previous, 'abandoned');
  const turn = previous && isOpen(previous) ? previous : openUnrequested(run, fact, previous);
  if (!turn) return;
  name(run, turn, fact.turn);
  turn.scratch.started = true;
  touch(run, turn);
}

/** A turn with no `turn/start` of its own: a steer that came too late, a sub-agent's, or one that Codex began itself. */
function openUnrequested(run: Run, fact: FactOf<'turn_started'>, previous: Turn | undefined): Turn | undefined {
  const late = previous?.steers.find(
    ({ fate, via, acceptedAs }) => fate === 'pending' && via === 'start' && (acceptedAs ?? fact.turn) === fact.turn,
  );
  if (previous && late) {
    const { at, input, messages, held } = late;
    previous.steers.splice(previous.steers.indexOf(late), 1);
    touch(run, previous);
    decideSteers(run, previous, false);
    return openTopLevel(run, fact.thread, at, { fate: 'pending', input, messages, held });
  }
  const thread = threadOf(run, fact.thread);
  if (!thread.ownedByClient) return openSubagent(run, fact.thread);
  const prompt: Input = hasEvidence(run) ? noPrompt() : { fate: 'pending', messages: [] };
  const turn = openTopLevel(run, fact.thread, run.state.mono, prompt);
  if (turn && hasEvidence(run) && !thread.promptlessNext)
    Object.assign(turn, { startedBy: 'codex', deadline: undefined });
  thread.promptlessNext = undefined;
  return turn;
}
