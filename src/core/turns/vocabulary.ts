// The names that records, metrics, filters and notices share.

export const FAILURES = ['failed', 'timeout', 'abandoned', 'crashed', 'vanished'] as const;
export const ENDINGS = ['completed', 'interrupted', ...FAILURES] as const;
export const OUTCOMES = ['open', ...ENDINGS] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const PHASES = [
  'startup',
  'model',
  'tool',
  'client',
  'subagent',
  'compaction',
  'hook',
  'review',
  'safety_check',
] as const;
export type Phase = (typeof PHASES)[number];

export const WARNINGS = [
  'no_reply',
  'never_closed',
  'answer_dropped',
  'hook_blocked',
  'tools_missing',
  'history_lost',
  'review_denied',
  'review_timed_out',
  'rerouted',
] as const;
export type WarningKind = (typeof WARNINGS)[number];

export const ERROR_SOURCES = ['notification', 'timeout', 'exit'] as const;
export type ErrorSource = (typeof ERROR_SOURCES)[number];

export const TOKEN_TYPES = ['input', 'output', 'cached', 'reasoning'] as const;

/** `none` is for a turn without a prompt, and `requeued` for a follow-up that rescue gave back to NanoClaw. */
export type Fate = 'pending' | 'rejected' | 'lost' | 'unanswered' | 'answered' | 'unknown' | 'none' | 'requeued';
export type StartedBy = 'client' | 'task' | 'codex';
export type StartupStep = 'spawn' | 'initialize' | 'thread';
export type Transport = 'websocket' | 'http';

export function isFailure(outcome: Outcome): boolean {
  return (FAILURES as readonly Outcome[]).includes(outcome);
}

export function isMissing({ fate }: { fate: Fate }): boolean {
  return fate === 'lost' || fate === 'unanswered';
}
