import { safeToolName, TOOL_KINDS, type ToolKind } from '../journal/format.js';
import { name, text, type Fields } from '../json.js';
import { Recent } from './recent.js';

// A tool's name and a call's id arrive in the model's response. They reach a journal only if Codex vouches for them.

/** Codex's own tools. The log reports whatever name the model used, even if no such tool exists. */
const BUILT_IN: Record<ToolKind, string[]> = {
  command: ['exec', 'wait', 'exec_command', 'write_stdin', 'shell', 'shell_command', 'local_shell'],
  file_change: ['apply_patch'],
  mcp: ['read_mcp_resource', 'list_mcp_resources', 'list_mcp_resource_templates'],
  web_search: ['web_search'],
  subagent: [
    'spawn_agent',
    'wait_agent',
    'send_input',
    'send_message',
    'resume_agent',
    'close_agent',
    'followup_task',
    'list_agents',
  ],
  other: [
    'update_plan',
    'view_image',
    'tool_search',
    'request_user_input',
    'request_permissions',
    'sleep',
    'create_goal',
    'get_goal',
    'update_goal',
  ],
};

/** Item types whose `tool` Codex has looked up, among the servers' tools, the client's or its own. */
const LOOKED_UP = new Set<unknown>(['mcpToolCall', 'dynamicToolCall', 'collabAgentToolCall']);

/** The ids that OpenAI's servers give to calls, and the UUIDs that Codex gives to its own items. */
const ISSUED_ID = /^(call_[A-Za-z0-9]{24}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$/;
const COMPARED_CHARACTERS = 256;

export function loggedTool(logged: Fields): { kind: ToolKind; name: string } {
  // 0.138 runs the namespace into the name.
  const tool = text(logged.tool_name).replace(/^multi_agent_v\d/, '');
  if (String(logged.mcp_tool) === 'true' || text(logged.tool_namespace).startsWith('mcp'))
    return { kind: 'mcp', name: 'unknown' };
  const kind = TOOL_KINDS.find((candidate) => BUILT_IN[candidate].includes(tool));
  return kind ? { kind, name: tool } : { kind: 'other', name: 'unknown' };
}

export function itemName(item: Fields): string {
  const parts = LOOKED_UP.has(item.type) ? [item.server, item.tool].filter((part) => typeof part === 'string') : [];
  return name(safeToolName(parts.join('.'))) ?? name(item.type) ?? 'unknown';
}

/** Behind another provider the model may write a call's id itself, so an id of any other shape becomes a number. */
export class ItemIds {
  private readonly aliases = new Recent<string, string>(10_000);
  private issued = 0;

  of(value: unknown): string {
    const id = text(value).slice(0, COMPARED_CHARACTERS);
    if (ISSUED_ID.test(id)) return id;
    const alias = this.aliases.get(id) ?? `item-${++this.issued}`;
    this.aliases.set(id, alias);
    return alias;
  }
}
