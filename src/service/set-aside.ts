import type { Logger } from 'pino';
import type { WatchedFile } from '../ingest/entries.js';
import type { StoredRun } from '../store/runs.js';
import { isSqliteError } from './troubles.js';

/** One bug can meet thousands of journals. */
const MAX_LOGGED = 20;

const nameOf = ({ scope, run }: StoredRun): string => `${scope}/${run.state.id}`;

/** The runs that have met a bug in turnwatch. They are neither read nor judged until the service starts again. */
export class SetAside {
  private readonly runs = new Set<string>();
  private logged = 0;

  constructor(private readonly log: Logger) {}

  has(run: StoredRun): boolean {
    return this.runs.size > 0 && this.runs.has(nameOf(run));
  }

  add(run: StoredRun | undefined, file: WatchedFile | undefined, error: unknown): void {
    this.report(error, { group: run?.scope ?? file?.group.scope, run: run?.run.state.id });
    if (run) this.runs.add(nameOf(run));
    file?.group.refuse(file, 'set_aside');
  }

  /** An error from the database is not one journal's fault, and is thrown on. */
  report(error: unknown, details: object = {}): void {
    if (isSqliteError(error)) throw error;
    if (this.logged++ < MAX_LOGGED) this.log.error({ ...details, err: error }, 'a journal ran into a bug in turnwatch');
  }
}
