import type { ChildProcess } from 'node:child_process';
import { fields, text } from '../../json.js';
import { beforeCall } from '../child.js';
import type { Observer } from '../observer.js';
import { complain, Session } from '../session.js';
import { LogWrapper } from './log-wrapper.js';
import { readPrompt } from './prompt.js';
import { Seam, seams } from '../seam.js';

export interface Query {
  push(...args: unknown[]): unknown;
  abort(...args: unknown[]): unknown;
  events: AsyncIterable<unknown> & { next(...args: unknown[]): Promise<IteratorResult<unknown>> };
}

/** NanoClaw's own timer, in its wording and that of its forks. Codex's errors begin with other words. */
const CLIENT_TIMER = /^(codex )?turn\b.{0,40}\b(timed out|timeout|idle|stalled|inactiv|no activity)/i;

export function openSession(): Session {
  return new Session({ folder: process.env.TURNWATCH_JOURNALS || '/workspace/.turnwatch', shim: 'nanoclaw' });
}

/** Leaves word for `turnwatch doctor` that NanoClaw has changed. */
export function switchOff(session: Session): void {
  complain("NanoClaw's Codex provider has changed shape, so it is not watched");
  session.observe((observer) => observer.note({ type: 'disabled' }));
  session.close();
}

/** Watches one query of NanoClaw's provider: its app-server process, its follow-ups and its verdict. */
export class QueryWatch {
  private seam: Seam | undefined;
  /** Follow-ups can be pushed before the query spawns Codex. */
  private readonly early: ((observer: Observer) => void)[] = [];

  constructor(prompt: unknown) {
    this.observe((observer) => observer.note({ type: 'prompt', ...readPrompt(text(prompt)) }));
  }

  spawn(spawnServer: () => unknown): unknown {
    const wrapper = new LogWrapper();
    const seam = (this.seam = this.seam?.replacing ? this.seam : new Seam(openSession()));
    const { session } = seam;
    for (const step of this.early.splice(0)) session.observe(step);
    let server: unknown;
    try {
      server = wrapper.around(spawnServer);
    } catch (error) {
      wrapper.remove();
      session.observe((observer) => observer.note({ type: 'exit', spawned: false }));
      session.close();
      throw error;
    }
    try {
      const child = fields(server).process as ChildProcess;
      child.once('close', () => wrapper.remove());
      seam.watch(child);
      seams.set(server as object, seam);
    } catch {
      switchOff(session);
    }
    return server;
  }

  /** `resume` is called each time NanoClaw asks for an event, which is when the provider's own code runs. */
  attach(query: Query, resume: () => void): void {
    beforeCall(query, 'push', (message) =>
      this.observe((observer) => {
        const { messages, task } = readPrompt(text(message));
        observer.followUp(text(message), messages, task);
      }),
    );
    beforeCall(query, 'abort', () => this.observe((observer) => observer.note({ type: 'verdict', verdict: 'abort' })));
    const next = query.events.next.bind(query.events);
    query.events.next = (...args) => {
      resume();
      const result = next(...args);
      // NanoClaw gets the very same promise, and handles its rejection as before.
      result.then(
        (step) => this.event(step.value),
        () => {},
      );
      return result;
    };
  }

  private event(value: unknown): void {
    const event = fields(value);
    if (event.type === 'result') this.observe((observer) => observer.note({ type: 'client_result' }));
    if (event.type !== 'error') return;
    const verdict = CLIENT_TIMER.test(text(event.message)) ? 'timeout' : 'error';
    this.observe((observer) => observer.note({ type: 'verdict', verdict }));
  }

  private observe(step: (observer: Observer) => void): void {
    if (this.seam) this.seam.session.observe(step);
    else this.early.push(step);
  }
}
