import { activityOf, deliveriesOf, taskTurnOf } from '../../core/messages/deliveries.js';
import { needsAction } from '../../core/messages/entry.js';
import { KEPT_MS, type Activity } from '../../core/messages/evidence.js';
import type { Source } from '../../core/turns/source.js';
import type { Turn } from '../../core/turns/turn.js';
import type { Statements } from '../schema/step.js';
import { assess, listedIn, type Listed } from './assess.js';
import { sessionChatOf } from './chats.js';
import { assessTasks, recordTaskTurn } from './tasks.js';

export interface ChangedTurn {
  turn: Turn;
  source: Source;
  /** The ledger has nothing on it yet. */
  isNew: boolean;
}

/** What has changed in one chat. */
class Changes {
  /** Each message's id, and whether it could be owed an answer. One that could not matters only if it is listed. */
  readonly messages = new Map<string, boolean>();
  readonly activity: Activity[] = [];
  tasks = false;

  touch(id: string, mayBeOwed: boolean): void {
    this.messages.set(id, mayBeOwed || this.messages.get(id) === true);
  }

  /** Whether these changes can alter an entry: it is one of the messages, or a later turn has answered or worked. */
  bearsOn(entry: Listed): boolean {
    if (this.messages.has(entry.id)) return true;
    if (!needsAction(entry)) return false;
    return this.activity.some(({ answered, endedAt }) =>
      answered ? endedAt < (entry.chatAnsweredAt ?? Infinity) : ['no_answer', 'gave_up'].includes(entry.reason),
    );
  }
}

function recordDeliveries(database: Statements, changed: ChangedTurn, chat: string, changes: Changes): void {
  const { turn, source, isNew } = changed;
  // A follow-up can move to the next turn, so a turn's deliveries are replaced whole.
  const remove = 'DELETE FROM deliveries WHERE run = ? AND serial = ? RETURNING id';
  for (const { id } of isNew ? [] : database.all<{ id: string }>(remove, source.run, turn.serial))
    changes.touch(id, true);
  for (const { id, ...delivery } of deliveriesOf(turn, source.run, sessionChatOf(source) !== undefined)) {
    const owed = delivery.result !== 'answered' || delivery.killed;
    // Only a message with a number can be delivered again, or be found in another journal.
    if (!owed && delivery.message === null) continue;
    const row = [source.run, turn.serial, id, chat, delivery.at, JSON.stringify(delivery)];
    database.run('INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)', ...row);
    changes.touch(id, owed);
  }
}

function recordActivity(database: Statements, turn: Turn, chat: string, changes: Changes): void {
  const activity = activityOf(turn);
  if (!activity) return;
  const { answered, startedAt, serial, thread, endedAt } = activity;
  const row = [chat, Number(answered), startedAt, serial, thread, endedAt];
  database.run('INSERT OR REPLACE INTO chat_activity VALUES (?, ?, ?, ?, ?, ?)', ...row);
  changes.activity.push(activity);
}

/** Takes in top-level turns as they now stand, and brings the list up to date. */
export function recordTurns(database: Statements, turns: Iterable<ChangedTurn>, now: number): void {
  const chats = new Map<string, Changes>();
  for (const changed of turns) {
    const { turn, source } = changed;
    const isRecent = turn.startedAt > now - KEPT_MS;
    if (!isRecent && turn.startedBy !== 'task') continue;
    const chat = sessionChatOf(source) ?? `${source.groupId}/${turn.threadId ?? ''}`;
    const changes = chats.get(chat) ?? new Changes();
    chats.set(chat, changes);
    if (turn.startedBy === 'task') {
      recordTaskTurn(database, chat, { run: source.run, ...turn }, taskTurnOf(turn, source.run));
      changes.tasks = true;
    }
    if (!isRecent) continue;
    recordDeliveries(database, changed, chat, changes);
    recordActivity(database, turn, chat, changes);
  }
  for (const [chat, changes] of chats) {
    const listed = listedIn(database, chat).flatMap((entry) => (changes.bearsOn(entry) ? entry.id : []));
    const owed = [...changes.messages].flatMap(([id, mayBeOwed]) => (mayBeOwed ? id : []));
    for (const id of new Set([...listed, ...owed])) assess(database, chat, id, now);
    if (changes.tasks) assessTasks(database, chat);
  }
}
