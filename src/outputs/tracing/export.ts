import type { Clock } from '../../clock.js';
import type { ExportQueue } from '../../store/export-queue.js';
import type { Lookup } from '../../store/lookup.js';
import { HOUR_MS } from '../../time-units.js';
import type { Backend, Reply } from './backend.js';
import { spansOf, type Span } from './spans.js';

const TURNS_PER_BATCH = 100;
const SPANS_PER_REQUEST = 1000;
const IDLE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
/** The longest that a turn is set aside for, and the longest `Retry-After` that is honoured. */
const LONGEST_WAIT_MS = HOUR_MS;

/** Turns on their way, in one request or several. */
interface Batch {
  keys: number[];
  /** What the backend has yet to answer for. */
  spans: Span[];
  /** How often the backend has broken over its first turn. */
  setbacks: number;
  refused: boolean;
}

export interface ExportEvents {
  exported(turns: number): void;
  /** Spans that the backend will not have. It follows the `failed` that says why. */
  rejected(spans: number): void;
  /** `message` is for the operator. */
  failed(message: string): void;
  recovered(): void;
}

/** Sends ended turns to the backend. A turn leaves the queue only when the backend has answered for all of it. */
export class SpanExport {
  private batch: Batch | undefined;
  private failuresInARow = 0;
  /** Until the backend has taken a request, turns go one by one: a batch that it refuses cannot be sent again. */
  private trusted = false;
  private spansPerRequest = SPANS_PER_REQUEST;

  constructor(
    private readonly queue: ExportQueue,
    private readonly lookup: Lookup,
    private readonly backend: Backend,
    private readonly clock: Clock,
    private readonly events: ExportEvents,
  ) {}

  /** Sends one request, and returns how long to pause before the next. */
  async step(): Promise<number> {
    this.finishBatch();
    const batch = (this.batch ??= this.nextBatch());
    if (!batch) return IDLE_MS;
    const spans = batch.spans.slice(0, this.spansPerRequest);
    const pause = this.takeReply(batch, spans.length, await this.backend.send(spans));
    this.finishBatch();
    return pause;
  }

  private nextBatch(): Batch | undefined {
    this.queue.sendTo(this.backend.fingerprint);
    let batch: Batch | undefined;
    for (const { key, setbacks } of this.queue.due(this.clock.monotonic(), this.trusted ? TURNS_PER_BATCH : 1)) {
      const found = this.lookup.byKey(key);
      const spans = found ? spansOf(found) : [];
      // A turn over which the backend has broken goes alone, so that it holds up no other.
      const alone = setbacks > 0 || batch?.setbacks;
      if (batch && (alone || batch.spans.length + spans.length > this.spansPerRequest)) break;
      batch ??= { keys: [], spans: [], setbacks, refused: false };
      batch.keys.push(key);
      batch.spans = batch.spans.concat(spans);
    }
    return batch;
  }

  /** On a full disk this throws, and nothing more is sent until it has worked. */
  private finishBatch(): void {
    const { batch } = this;
    if (!batch || batch.spans.length > 0) return;
    this.queue.finish(batch.keys, batch.refused ? 'refused' : 'exported');
    if (!batch.refused) this.events.exported(batch.keys.length);
    this.batch = undefined;
  }

  /** `sent` is the number of spans that the request held. Returns the pause before the next. */
  private takeReply(batch: Batch, sent: number, reply: Reply): number {
    switch (reply.result) {
      case 'acknowledged':
        this.events.recovered();
        return this.accepted(batch, sent);
      case 'partial':
        this.report(reply.why, 'the rest cannot be sent again');
        this.events.rejected(Math.min(sent, reply.rejectedSpans));
        return this.accepted(batch, sent);
      case 'too_large':
        // One span that is too large says nothing about how many of the usual size would pass.
        this.spansPerRequest = sent > 1 ? Math.ceil(sent / 2) : SPANS_PER_REQUEST;
        if (sent === 1) return this.refused(batch, sent, reply.why);
        this.report(reply.why, 'they are sent again in smaller requests');
        return 0;
      case 'refused':
        return this.refused(batch, sent, reply.why);
      case 'failed':
        this.setAside(batch);
        this.report(reply.why, 'they are kept and sent again');
        return this.backOff();
      case 'unavailable':
        this.report(reply.why, 'they are kept and sent again');
        return Math.max(this.backOff(), Math.min(LONGEST_WAIT_MS, reply.retryAfterMs ?? 0));
    }
  }

  private accepted(batch: Batch, sent: number): number {
    batch.spans.splice(0, sent);
    this.failuresInARow = 0;
    this.trusted = true;
    return 0;
  }

  private refused(batch: Batch, sent: number, why: string): number {
    batch.spans.splice(0, sent);
    batch.refused = true;
    this.report(why, 'they are sent again only if the export settings change');
    this.events.rejected(sent);
    return this.backOff();
  }

  /** The batch's turns will be tried one by one. If it was one turn already, that one lets the others go first. */
  private setAside({ keys, setbacks }: Batch): void {
    this.batch = undefined;
    if (keys.length === 1)
      this.queue.postpone(keys[0]!, this.clock.monotonic() + Math.min(LONGEST_WAIT_MS, 2000 * 2 ** setbacks));
  }

  private backOff(): number {
    this.trusted = false;
    return Math.min(LONGEST_PAUSE_MS, 500 * 2 ** ++this.failuresInARow);
  }

  private report(why: string, next: string): void {
    this.events.failed(`the trace backend did not take the spans (${why}); ${next}`);
  }
}
