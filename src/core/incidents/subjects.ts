import type { Cause } from '../../journal/format.js';
import type { Subject, TurnBrief } from './incident.js';

// Which incident a trouble belongs to. A cause that is in none of these lists is its group's own.

/** One outage shows as any mix of these, so together they are one incident. */
const UPSTREAM: readonly string[] = [
  'idle_timeout',
  'disconnected',
  'connect_failed',
  'upgrade_refused',
  'overloaded',
  'server_error',
];
/** Each has its own remedy, so each is an incident of its own. */
const ACCOUNT: readonly string[] = ['auth', 'usage_limit', 'rate_limit', 'forbidden'];
const THREAD: readonly string[] = ['context_window', 'bad_history', 'thread_missing', 'policy'];

/** The subject of a cause that spans groups. */
export function sharedSubject(cause: Cause | null): Subject | undefined {
  if (cause && UPSTREAM.includes(cause)) return { key: 'upstream', kind: 'upstream' };
  return cause && ACCOUNT.includes(cause) ? { key: cause, kind: 'account' } : undefined;
}

/** A drill must page each time that it is run, and must never swallow a real outage. */
function ownSubject({ key }: TurnBrief): Subject {
  return { key: `drill/${key}`, kind: 'group' };
}

export function subjectOfSilence(turn: TurnBrief): Subject {
  if (turn.drill) return ownSubject(turn);
  if (turn.wait === 'model' || turn.wait === 'compaction') return { key: 'upstream', kind: 'upstream' };
  return { key: `group/${turn.groupId}/${turn.wait}`, kind: 'group' };
}

export function subjectOfFailure(turn: TurnBrief): Subject {
  const { cause, groupId, conversation } = turn;
  if (turn.drill) return ownSubject(turn);
  if (cause === 'silence') return subjectOfSilence(turn);
  if (THREAD.includes(cause ?? '') || turn.detail === 'session_budget')
    return { key: `thread/${conversation}/${cause}`, kind: 'thread', conversation };
  return sharedSubject(cause) ?? { key: `group/${groupId}/${cause}`, kind: 'group' };
}
