import type { Logger } from 'pino';
import type { Clock } from '../clock.js';

const REPEAT_AFTER_MS = 10 * 60_000;
const MAX_REMEMBERED = 100;

/** What is going wrong now. Each trouble is logged when it begins, now and then while it lasts, and when it ends. */
export class Troubles {
  private readonly current = new Map<string, { message: string; loggedAt: number; seenAt: number }>();

  constructor(
    private readonly log: Logger,
    private readonly clock: Clock,
  ) {}

  report(subject: string, message: string, level: 'warn' | 'error' = 'warn', details: object = {}): void {
    const now = this.clock.monotonic();
    const known = this.current.get(subject);
    if (!known && this.current.size >= MAX_REMEMBERED && subject.startsWith('refused')) return;
    const isNews = known?.message !== message || now - known.loggedAt >= REPEAT_AFTER_MS;
    if (isNews) this.log[level](details, message);
    this.current.set(subject, { message, loggedAt: isNews ? now : known.loggedAt, seenAt: now });
  }

  resolve(subject: string): void {
    if (this.current.delete(subject)) this.log.info(`${subject} works again`);
  }

  of(subject: string): string | null {
    return this.current.get(subject)?.message ?? null;
  }

  /** Refusals have no end to report, so each is forgotten when it has not happened for a while. */
  recentRefusals(): string[] {
    const refusals = [...this.current].filter(([subject]) => subject.startsWith('refused'));
    const isOver = (seenAt: number): boolean => this.clock.monotonic() - seenAt > REPEAT_AFTER_MS;
    for (const [subject, { seenAt }] of refusals) if (isOver(seenAt)) this.current.delete(subject);
    return refusals.filter(([, { seenAt }]) => !isOver(seenAt)).map(([, { message }]) => message);
  }
}
