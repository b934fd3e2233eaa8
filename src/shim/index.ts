import type { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';
import { GROUP_NAME_RULE, isGroupName } from '../journal/format.js';
import { name } from '../json.js';
import { observeChild } from './child.js';
import { complain, Session } from './session.js';

export { codexFrameLogEnv, codexLogEnv } from './log-env.js';

export interface WatchOptions {
  /** The folder that `turnwatch serve --journals` watches. */
  journals: string;
  /** The name under which these turns are shown. */
  group: string;
  /** The client's own timer for a turn. A stop within 2 s of it is taken for a timeout. Default: 600. */
  turnTimeoutSeconds?: number;
}

export interface Watch {
  /** Says that the client is stopping Codex by other means than `child.kill()` or `child.stdin.end()`. */
  stopping(): void;
  /** Says that the client's timer has ended the turn on that thread, or else the oldest turn that is open. */
  timedOut(threadId?: string): void;
}

/**
 * Writes a journal of a `codex app-server` process. Call it straight after `spawn`, with all three streams piped
 * and `codexLogEnv` or `codexFrameLogEnv` in the child's environment. It never throws, and
 * changes nothing that the client sees.
 */
export function watchCodex(child: ChildProcess, options: WatchOptions): Watch {
  let session: Session | undefined;
  try {
    const { journals, turnTimeoutSeconds } = options;
    const group = options.group?.trim();
    if (!isGroupName(group)) complain(`not watching: the group ${GROUP_NAME_RULE}`);
    else if (!journals) complain('not watching: no journals folder was given');
    else if (turnTimeoutSeconds !== undefined && !(turnTimeoutSeconds > 0 && turnTimeoutSeconds < 1e9)) {
      complain('not watching: turnTimeoutSeconds must be a number of seconds above 0');
    } else {
      session = new Session({ folder: resolve(journals, group), shim: 'library', turnTimeoutSeconds });
      observeChild(child, session);
    }
  } catch (error) {
    complain('cannot watch this process', error);
  }
  return {
    stopping: () => session?.observe((observer) => observer.note({ type: 'stop' })),
    timedOut: (threadId) =>
      session?.observe((observer) => observer.note({ type: 'verdict', verdict: 'timeout', thread: name(threadId) })),
  };
}
