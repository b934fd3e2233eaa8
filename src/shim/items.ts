import type { Observation } from '../journal/facts.js';
import type { ToolKind } from '../journal/format.js';
import { list, name, text, type Fields } from '../json.js';

const MODEL_OUTPUT = new Set(['agentMessage', 'reasoning', 'plan']);

const KINDS = new Map<string, ToolKind | 'compaction'>([
  ['commandExecution', 'command'],
  ['fileChange', 'file_change'],
  ['mcpToolCall', 'mcp'],
  ['webSearch', 'web_search'],
  ['collabAgentToolCall', 'subagent'],
  ['contextCompaction', 'compaction'],
  ['dynamicToolCall', 'other'],
  ['imageGeneration', 'other'],
  ['imageView', 'other'],
  ['sleep', 'other'],
]);

function kindOf(item: Fields): ToolKind | 'compaction' | undefined {
  // An item type from a later Codex is taken for a tool if it has a status, as every long-running item does.
  return KINDS.get(text(item.type)) ?? (typeof item.status === 'string' ? 'other' : undefined);
}

function toolName(item: Fields): string {
  const parts = [item.server, item.tool].filter((part) => typeof part === 'string');
  return name(parts.join('.')) ?? name(item.type) ?? 'unknown';
}

/** The model writes messages, and it is the model that starts a tool. */
export function isModelOutput(item: Fields, started: boolean): boolean {
  const kind = kindOf(item);
  return MODEL_OUTPUT.has(text(item.type)) || (started && kind !== undefined && kind !== 'compaction');
}

/** What an `item/started` or `item/completed` says beyond progress. */
export function itemFacts(thread: string, turn: string, item: Fields, started: boolean): Observation[] {
  const children = [...list(item.receiverThreadIds), item.agentThreadId].flatMap((id) => name(id) ?? []).slice(0, 64);
  const facts = children.map((child): Observation => ({ type: 'subagent', thread, turn, child }));
  const kind = kindOf(item);
  if (!kind) return facts;
  const about = { thread, turn, item: name(item.id) ?? 'unknown' };
  if (started) {
    const waitsFor = kind === 'subagent' && item.tool === 'wait' ? children : undefined;
    return [...facts, { type: 'item_started', ...about, kind, name: toolName(item), waitsFor }];
  }
  const failed = item.status === 'failed' || item.status === 'declined' || item.success === false;
  return [...facts, { type: 'item_completed', ...about, failed }];
}
