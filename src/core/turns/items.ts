import type { FactOf } from '../../journal/facts.js';
import { closeItem, markOpen, openItem } from './open-items.js';
import { replied, toolCalled } from './replies.js';
import { hasEvidence, type Run } from './run.js';
import { madeProgress } from './silence.js';
import { isOpen, type Item, type Turn } from './turn.js';

// A tool call is reported as an item on stdout, in Codex's log, or in both, and either can come first. Code mode and
// `write_stdin` are in the log alone.

/** The two reports of one call are never further apart than this many items. */
const RECENT_ITEMS = 128;

function findRecent({ items }: Turn, matches: (item: Item) => boolean): number {
  for (let index = items.length - 1; index >= Math.max(0, items.length - RECENT_ITEMS); index--)
    if (matches(items[index]!)) return index;
  return -1;
}

export function itemStarted(run: Run, turn: Turn, { item: id, kind, name, waitsFor }: FactOf<'item_started'>): void {
  turn.scratch.backToModel = false;
  if (kind !== 'compaction') toolCalled(turn);
  const index = run.state.logAvailable ? findRecent(turn, (item) => item.id === id && item.logged === 'only') : -1;
  const logged = turn.items[index];
  if (!logged) return openItem(run, turn, { id, kind, name, waitsFor });
  Object.assign(logged, { kind, name, waitsFor, logged: 'too' });
  if (logged.end === undefined) return;
  // The call has returned, but its command can go on in the background.
  Object.assign(logged, { end: undefined, reopened: true });
  markOpen(run, turn, index);
}

export function itemCompleted(run: Run, turn: Turn, fact: FactOf<'item_completed'>): void {
  const item = closeItem(run, turn, ({ id }) => id === fact.item, fact.failed);
  // Other tools' output has a `progress` fact, which counts only while the turn waits for a tool.
  const awaited = item?.kind === 'compaction' || (item?.waitsFor && turn.wait.phase === 'subagent');
  if (awaited && hasEvidence(run)) madeProgress(run, turn);
}

export function callLogged(run: Run, turn: Turn, fact: FactOf<'tool_called' | 'tool_returned'>): void {
  const { item: id, kind, name } = fact;
  const returned = fact.type === 'tool_returned';
  const began = returned ? Math.min(run.state.mono, Math.max(turn.start, fact.began)) : run.state.mono;
  const known = turn.items[findRecent(turn, (item) => item.id === id && (returned || !item.logged))];
  if (known) known.logged ??= 'too';
  else if (returned || isOpen(turn)) {
    openItem(run, turn, { id, kind, name, logged: 'only', waitsFor: name === 'wait_agent' ? [] : undefined }, began);
    if (returned) replied(turn, 'work', began);
    else toolCalled(turn);
  }
  if (!returned) return;
  closeItem(run, turn, (item) => item.id === id && item.logged === 'only', fact.failed);
  // A call that was aborted with its turn has given nothing.
  const awaited = turn.wait.phase === 'tool' || turn.wait.phase === 'subagent';
  if (awaited && isOpen(turn) && fact.failed !== undefined) madeProgress(run, turn);
}
