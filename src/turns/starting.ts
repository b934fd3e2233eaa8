import type { FactOf } from '../journal/facts.js';
import { endNow } from './ending.js';
import { errorReported } from './retries.js';
import { latestTurnOn, openTurn, threadOf, turnAt, type Run } from './run.js';
import { adoptQueue, steerAnswered, steerSent, takeFollowUp } from './steers.js';
import type { Turn } from './turn.js';

const MAX_SUBAGENT_DEPTH = 16;

function name(turn: Turn, id: string): void {
  turn.id = id;
  delete turn.provisional;
}

function becomeLatest(run: Run, turn: Turn): void {
  run.state.latest = turn.serial;
  adoptQueue(run, turn);
}

/** Opens the record that stands for a start-up until it succeeds. */
export function startupBegan(run: Run): Turn | undefined {
  const { state } = run;
  const turn = turnAt(run, state.startup?.serial) ?? openTurn(run, 'startup', null, state.serials ? state.mono : 0);
  if (!turn) return undefined;
  // NanoClaw answers a resume that failed with a fresh thread, which is no failure.
  delete turn.fatal;
  delete turn.firstError;
  turn.prompt.messages = state.promptMessages;
  turn.nanoclaw = state.nanoclaw;
  state.startup = { serial: turn.serial, unanswered: (state.startup?.unanswered ?? 0) + 1 };
  becomeLatest(run, turn);
  run.changed.add(turn);
  return turn;
}

export function startupFailed(run: Run, turn: Turn, source: 'notification' | 'exit'): void {
  turn.fatal = { at: run.state.mono, cause: 'startup' };
  turn.firstError = { at: run.state.mono, source };
  run.changed.add(turn);
}

export function startupAnswered(run: Run, { ok, thread, model }: FactOf<'startup_done'>): void {
  const { state } = run;
  if (thread) Object.assign(threadOf(run, thread), { ownedByClient: true, model });
  const turn = turnAt(run, state.startup?.serial);
  if (!turn || !state.startup || turn.ending) return;
  state.startup.unanswered--;
  if (!ok) startupFailed(run, turn, 'notification');
  if (turn.fatal || state.startup.unanswered > 0) return;
  // Steps that follow one another are one start-up. A client can also sit idle for hours between two of them.
  const continues = state.startedUp && turn.start - state.startedUp.end < 1000;
  state.startedUp = { start: continues ? state.startedUp!.start : turn.start, end: state.mono };
  state.queue.push(...turn.steers.splice(0));
  delete state.startup;
  turn.discarded = true;
  run.turns.delete(turn.serial);
  run.changed.add(turn);
}

function openClientTurn(run: Run, threadId: string, start: number, prompt: Turn['prompt']): Turn | undefined {
  const { state } = run;
  const turn = openTurn(run, 'turn', threadId, start);
  if (!turn) return undefined;
  turn.prompt = prompt;
  if (state.startedUp && start - state.startedUp.end < 1000)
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
  if (current?.ending && fact.via === 'start') endNow(run, current, 'abandoned');
  if (current && (fact.via === 'steer' || !current.end)) {
    steerSent(run, current, fact, messages ?? []);
    run.changed.add(current);
  } else if (fact.via === 'start') {
    thread.model = fact.model ?? thread.model;
    openClientTurn(run, fact.thread, run.state.mono, {
      input: fact.input,
      messages: messages ?? run.state.promptMessages,
    });
  }
}

export function inputAnswered(run: Run, reply: FactOf<'input_accepted' | 'input_rejected'>): void {
  for (const turn of [...run.turns.values()].reverse()) {
    const steer = turn.steers.findLast(({ input }) => input === reply.input);
    if (!steer && turn.prompt.input !== reply.input) continue;
    run.changed.add(turn);
    if (steer) steerAnswered(run, turn, steer, reply);
    else if (turn.end) return;
    else if (reply.type === 'input_rejected') {
      errorReported(run, turn, { cause: reply.cause, status: reply.status, willRetry: false });
      endNow(run, turn, 'failed');
    } else if (reply.turn && !turn.started) name(turn, reply.turn);
    return;
  }
}

export function turnStarted(run: Run, fact: FactOf<'turn_started'>): void {
  const previous = latestTurnOn(run, fact.thread);
  if (previous?.id === fact.turn && previous.started) return;
  if (previous && !previous.end && previous.started) endNow(run, previous, 'abandoned');
  const turn = previous && !previous.end ? previous : openUnrequested(run, fact, previous);
  if (!turn) return;
  name(turn, fact.turn);
  turn.started = true;
  run.changed.add(turn);
}

/** A turn with no `turn/start` of its own: a sub-agent's, one that Codex began itself, or a steer that came too late. */
function openUnrequested(run: Run, fact: FactOf<'turn_started'>, previous: Turn | undefined): Turn | undefined {
  const late = previous?.steers.find(
    ({ fate, via, acceptedAs }) => fate === 'pending' && via === 'start' && (acceptedAs ?? fact.turn) === fact.turn,
  );
  if (previous && late) {
    previous.steers.splice(previous.steers.indexOf(late), 1);
    run.changed.add(previous);
    return openClientTurn(run, fact.thread, late.at, { input: late.input, messages: late.messages });
  }
  const thread = threadOf(run, fact.thread);
  if (thread.ownedByClient) return openClientTurn(run, fact.thread, run.state.mono, { messages: [] });
  // From 0.177 a sub-agent starts before the item that names its parent completes.
  const parent = turnAt(run, thread.parent) ?? turnAt(run, run.state.latest);
  const turn = openTurn(run, 'turn', fact.thread, run.state.mono);
  if (turn && parent) adopt(run, parent, turn);
  return turn;
}

function depthOf(run: Run, turn: Turn | undefined): number {
  return turn ? 1 + depthOf(run, turnAt(run, turn.parent?.serial)) : 0;
}

function adopt(run: Run, parent: Turn, child: Turn): void {
  // A parent is always the older turn, so that forged links cannot make a loop.
  if (parent.serial >= child.serial || depthOf(run, parent) > MAX_SUBAGENT_DEPTH) return;
  child.parent = { serial: parent.serial, id: parent.id, rootId: parent.parent?.rootId ?? parent.id };
  child.model ??= parent.model;
  run.changed.add(child);
}

export function subagentNamed(run: Run, parent: Turn, childThread: string): void {
  const thread = threadOf(run, childThread);
  if (thread.ownedByClient || thread.parent === parent.serial) return;
  const firstLink = thread.parent === undefined;
  thread.parent = parent.serial;
  const child = latestTurnOn(run, childThread);
  if (child && !child.end && (firstLink || turnAt(run, child.parent?.serial)?.end)) adopt(run, parent, child);
}
