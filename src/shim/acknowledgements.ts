import { Recent } from './recent.js';
import type { Recorder } from './recorder.js';

const FRAME_FACT_EVERY_MS = 1000;
/** One task in Codex logs a request and another its frames, so the first frame can be logged this much sooner. */
const OVERTAKES_BY_MS = 2000;

/** `left`: an HTTP request with no headers yet. `sent`: a WebSocket request with no frame yet. */
type State = 'left' | 'sent' | 'frames_came' | 'headers_came';

/**
 * Decides when each thread's request to the model has been acknowledged. Frames name no thread, so where there is
 * doubt a request counts as acknowledged: a missed early warning costs less than a false one.
 */
export class Acknowledgements {
  private visible = false;
  private readonly inFlight = new Recent<string, State>();
  /** The threads in the order in which Codex last spoke of them. */
  private readonly heard = new Recent<string, true>(64);
  /** The last data frame since a response ended or a connection was made. */
  private looseFrameAt = -Infinity;
  private unrecordedFrameAt: number | undefined;
  private frameRecordedAt = -Infinity;

  constructor(private readonly recorder: Recorder) {}

  /** The log has shown a line that only the frame filter lets through. */
  filterShown(): void {
    if (!this.visible) this.recorder.record({ type: 'frames' });
    this.visible = true;
  }

  heardFrom(thread: string): void {
    this.heard.set(thread, true);
  }

  dataFrame(): void {
    const { now } = this.recorder;
    this.looseFrameAt = now;
    const waiting: string[] = [];
    for (const [thread, state] of this.inFlight) {
      if (state === 'sent') waiting.push(thread);
      else if (state === 'frames_came') this.unrecordedFrameAt = now;
    }
    for (const thread of waiting) this.acknowledgeByFrame(thread);
  }

  connected(): void {
    this.looseFrameAt = -Infinity;
  }

  sentOnWebSocket(thread: string, sentAt: number): void {
    this.inFlight.set(thread, 'sent');
    if (this.looseFrameAt >= sentAt - OVERTAKES_BY_MS) this.acknowledgeByFrame(thread);
  }

  /** The line names no thread. A request follows straight on its prompt, its tool's result or its last failure. */
  leftOverHttp(): void {
    const latestFirst = [...this.heard.keys()].reverse();
    const thread = latestFirst.find((candidate) => !this.inFlight.has(candidate));
    if (!thread) return;
    this.inFlight.set(thread, 'left');
    this.recorder.record({ type: 'request_left', thread, transport: 'http' });
  }

  /** Codex names the thread of an HTTP request once it has its headers or has failed. */
  namedOverHttp(thread: string): void {
    if (this.inFlight.get(thread) === 'left') return;
    const mistaken = [...this.inFlight].findLast(([, state]) => state === 'left')?.[0];
    if (!mistaken) return;
    this.inFlight.delete(mistaken);
    this.recorder.record({ type: 'request_withdrawn', thread: mistaken });
  }

  headersCame(thread: string): void {
    this.inFlight.set(thread, 'headers_came');
    this.recorder.record({ type: 'acknowledged', thread });
  }

  /** `queuesBehind`: this Codex keeps the warm-up's socket, where the real request then waits without being logged. */
  warmupEnded(thread: string, queuesBehind: boolean): void {
    if (queuesBehind && this.visible && this.inFlight.get(thread) === 'sent')
      this.recorder.record({ type: 'request_left', thread, transport: 'websocket' });
    else this.ended(thread);
  }

  ended(thread: string): void {
    this.inFlight.delete(thread);
    this.looseFrameAt = -Infinity;
    if (this.inFlight.size === 0) this.unrecordedFrameAt = undefined;
  }

  /** Records the time of the latest frame, unless one was recorded within the last second. */
  recordFrame(): void {
    const { now } = this.recorder;
    if (this.unrecordedFrameAt === undefined || now - this.frameRecordedAt < FRAME_FACT_EVERY_MS) return;
    this.recorder.record({ type: 'frame', at: this.unrecordedFrameAt });
    this.unrecordedFrameAt = undefined;
    this.frameRecordedAt = now;
  }

  private acknowledgeByFrame(thread: string): void {
    const onSockets = [...this.inFlight.values()].filter((state) => state === 'sent' || state === 'frames_came');
    this.inFlight.set(thread, 'frames_came');
    this.frameRecordedAt = this.recorder.now;
    this.recorder.record({ type: 'acknowledged', thread, ambiguous: onSockets.length > 1 || undefined });
  }
}
