import type { TurnRecord } from '../turns/record.js';
import type { StartupStep } from '../turns/turn.js';
import { grouped } from './numbers.js';
import { duration } from './wording.js';

// What the pages and the terminal both say of a turn, beside its diagnosis.

const STARTUP_STEPS: Record<StartupStep, string> = {
  spawn: 'starting the process',
  initialize: 'the first handshake',
  thread: 'opening the thread',
};

/** A start-up that stalled and then went well is kept as completed, though it answered nobody. */
export function outcomeWord({ outcome, startupStep }: TurnRecord): string {
  return startupStep && outcome === 'completed' ? 'recovered' : outcome;
}

/** Its own, and those of the sub-agents that it waited for. */
export function retriesOf({ retries, subagentRetries }: TurnRecord): TurnRecord['retries'] {
  return [...retries, ...subagentRetries];
}

/** What sort of record it is, unless it is an ordinary turn that answers a chat. */
export function originOf({ parentId, startupStep, startedBy, task }: TurnRecord): string | undefined {
  if (parentId) return 'sub-agent';
  if (startupStep) return 'start-up';
  if (task) return `task ${task}`;
  return { client: undefined, task: 'task', codex: 'begun by Codex' }[startedBy];
}

function startedByWords({ parentId, startedBy, task, client }: TurnRecord): string {
  if (parentId) return 'its parent turn';
  if (task) return `the scheduled task ${task}`;
  return { client: client ?? 'the client', task: 'a scheduled task', codex: 'Codex itself' }[startedBy];
}

/** Nothing is claimed where acknowledgements cannot be seen. */
export function acknowledgementWords({ timeToAckSeconds, acknowledged, lastFrameSeconds }: TurnRecord): string {
  const first = timeToAckSeconds !== null && `first request after ${duration(timeToAckSeconds)}`;
  const frame = lastFrameSeconds === null ? '' : `, then quiet for ${duration(lastFrameSeconds)}`;
  const latest = acknowledged !== null && (acknowledged ? `latest request yes${frame}` : 'latest request no');
  return [first, latest].filter(Boolean).join('; ');
}

/** Each as a name and its words. Those that do not apply are left out. */
export function particularsOf(record: TurnRecord): [name: string, words: string][] {
  const { input, cached, output, reasoning } = record.tokens;
  const particulars = {
    'Also known as': record.aliases.join(', '),
    'Started by': startedByWords(record),
    'Start-up step': record.startupStep && STARTUP_STEPS[record.startupStep],
    Model: record.model,
    Codex: record.codexVersion,
    Transport: record.transport && { websocket: 'WebSocket', http: 'HTTP' }[record.transport],
    Acknowledged: acknowledgementWords(record),
    Warnings: record.warnings.join(', '),
    Rescues: record.rescues.map(({ kind, atSeconds }) => `${kind} at ${duration(atSeconds)}`).join(', '),
    'Tool calls': record.toolCalls > 0 && grouped(record.toolCalls),
    Tokens:
      input + output > 0 &&
      `${grouped(input)} in (${grouped(cached)} cached), ${grouped(output)} out (${grouped(reasoning)} reasoning)`,
  };
  return Object.entries(particulars).filter((entry): entry is [string, string] => Boolean(entry[1]));
}
