import { join } from 'node:path';
import { ROOT } from './files.js';
import { Queue } from './nanoclaw-queue.js';
import type { NanoClawTree } from './nanoclaw.js';
import { BUN, launch, type Started } from './processes.js';

/** One session's queue and its container, which is the poll loop under Bun. Kill it before the test ends. */
export class Host extends Queue {
  readonly journals: string;
  container: Started | undefined;

  constructor(
    private readonly tree: NanoClawTree,
    group: string,
    session = 'sess-1',
  ) {
    super(tree.session(group, session));
    this.journals = join(this.folder, '.turnwatch');
  }

  /** `env` is that of `offlineCodex`. */
  start(env: NodeJS.ProcessEnv, turnTimeoutMs = 60_000) {
    const settings = {
      TEST_WORKSPACE: this.folder,
      TEST_CLIENT: join(ROOT, 'dist/drill/client.js'),
      TEST_TURN_TIMEOUT_MS: String(turnTimeoutMs),
      TURNWATCH_JOURNALS: this.journals,
    };
    const entry = join(this.tree.root, 'container/agent-runner/src/index.ts');
    // A process group of its own stands for the container, so that a kill takes Codex too.
    return (this.container = launch(BUN, [entry], { env: { ...settings, ...env }, detached: true }));
  }

  async kill() {
    const { container } = this;
    this.container = undefined;
    if (!container || container.child.exitCode !== null) return;
    process.kill(-container.child.pid!, 'SIGKILL');
    await container.ended;
  }
}
