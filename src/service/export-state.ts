import type { Clock } from '../clock.js';
import { HOUR_MS } from '../time-units.js';

/** How the export has gone since the service started, as far as the notices need it. */
export class ExportState {
  /** The backend has taken the whole of a request. */
  hasWorked = false;
  private failure: string | undefined;
  private rejection: { at: number; why: string | undefined } | undefined;

  constructor(private readonly clock: Clock) {}

  /** What is wrong, if anything. As in the rule, rejected spans count for an hour, even if others are taken. */
  get trouble(): string | undefined {
    const { failure, rejection } = this;
    return failure ?? (rejection && this.clock.monotonic() - rejection.at < HOUR_MS ? rejection.why : undefined);
  }

  failed(why: string): void {
    this.failure = why;
  }

  /** The failure just noted has cost spans. */
  rejected(): void {
    this.rejection = { at: this.clock.monotonic(), why: this.failure };
  }

  worked(): void {
    this.hasWorked = true;
    this.failure = undefined;
  }
}
