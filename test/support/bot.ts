import { join } from 'node:path';
import { answer } from '../../src/ingest/queues/answer.js';
import type { ServiceOptions } from '../../src/service/service.js';
import { Harness } from './harness.js';
import type { Journal } from './journal.js';
import { Queue } from './nanoclaw-queue.js';
import { NanoClawTree } from './nanoclaw.js';

/** The service on an injected clock, watching a NanoClaw install with real queue databases. */
export class Bot extends Harness {
  /** The session folders that the service has read, in order. */
  readonly reads: string[];
  readonly tree: NanoClawTree;

  constructor(options: Partial<ServiceOptions> = {}) {
    const tree = new NanoClawTree().group('ag-1', 'Family').group('ag-2', 'Work', 'claude');
    const reads: string[] = [];
    super({
      nanoclaw: [tree.root],
      queueReader: () => ({
        read: (request) => (reads.push(request.folder), Promise.resolve(answer(request))),
        lastReadMs: 0,
        close() {},
      }),
      ...options,
    });
    this.tree = tree;
    this.reads = reads;
  }

  queue(group = 'ag-1', session = 'sess-1') {
    return new Queue(this.tree.session(group, session), () => this.clock.wallMs);
  }

  journalPath(queue: Queue, journal: Journal) {
    return join(queue.folder, '.turnwatch', `${journal.run}.jsonl`);
  }

  /** Plays one query in a session, from now on. All of a session's queries resume one thread. */
  query(queue: Queue, script: (journal: Journal) => unknown) {
    const journal = this.journal();
    journal.thread = '01a2d6b8-ade4-7c72-9790-c24adbfc4aa3';
    script(journal);
    return this.play(journal, '', this.journalPath(queue, journal));
  }

  /** The list, as `#2 lost resend`. */
  waiting() {
    return this.service.waiting.list().map(({ message, state, advice }) => `#${message} ${state} ${advice}`);
  }
}
