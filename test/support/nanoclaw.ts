import { cpSync, mkdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempDir, write } from './files.js';
import { Queue } from './nanoclaw-queue.js';

export const PROVIDERS = 'container/agent-runner/src/providers';
export const BARREL = "// Providers register themselves.\n\nimport './codex.js';\n";

/** A folder laid out as a NanoClaw install with the Codex provider. */
export class NanoClawTree {
  readonly providers: string;

  constructor(
    barrel = BARREL,
    readonly root = tempDir(),
  ) {
    this.providers = join(root, PROVIDERS);
    cpSync(join(ROOT, 'test/support/programs/agent-runner'), join(this.providers, '..'), { recursive: true });
    write(join(this.providers, 'index.ts'), barrel);
    write(join(this.providers, 'codex.ts'), readFileSync(join(ROOT, 'test/support/programs/provider.ts')));
    write(join(this.root, 'container/agent-runner/package.json'), '{"type":"module"}');
    mkdirSync(join(this.root, 'data/v2-sessions'), { recursive: true });
  }

  group(agentGroupId: string, groupName: string, provider = 'codex') {
    write(
      join(this.root, 'groups', agentGroupId, 'container.json'),
      JSON.stringify({ agentGroupId, groupName, provider }),
    );
    return this;
  }

  session(group: string, session = 'sess-1') {
    const path = join(this.root, 'data/v2-sessions', group, session);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Leaves what NanoClaw does when a query runs. */
  active(group: string, at: number) {
    for (const file of [
      join(this.session(group), '.heartbeat'),
      join(this.session(group, '.codex-shared'), 'config.toml'),
    ]) {
      utimesSync(write(file, ''), new Date(at), new Date(at));
    }
  }

  /** Stores chat messages by number as already picked up, and returns the prompt that NanoClaw would make of each. */
  receive(group: string, messages: Record<number, string>) {
    const queue = new Queue(this.session(group));
    for (const [seq, text] of Object.entries(messages))
      queue.send(text, { seq: Number(seq), timestamp: '2027-01-02 15:04:05', status: 'completed' });
    return Object.entries(messages).map(
      ([seq, text]) => `<context timezone="UTC" />\n<message id="${seq}" sender="MARK_SENDER">${text}</message>`,
    );
  }
}
