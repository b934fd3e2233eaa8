import type { Logger } from 'pino';
import type { Clock } from '../clock.js';
import { REFUSALS, type Refusal } from '../ingest/refusals.js';
import { explainStoreError } from '../store/errors.js';

const REPEAT_AFTER_MS = 10 * 60_000;
const MAX_REFUSALS = 100;

/** SQLite's codes for a statement that is wrong: ERROR, CONSTRAINT, MISMATCH and RANGE. */
const BAD_STATEMENT = new Set([1, 19, 20, 25]);

export function isSqliteError(error: unknown): error is { errcode: number } {
  return typeof (error as { errcode?: unknown } | undefined)?.errcode === 'number';
}

/** Whether the database or its disk has failed, as opposed to the code that used it. */
export function isStoreFault(error: unknown): boolean {
  return isSqliteError(error) && !BAD_STATEMENT.has(error.errcode & 0xff);
}

/** What is going wrong now. Each trouble is logged when it begins, now and then while it lasts, and when it ends. */
export class Troubles {
  private readonly current = new Map<string, { message: string; loggedAt: number }>();
  private readonly failing = new Set<string>();
  /** When each was logged. A refusal has no end to report, so it is forgotten after a while. */
  private readonly refusals = new Map<string, number>();

  constructor(
    private readonly log: Logger,
    private readonly clock: Clock,
    private readonly data: string,
  ) {}

  report(subject: string, message: string, level: 'warn' | 'error' = 'warn', details: object = {}): void {
    const now = this.clock.monotonic();
    const known = this.current.get(subject);
    if (known?.message === message && now - known.loggedAt < REPEAT_AFTER_MS) return;
    this.log[level](details, message);
    this.current.set(subject, { message, loggedAt: now });
  }

  /** A part of the service has thrown. The database is named only if the error came from there. */
  failed(part: string, error: unknown): void {
    const why = isStoreFault(error) ? explainStoreError(error, this.data) : String(error);
    this.report(part, `${part} failed: ${why}`, 'error', { err: error });
    this.failing.add(part);
  }

  failures(): { part: string; message: string }[] {
    return [...this.failing].map((part) => ({ part, message: this.of(part)! }));
  }

  resolve(subject: string): void {
    this.failing.delete(subject);
    if (this.current.delete(subject)) this.log.info(`${subject} works again`);
  }

  of(subject: string): string | null {
    return this.current.get(subject)?.message ?? null;
  }

  refuse(group: string, reason: Refusal, path: string): void {
    const message = `${group || 'a watched folder'}: ${REFUSALS[reason]}`;
    if (this.recentRefusals().includes(message) || this.refusals.size >= MAX_REFUSALS) return;
    this.refusals.set(message, this.clock.monotonic());
    // A file's name is the agent's to choose, so only its folder is logged.
    this.log.warn({ reason, folder: path.replace(/\/[^/]*\.jsonl$/, '') }, message);
  }

  recentRefusals(): string[] {
    for (const [message, loggedAt] of this.refusals)
      if (this.clock.monotonic() - loggedAt > REPEAT_AFTER_MS) this.refusals.delete(message);
    return [...this.refusals.keys()];
  }
}
