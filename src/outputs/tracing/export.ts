import type { Clock } from '../../clock.js';
import type { ExportQueue } from '../../store/export-queue.js';
import type { Lookup } from '../../store/lookup.js';
import type { Backend, Reply } from './backend.js';
import { spansOf, type Span } from './spans.js';

const TURNS_PER_BATCH = 100;
const SPANS_PER_REQUEST = 1000;
const IDLE_MS = 1000;
const LONGEST_OUTAGE_PAUSE_MS = 30_000;
const LONGEST_REFUSAL_PAUSE_MS = 3600_000;

interface Parcel {
  key: number;
  refusals: number;
  spans: Span[];
}

export interface ExportEvents {
  exported(turns: number): void;
  failed(why: string): void;
}

/** Sends ended turns to the backend. A turn leaves the queue only when the backend has acknowledged all of it. */
export class SpanExport {
  private outages = 0;
  private acknowledged: number[] = [];

  constructor(
    private readonly queue: ExportQueue,
    private readonly lookup: Lookup,
    private readonly backend: Backend,
    private readonly clock: Clock,
    private readonly events: ExportEvents,
  ) {}

  /** Sends one batch, and returns how long to pause before the next. */
  async step(): Promise<number> {
    this.markAcknowledged();
    const batch = this.nextBatch();
    if (batch.length === 0) return IDLE_MS;
    const available = await this.deliver(batch);
    this.outages = available ? 0 : this.outages + 1;
    return available ? 0 : Math.min(LONGEST_OUTAGE_PAUSE_MS, 500 * 2 ** this.outages);
  }

  /** On a full disk this throws, and nothing more is sent until it has worked. */
  private markAcknowledged(): void {
    if (this.acknowledged.length === 0) return;
    this.queue.acknowledge(this.acknowledged);
    this.events.exported(this.acknowledged.splice(0).length);
  }

  private nextBatch(): Parcel[] {
    const batch: Parcel[] = [];
    let spanCount = 0;
    for (const { key, refusals } of this.queue.due(this.clock.monotonic(), TURNS_PER_BATCH)) {
      const found = this.lookup.byKey(key);
      const spans = found ? spansOf(found) : [];
      // A turn that was refused before goes alone, so that it takes no other turn down with it.
      if (batch.length > 0 && (refusals > 0 || spanCount + spans.length > SPANS_PER_REQUEST)) break;
      batch.push({ key, refusals, spans });
      spanCount += spans.length;
      if (refusals > 0) break;
    }
    return batch;
  }

  /** Halves a refused batch until the turn at fault stands alone. Returns false if the backend is unavailable. */
  private async deliver(batch: Parcel[]): Promise<boolean> {
    const reply = await this.send(batch.flatMap(({ spans }) => spans));
    if (reply.result === 'acknowledged') {
      this.acknowledged = batch.map(({ key }) => key);
      this.markAcknowledged();
      return true;
    }
    this.events.failed(reply.why);
    if (reply.result === 'unavailable') return false;
    if (batch.length > 1) {
      const half = Math.ceil(batch.length / 2);
      return (await this.deliver(batch.slice(0, half))) && this.deliver(batch.slice(half));
    }
    const { key, refusals } = batch[0]!;
    this.queue.refuse(key, this.clock.monotonic() + Math.min(LONGEST_REFUSAL_PAUSE_MS, 2000 * 2 ** refusals));
    return true;
  }

  private async send(spans: Span[]): Promise<Reply> {
    for (let start = 0; start < spans.length; start += SPANS_PER_REQUEST) {
      const reply = await this.backend.send(spans.slice(start, start + SPANS_PER_REQUEST));
      if (reply.result !== 'acknowledged') return reply;
    }
    return { result: 'acknowledged' };
  }
}
