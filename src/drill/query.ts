import { spawn, type ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { History } from '../core/turns/history.js';
import { RESCUE_KINDS } from '../journal/format.js';
import { parseFact } from '../journal/parse.js';
import { codexFrameLogEnv } from '../shim/log-env.js';
import { rescueProvider } from '../shim/rescue/index.js';
import { Seam } from '../shim/seam.js';
import { Session } from '../shim/session.js';
import { UserError } from '../user-error.js';
import type { OfflineHome } from './offline-home.js';
import { Provider, type Query } from './provider.js';
import { FULL_TIMERS, type Timers } from './scenarios.js';

export interface DrillOptions {
  codex: string;
  journals: string;
  group: string;
  timers: Timers;
  rescue?: boolean;
  /** Called as the scenario's first turn starts. */
  started?(): void;
}

/** What must be done if the process is told to exit in the middle of a drill. */
export const unfinished = new Set<() => void>();
process.on('exit', () => [...unfinished].reverse().forEach((finish) => finish()));

function providerFor({ timers, rescue }: DrillOptions, seam: Seam, spawnCodex: () => ChildProcess): Provider {
  // Rescue wraps a class's method, so each query has a class of its own.
  class DrillProvider extends Provider {}
  // A drill has no queue to give a follow-up back to.
  const rules = RESCUE_KINDS.filter((kind) => kind !== 'requeued');
  if (rescue) rescueProvider(DrillProvider, { rules, ackTimeoutSeconds: timers.ackTimeoutSeconds, seamOf: () => seam });
  return new DrillProvider(spawnCodex, timers.turnTimeoutSeconds * 1000);
}

/** One query, as NanoClaw would run it. Returns the thread and what the journal says. */
export async function runQuery(
  options: DrillOptions,
  home: OfflineHome,
  continuation: string | undefined,
  meanwhile?: (query: Query) => void,
): Promise<{ thread: string; history: History }> {
  const { turnTimeoutSeconds, silentAfterSeconds } = options.timers;
  // At full length a drill is a test of the service's own threshold.
  const stallAfterMs = silentAfterSeconds < FULL_TIMERS.silentAfterSeconds ? silentAfterSeconds * 1000 : undefined;
  const seam = new Seam(
    new Session({ folder: join(options.journals, options.group), shim: 'library', turnTimeoutSeconds, stallAfterMs }),
  );
  let child: ChildProcess | undefined;
  let closed: Promise<unknown> | undefined;
  const provider = providerFor(options, seam, () => {
    const env = { ...home.env, ...codexFrameLogEnv };
    const spawned = (child = spawn(options.codex, ['app-server', '--listen', 'stdio://'], { cwd: home.path, env }));
    seam.watch(spawned);
    closed = new Promise((resolve) => spawned.on('close', resolve));
    return spawned;
  });
  const abort = (): void => {
    seam.note({ type: 'verdict', verdict: 'abort' });
    child?.kill();
  };
  unfinished.add(abort);
  const query = provider.query({ prompt: 'This is a drill.', continuation, cwd: home.path });
  query.end();
  let thread = '';
  let turnFailed = false;
  try {
    for await (const event of query.events) {
      if (event.type === 'init') {
        thread = event.continuation;
        meanwhile?.(query);
      }
      turnFailed = event.type === 'error';
      if (event.type === 'error' && event.message.startsWith('Turn timed out'))
        seam.note({ type: 'verdict', verdict: 'timeout' });
    }
  } catch (error) {
    if (!turnFailed) throw new UserError(`the drill could not run: ${(error as Error).message}`);
  } finally {
    unfinished.delete(abort);
    await closed;
  }
  const history = new History(options.group, silentAfterSeconds * 1000);
  const lines = readFileSync(seam.session.file.path, 'utf8').split('\n');
  for (const fact of lines.flatMap((line) => parseFact(line) ?? [])) history.add(fact);
  return { thread, history };
}
