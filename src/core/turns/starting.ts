import type { FactOf } from '../../journal/facts.js';
import { endNow } from './ending.js';
import { errorReported } from './retries.js';
import { latestTurnOn, openTurn, threadOf, touch, type Run } from './run.js';
import { STARTUP_GAP_MS } from './startup.js';
import { becomeLatest, decideSteers, steerAnswered, steerSent, takeFollowUp } from './steers.js';
import { openSubagent } from './subagents.js';
import { answersTo, isOpen, type Input, type Turn } from './turn.js';

function name(run: Run, turn: Turn, id: string): void {
  const thread = threadOf(run, turn.threadId!);
  if (turn.life.stage === 'provisional') turn.life = { stage: 'running' };
  if (answersTo(turn, id)) return;
  // The client gave up on a turn that Codex has carried on. The earlier record keeps the id.
  turn.scratch.wireId = thread.lastId === id ? id : undefined;
  if (!turn.scratch.wireId) turn.id = id;
  thread.lastId = id;
}

function openClientTurn(run: Run, threadId: string, start: number, prompt: Omit<Input, 'fate'>): Turn | undefined {
  const { state } = run;
  const turn = openTurn(run, 'turn', threadId, start);
  if (!turn) return undefined;
  turn.prompt = { fate: 'pending', ...prompt };
  if (state.startedUp && start - state.startedUp.end < STARTUP_GAP_MS)
    turn.startup = { start: state.startedUp.start, end: start };
  delete state.startedUp;
  state.promptMessages = [];
  becomeLatest(run, turn);
  return turn;
}

export function inputSent(run: Run, fact: FactOf<'input'>): void {
  const thread = threadOf(run, fact.thread);
  thread.ownedByClient = true;
  const current = latestTurnOn(run, fact.thread);
  const messages = takeFollowUp(run, fact.followUp)?.messages;
  if (current?.life.stage === 'stopping' && fact.via === 'start') endNow(run, current, 'abandoned');
  if (current && (fact.via === 'steer' || isOpen(current))) {
    steerSent(run, current, fact, messages ?? []);
  } else if (fact.via === 'start') {
    thread.model = fact.model ?? thread.model;
    const prompt = { input: fact.input, messages: messages ?? run.state.promptMessages };
    const turn = openClientTurn(run, fact.thread, run.state.mono, prompt);
    // NanoClaw does not notice a Codex that dies between turns, and sends it the next one.
    if (turn && run.state.closed) endNow(run, turn, 'crashed');
  }
}

export function inputAnswered(run: Run, reply: FactOf<'input_accepted' | 'input_rejected'>): void {
  for (const turn of [...run.turns.values()].reverse()) {
    const steer = turn.steers.findLast(({ input }) => input === reply.input);
    if (!steer && turn.prompt.input !== reply.input) continue;
    touch(run, turn);
    if (steer) steerAnswered(run, turn, steer, reply);
    else if (!isOpen(turn)) return;
    else if (reply.type === 'input_rejected') {
      errorReported(run, turn, { cause: reply.cause, status: reply.status, willRetry: false });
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

/** A turn with no `turn/start` of its own: a sub-agent's, one that Codex began itself, or a steer that came too late. */
function openUnrequested(run: Run, fact: FactOf<'turn_started'>, previous: Turn | undefined): Turn | undefined {
  const late = previous?.steers.find(
    ({ fate, via, acceptedAs }) => fate === 'pending' && via === 'start' && (acceptedAs ?? fact.turn) === fact.turn,
  );
  if (previous && late) {
    previous.steers.splice(previous.steers.indexOf(late), 1);
    touch(run, previous);
    decideSteers(run, previous, false);
    return openClientTurn(run, fact.thread, late.at, { input: late.input, messages: late.messages });
  }
  if (!threadOf(run, fact.thread).ownedByClient) return openSubagent(run, fact.thread);
  return openClientTurn(run, fact.thread, run.state.mono, { messages: [] });
}
