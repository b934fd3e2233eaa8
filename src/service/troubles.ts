import type { Logger } from 'pino';
import type { Clock } from '../clock.js';
import { REFUSALS, type Refusal } from '../ingest/refusals.js';

const REPEAT_AFTER_MS = 10 * 60_000;
const MAX_REFUSALS = 100;

/** What is going wrong now. Each trouble is logged when it begins, now and then while it lasts, and when it ends. */
export class Troubles {
  private readonly current = new Map<string, { message: string; loggedAt: number }>();
  /** When each was logged. A refusal has no end to report, so it is forgotten after a while. */
  private readonly refusals = new Map<string, number>();

  constructor(
    private readonly log: Logger,
    private readonly clock: Clock,
  ) {}

  report(subject: string, message: string, level: 'warn' | 'error' = 'warn', details: object = {}): void {
    const now = this.clock.monotonic();
    const known = this.current.get(subject);
    if (known?.message === message && now - known.loggedAt < REPEAT_AFTER_MS) return;
    this.log[level](details, message);
    this.current.set(subject, { message, loggedAt: now });
  }

  resolve(subject: string): void {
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
