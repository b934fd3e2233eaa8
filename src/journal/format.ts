// The journal's vocabulary. The shim bundles this file, so it imports nothing.

export const FORMAT_VERSION = 1;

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
  'startup',
  'silence',
  'busy',
  'other',
] as const;
export type Cause = (typeof CAUSES)[number];

export const TOOL_KINDS = ['command', 'file_change', 'mcp', 'web_search', 'subagent', 'other'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** Rescue's five rules. Each act of rescue is named for the rule that made it. */
export const RESCUE_KINDS = ['subagent_ignored', 'retry_waited', 'timer_extended', 'reconnected', 'requeued'] as const;
export type RescueKind = (typeof RESCUE_KINDS)[number];

export const RATE_LIMIT_WINDOWS = ['primary', 'secondary'] as const;

/** A group is one folder name, which the service shows as it is. */
export function isGroupName(group: unknown): group is string {
  return typeof group === 'string' && /^[^./\\\p{Cc}][^/\\\p{Cc}]{0,63}$/u.test(group);
}

export const GROUP_NAME_RULE = 'must be 1 to 64 characters, with no slash and no dot in front';
