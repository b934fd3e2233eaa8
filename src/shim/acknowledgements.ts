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
  /**
   * Whether the log shows frames. `expected`: the filter is in force, but no frame has come. `absent`: an answer came
   * without one, so this Codex does not log them.
   */
  private frames: 'unknown' | 'expected' | 'shown' | 'absent' = 'unknown';
  private readonly warming = new Recent<string, true>(64);
  private readonly inFlight = new Recent<string, State>();
  /** The threads in the order in which Codex last spoke of them. */
  private readonly heard = new Recent<string, true>(64);
  /** The last data frame since a response ended or a connection was made. */
  private looseFrameAt = -Infinity;
  private unrecordedFrameAt: number | undefined;
  private frameRecordedAt = -Infinity;

  constructor(private readonly recorder: Recorder) {}

  filterInForce(): void {
    if (this.frames === 'unknown') this.frames = 'expected';
  }

  /**
   * A process whose socket is dead from the start never logs a frame. So once a real request leaves, the filter being
   * in force is taken as proof enough that frames would show.
   */
  aboutToWait(thread: string): void {
    if (this.frames === 'expected' && !this.warming.has(thread)) this.announce();
  }

  heardFrom(thread: string): void {
    this.heard.set(thread, true);
  }

  frameLine(isData: boolean): void {
    this.announce();
    if (!isData) return;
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
    this.announce();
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

  warmupBegan(thread: string): void {
    this.warming.set(thread, true);
  }

  /** `queuesBehind`: this Codex keeps the warm-up's socket, where the real request then waits without being logged. */
  warmupEnded(thread: string, queuesBehind: boolean): void {
    this.warming.delete(thread);
    if (!queuesBehind || this.inFlight.get(thread) !== 'sent') return this.ended(thread);
    this.aboutToWait(thread);
    if (this.frames === 'shown') this.recorder.record({ type: 'request_left', thread, transport: 'websocket' });
  }

  answered(thread: string): void {
    if (this.frames !== 'shown' && this.inFlight.get(thread) === 'sent') this.frames = 'absent';
    this.ended(thread);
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

  private announce(): void {
    if (this.frames !== 'shown') this.recorder.record({ type: 'frames' });
    this.frames = 'shown';
  }

  private acknowledgeByFrame(thread: string): void {
    const onSockets = [...this.inFlight.values()].filter((state) => state === 'sent' || state === 'frames_came');
    this.inFlight.set(thread, 'frames_came');
    this.frameRecordedAt = this.recorder.now;
    this.recorder.record({ type: 'acknowledged', thread, ambiguous: onSockets.length > 1 || undefined });
  }
}
