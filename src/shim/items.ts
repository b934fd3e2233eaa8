import { MESSAGE_PHASES, type ToolKind } from '../journal/format.js';
import { list, name, oneOf, text, type Fields } from '../json.js';
import type { Recorder } from './recorder.js';
import type { Threads } from './threads.js';
import { itemName, type ItemIds } from './tools.js';

const MODEL_OUTPUT = new Set<unknown>(['agentMessage', 'reasoning', 'plan']);
const MAX_CHILDREN = 64;

const KINDS = new Map<unknown, ToolKind | 'compaction'>([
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

/** These tools run at OpenAI, inside a response, so their end is the model's output too. */
const HOSTED = new Set<unknown>(['webSearch', 'imageGeneration']);

function kindOf(item: Fields): ToolKind | 'compaction' | undefined {
  if (MODEL_OUTPUT.has(item.type)) return undefined;
  // An item type from a later Codex is taken for a tool if it has a status, as every long-running item does.
  return KINDS.get(item.type) ?? (typeof item.status === 'string' ? 'other' : undefined);
}

/** The model writes messages, and it is the model that starts a tool. */
function isModelOutput(item: Fields, started: boolean): boolean {
  const kind = kindOf(item);
  return (
    MODEL_OUTPUT.has(item.type) || HOSTED.has(item.type) || (started && kind !== undefined && kind !== 'compaction')
  );
}

function isMessage(item: Fields): boolean {
  return (item.type === 'agentMessage' || item.type === 'plan') && /\S/.test(text(item.text));
}

/** Records what an `item/started` or `item/completed` says. */
export class Items {
  constructor(
    private readonly recorder: Recorder,
    private readonly threads: Threads,
    private readonly ids: ItemIds,
  ) {}

  read(thread: string, turn: string, item: Fields, started: boolean): void {
    const { recorder } = this;
    recorder.progress(thread, turn, isModelOutput(item, started));
    if (!started && isMessage(item))
      recorder.record({ type: 'message', thread, turn, phase: oneOf(MESSAGE_PHASES, item.phase) });
    const children = this.childrenOf(item);
    // A spawn's model is the caller's own argument, until Codex has found it in its list and spawned the sub-agent.
    const model = item.tool === 'spawnAgent' && item.status === 'completed' ? name(item.model) : undefined;
    for (const child of children) recorder.record({ type: 'subagent', thread, turn, child, model });
    const kind = kindOf(item);
    if (!kind) return;
    const about = { thread, turn, item: this.ids.of(item.id) };
    if (started) {
      const waitsFor = kind === 'subagent' && item.tool === 'wait' ? children : undefined;
      recorder.record({ type: 'item_started', ...about, kind, name: itemName(item), waitsFor });
    } else {
      const failed = item.status === 'failed' || item.status === 'declined' || item.success === false;
      recorder.record({ type: 'item_completed', ...about, failed });
    }
  }

  /** Codex makes the id of a sub-agent that it spawns. In any other call the ids are the model's arguments. */
  private childrenOf(item: Fields): string[] {
    const ids = [...list(item.receiverThreadIds), item.agentThreadId].flatMap((id) => name(id) ?? []);
    if (item.tool === 'spawnAgent' || item.type === 'subAgentActivity') for (const id of ids) this.threads.vouchFor(id);
    return ids.filter((id) => this.threads.isNamed(id)).slice(0, MAX_CHILDREN);
  }
}
