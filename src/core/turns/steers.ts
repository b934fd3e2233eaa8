import type { FactOf } from '../../journal/facts.js';
import { fateOf } from './replies.js';
import { addEntry } from './limits.js';
import { emit, noteRescue, touch, turnAt, type Run } from './run.js';
import { endOf, isOpen, isWaiting, type Steer, type Turn } from './turn.js';

const MAX_QUEUED = 1000;

/** A queued follow-up, and a `turn/start` that crosses the turn's end, may yet become a turn instead of a steer. */
function isSteer({ via, echoed, fate, refusedBefore, reopened }: Steer): boolean {
  return via === 'steer' || fate !== 'pending' || Boolean(echoed || refusedBefore || reopened);
}

function change(run: Run, turn: Turn, steer: Steer, changes: Partial<Steer>): void {
  const wasSteer = isSteer(steer);
  Object.assign(steer, changes);
  touch(run, turn);
  if (!wasSteer && isSteer(steer)) emit(run, turn, { type: 'steer_sent', steer }, steer.at);
}

/** A settled turn that is given a steer has a fate to decide again. */
function addSteer(run: Run, turn: Turn, steer: Steer): boolean {
  touch(run, turn);
  if (!addEntry(run, turn, turn.steers, steer)) return false;
  if (turn.life.stage === 'settled') turn.life = { stage: 'ended', ending: turn.life.ending };
  emit(run, turn, { type: 'follow_up_joined', steer }, steer.at);
  return true;
}

/** Codex's reply can cross the turn's end, and a `turn/start` that crossed it can become the next turn. */
function couldStillChange(steer: Steer): boolean {
  return steer.input !== undefined && !steer.queued && !steer.echoed && (!steer.accepted || steer.via === 'start');
}

/** Decides the fates of an ended turn's steers. Unless `lastChance`, those that could still change are left. */
export function decideSteers(run: Run, turn: Turn, lastChance: boolean): void {
  const end = endOf(turn);
  if (!end) return;
  if (end.outcome === 'completed' && !run.state.stopped && !run.state.vanished) carryOver(run, turn);
  for (const steer of turn.steers) {
    const undecided = steer.fate === 'pending' || isWaiting(steer);
    if (!undecided || (!lastChance && couldStillChange(steer))) continue;
    change(run, turn, steer, { fate: fateOf(run, turn, steer, end.outcome), end: end.at });
    emit(run, turn, { type: 'steer_decided', steer, again: steer.reopened === true }, Math.max(steer.at, end.at));
    if (steer.fate === 'requeued' && !steer.reopened) noteRescue(run, turn, 'requeued', end.at);
  }
  if (turn.life.stage !== 'ended' || turn.steers.some((steer) => steer.fate === 'pending')) return;
  turn.life = { stage: 'settled', ending: end };
  touch(run, turn);
  emit(run, turn, { type: 'turn_settled', ending: end }, end.at);
}

/** What the client still holds in memory after a good turn waits for the next one. */
function carryOver(run: Run, turn: Turn): void {
  for (const steer of turn.steers.filter((held) => held.queued && isWaiting(held))) {
    run.state.queue.push({
      at: steer.at,
      fate: 'pending',
      messages: steer.messages,
      followUp: steer.followUp,
      held: steer.held,
      queued: true,
      refusedBefore: isSteer(steer),
    });
    leaveQueue(turn, steer);
    touch(run, turn);
  }
}

/** A rejected steer stays on its turn's record. A follow-up that was only queued was never a steer. */
function leaveQueue(turn: Turn, steer: Steer): void {
  steer.queued = false;
  if (steer.input === undefined) turn.steers.splice(turn.steers.indexOf(steer), 1);
}

/** Makes it the top-level turn that follow-ups wait on. */
export function becomeLatest(run: Run, turn: Turn): void {
  run.state.latest = turn.serial;
  adoptQueue(run, turn);
}

/** Gives a turn the follow-ups that were queued while none was open. */
function adoptQueue(run: Run, turn: Turn): void {
  for (const steer of run.state.queue.splice(0)) addSteer(run, turn, steer);
}

/** Once the query is dead, what it held in memory is lost with its last turn. */
export function loseQueue(run: Run): void {
  const turn = turnAt(run, run.state.latest);
  if (!turn) return;
  adoptQueue(run, turn);
  decideSteers(run, turn, true);
}

export function followUpQueued(run: Run, { followUp, messages }: FactOf<'follow_up'>): void {
  const { state } = run;
  if (state.queue.length < MAX_QUEUED && run.room > 0)
    state.queue.push({ at: state.mono, fate: 'pending', messages, followUp, queued: true });
  else run.refused++;
  const turn = turnAt(run, state.latest);
  if (turn && isOpen(turn)) adoptQueue(run, turn);
  else if (state.stopped) loseQueue(run);
}

/** Takes a follow-up out of the client's memory, as the client sends it. */
export function takeFollowUp(run: Run, followUp: number | undefined): Steer | undefined {
  if (followUp === undefined) return undefined;
  const matches = (steer: Steer): boolean => steer.followUp === followUp && steer.queued === true;
  const index = run.state.queue.findIndex(matches);
  if (index >= 0) return run.state.queue.splice(index, 1)[0];
  const turn = turnAt(run, run.state.latest);
  const steer = turn?.steers.findLast(matches);
  if (turn && steer) {
    leaveQueue(turn, steer);
    touch(run, turn);
    decideSteers(run, turn, false);
  }
  return steer;
}

export function followUpHeld(run: Run, { followUp }: FactOf<'follow_up_held'>): void {
  const turn = turnAt(run, run.state.latest);
  const inputs = [...run.state.queue, ...(turn ? [turn.prompt, ...turn.steers] : [])];
  for (const input of inputs) if (input.followUp === followUp) input.held = true;
  if (turn) touch(run, turn);
}

/** `queued` is the follow-up that it carries, as it was in the client's memory. */
export function steerSent(run: Run, turn: Turn, { input, via, followUp }: FactOf<'input'>, queued?: Steer): void {
  const { messages = [], held } = queued ?? {};
  const steer: Steer = { at: run.state.mono, fate: 'pending', messages, input, via, followUp, held };
  if (addSteer(run, turn, steer) && isSteer(steer)) emit(run, turn, { type: 'steer_sent', steer });
}

export function steerEchoed(run: Run, turn: Turn, steer: Steer): void {
  change(run, turn, steer, { echoed: true });
}

export function steerAnswered(
  run: Run,
  turn: Turn,
  steer: Steer,
  reply: FactOf<'input_accepted' | 'input_rejected'>,
): void {
  if (steer.fate !== 'pending') return;
  if (reply.type === 'input_accepted') change(run, turn, steer, { accepted: true, acceptedAs: reply.turn });
  else change(run, turn, steer, { fate: 'rejected', end: run.state.mono, queued: steer.followUp !== undefined });
  decideSteers(run, turn, false);
}

/** Undoes the fates that were decided on the presumption that the turn had vanished. */
export function reopenSteers(turn: Turn): void {
  for (const steer of turn.steers) {
    if (steer.fate === 'rejected') continue;
    steer.reopened = true;
    steer.fate = steer.queued && steer.input !== undefined ? 'rejected' : 'pending';
    if (steer.fate === 'pending') delete steer.end;
  }
}
