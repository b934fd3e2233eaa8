// The journal's vocabulary. The shim bundles this file, so it imports nothing.

export const FORMAT_VERSION = 2;

/** Ids, model names and tool names: the only strings in a journal that are not enums. */
export const NAME = /^[\w.:/@+-]{1,128}$/;

/** The most NanoClaw message numbers that one fact carries. */
export const MAX_MESSAGES = 200;

export const CAUSES = [
  'idle_timeout',
  'disconnected',
  'connect_failed',
  'upgrade_refused',
  'auth',
  'rate_limit',
  'usage_limit',
  'overloaded',
  'server_error',
  'bad_request',
  'context_window',
  'policy',
  'not_found',
  'forbidden',
  'bad_history',
  'thread_missing',
  'startup',
  'silence',
  'busy',
  'other',
] as const;
export type Cause = (typeof CAUSES)[number];

/** What Codex's variant or fixed wording says beyond the cause, where that changes the advice. */
export const DETAILS = [
  'session_budget',
  'flex_unavailable',
  'inference_hook',
  'too_many_denials',
  'sandbox',
  'account_missing',
  'account_lookup',
  'database_locked',
  'database',
  'config',
  'mcp_required',
  'install',
] as const;
export type Detail = (typeof DETAILS)[number];

/** In Codex's own spelling, which is how an operator finds the hook in its configuration. */
export const HOOK_EVENTS = [
  'sessionStart',
  'sessionEnd',
  'userPromptSubmit',
  'preModelRequest',
  'postModelRequest',
  'preToolUse',
  'permissionRequest',
  'postToolUse',
  'preCompact',
  'postCompact',
  'subagentStart',
  'subagentStop',
  'stop',
  'interrupt',
  'other',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const HOOK_STATUSES = ['completed', 'failed', 'blocked', 'stopped'] as const;
export const REVIEW_STATUSES = ['approved', 'denied', 'timed_out', 'aborted'] as const;
export const MCP_STATUSES = ['starting', 'ready', 'failed', 'cancelled'] as const;
export const MESSAGE_PHASES = ['final_answer', 'partial_answer', 'commentary'] as const;

export const TOOL_KINDS = ['command', 'file_change', 'mcp', 'web_search', 'subagent', 'other'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** Rescue's five rules. Each act of rescue is named for the rule that made it. */
export const RESCUE_KINDS = ['subagent_ignored', 'retry_waited', 'timer_extended', 'reconnected', 'requeued'] as const;
export type RescueKind = (typeof RESCUE_KINDS)[number];

const RESOURCE_TOOL = /\.(read_mcp_resource|list_mcp_resources|list_mcp_resource_templates)$/;

/**
 * An MCP tool is named `server.tool`. For the resource tools the server is the model's own argument, which can be a
 * URL with a password, so only the tool is kept. Format 1 kept both.
 */
export function safeToolName(name: string): string {
  return RESOURCE_TOOL.exec(name)?.[1] ?? name;
}

export const RATE_LIMIT_WINDOWS = ['primary', 'secondary'] as const;

/** A group is one folder name, which the service shows as it is. */
export function isGroupName(group: unknown): group is string {
  return typeof group === 'string' && /^[^./\\\p{Cc}][^/\\\p{Cc}]{0,63}$/u.test(group);
}

export const GROUP_NAME_RULE = 'must be 1 to 64 characters, with no slash and no dot in front';
