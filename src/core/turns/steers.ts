import type { FactOf } from '../../journal/facts.js';
import { addEntry, turnAt, type Run } from './run.js';
import { isWaiting, type Steer, type Turn } from './turn.js';

const MAX_QUEUED = 1000;

function decide(turn: Turn, steer: Steer, at: number): void {
  const answered = steer.outputFollowed && turn.end?.outcome === 'completed';
  if (answered) steer.fate = 'answered';
  else if (turn.gap) steer.fate = 'unknown';
  else steer.fate = steer.echoed ? 'unanswered' : 'lost';
  steer.end = at;
}

/** Codex's reply can cross the turn's end, and a `turn/start` that crossed it can become the next turn. */
function couldStillChange(steer: Steer): boolean {
  return steer.input !== undefined && !steer.queued && !steer.echoed && (!steer.accepted || steer.via === 'start');
}

/** Decides the fates of an ended turn's steers. Unless `lastChance`, those that could still change are left. */
export function decideSteers(run: Run, turn: Turn, lastChance: boolean): void {
  if (!turn.end) return;
  if (turn.end.outcome === 'completed' && !run.state.stopped && !run.state.vanished) carryOver(run, turn);
  for (const steer of turn.steers) {
    const undecided = steer.fate === 'pending' || isWaiting(steer);
    if (!undecided || (!lastChance && couldStillChange(steer))) continue;
    decide(turn, steer, turn.end.at);
    run.changed.add(turn);
  }
}

/** What the client still holds in memory after a good turn waits for the next one. */
function carryOver(run: Run, turn: Turn): void {
  for (const steer of turn.steers.filter((held) => held.queued && isWaiting(held))) {
    run.state.queue.push({
      at: steer.at,
      fate: 'pending',
      messages: steer.messages,
      followUp: steer.followUp,
      queued: true,
      // A rejected one has been counted as a steer of this turn.
      counted: steer.input === undefined ? steer.counted : true,
    });
    leaveQueue(turn, steer);
    run.changed.add(turn);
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
  for (const steer of run.state.queue.splice(0)) {
    addEntry(run, turn, turn.steers, steer);
    run.changed.add(turn);
  }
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
  if (turn && !turn.end) adoptQueue(run, turn);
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
    run.changed.add(turn);
  }
  return steer;
}

export function steerSent(run: Run, turn: Turn, { input, via, followUp }: FactOf<'input'>, messages: number[]): void {
  addEntry(run, turn, turn.steers, { at: run.state.mono, fate: 'pending', messages, input, via, followUp });
}

export function steerAnswered(
  run: Run,
  turn: Turn,
  steer: Steer,
  reply: FactOf<'input_accepted' | 'input_rejected'>,
): void {
  if (steer.fate !== 'pending') return;
  if (reply.type === 'input_accepted') {
    steer.accepted = true;
    steer.acceptedAs = reply.turn;
  } else {
    steer.fate = 'rejected';
    steer.end = run.state.mono;
    steer.queued = steer.followUp !== undefined;
  }
  decideSteers(run, turn, false);
}

/** Undoes the fates that were decided on the presumption that the turn had vanished. */
export function reopenSteers(turn: Turn): void {
  for (const steer of turn.steers) {
    if (steer.fate === 'rejected') continue;
    steer.fate = steer.queued && steer.input !== undefined ? 'rejected' : 'pending';
    if (steer.fate === 'pending') delete steer.end;
  }
}
