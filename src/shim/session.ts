import { systemClock, type Clock } from '../clock.js';
import { JournalFile, newRunId, removeOldJournals } from './journal-file.js';
import { DEFAULT_TURN_TIMEOUT_SECONDS, Observer, type Header } from './observer.js';

const TICK_MS = 250;

export interface SessionOptions {
  folder: string;
  shim: Header['shim'];
  turnTimeoutSeconds?: number;
  stallAfterMs?: number;
  clock?: Clock;
}

/** Says why the shim cannot work. Only the error's code is shown, because a message could quote the wire. */
export function complain(what: string, error?: unknown): void {
  try {
    const code = error instanceof Error ? ` (${(error as NodeJS.ErrnoException).code ?? error.name})` : '';
    console.error(`turnwatch: ${what}${code}. Codex is not affected.`);
  } catch {
    // stderr is gone too.
  }
}

/** An observer with its journal and its timer. Nothing that goes wrong in here reaches the host. */
export class Session {
  readonly file: JournalFile;
  private readonly observer: Observer;
  private timer: NodeJS.Timeout | undefined;
  private readonly complaints = new Set<string>();
  private closed = false;

  constructor(private readonly options: SessionOptions) {
    const { folder, shim, turnTimeoutSeconds = DEFAULT_TURN_TIMEOUT_SECONDS, clock = systemClock } = options;
    const run = newRunId(clock.wall());
    const file = (this.file = new JournalFile(folder, run));
    const turnTimeoutMs = Math.round(turnTimeoutSeconds * 1000);
    this.observer = new Observer({ run, shim, turnTimeoutMs, stallAfterMs: options.stallAfterMs }, clock, (fact) =>
      file.add(fact),
    );
    this.observe(() => {});
    try {
      removeOldJournals(folder, clock.wall());
    } catch {
      // Another shim got there first, or the folder is out of reach. The next run tries again.
    }
  }

  observe(step: (observer: Observer) => void): void {
    try {
      step(this.observer);
    } catch (error) {
      // Whatever the step had yet to record is lost. The gap keeps the service from judging the turn as if it were whole.
      this.observer.skip();
      this.complainOnce('a bug in the shim made it miss something that Codex did', error);
    }
    try {
      this.file.flush();
      if (this.closed) this.file.close();
    } catch (error) {
      this.complainOnce(`cannot write the journal in ${this.options.folder}`, error);
    }
    if (this.timer || this.closed || !(this.observer.needsTicks || this.file.behind)) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.observe((observer) => observer.tick());
    }, TICK_MS).unref();
  }

  close(): void {
    this.closed = true;
    this.observe((observer) => observer.note({ type: 'closed' }));
  }

  private complainOnce(what: string, error: unknown): void {
    if (!this.complaints.has(what)) complain(what, error);
    this.complaints.add(what);
  }
}
