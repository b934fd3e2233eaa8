import type { ToolResult } from './events.js';
import { addEntry } from './limits.js';
import { emit, type Run } from './run.js';
import { isTool, type Item, type Turn } from './turn.js';

/** The items of a failed attempt never complete. Past this many open ones, the oldest is given up on. */
const MAX_OPEN_ITEMS = 128;

function announce(run: Run, turn: Turn, item: Item, result: ToolResult, at: number): void {
  if (isTool(item)) emit(run, turn, { type: 'tool_ended', tool: item, result, again: item.reopened === true }, at);
}

export function openItems(turn: Turn): Item[] {
  return turn.scratch.openItems.map((index) => turn.items[index]!);
}

export function markOpen(run: Run, turn: Turn, index: number): void {
  const open = turn.scratch.openItems;
  if (open.push(index) > MAX_OPEN_ITEMS) announce(run, turn, turn.items[open.shift()!]!, 'unfinished', run.state.mono);
}

export function openItem(run: Run, turn: Turn, item: Omit<Item, 'start'>, start: number = run.state.mono): void {
  if (addEntry(run, turn, turn.items, { start, ...item })) markOpen(run, turn, turn.items.length - 1);
}

/** Ends the newest open item that matches, and returns it. */
export function closeItem(run: Run, turn: Turn, matches: (item: Item) => boolean, failed?: boolean): Item | undefined {
  const open = turn.scratch.openItems;
  const position = open.findLastIndex((index) => matches(turn.items[index]!));
  if (position < 0) return undefined;
  const item = turn.items[open.splice(position, 1)[0]!]!;
  item.end = run.state.mono;
  item.failed = failed;
  announce(run, turn, item, failed ? 'failed' : 'ok', item.end);
  return item;
}

/** The tools that are still running when their turn ends. */
export function leaveUnfinished(run: Run, turn: Turn, at: number): void {
  for (const item of openItems(turn)) announce(run, turn, item, 'unfinished', at);
}
