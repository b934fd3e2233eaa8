import type { Clock } from '../clock.js';
import type { Fact, Observation } from '../journal/facts.js';

const PROGRESS_EVERY_MS = 1000;
const HEARTBEAT_EVERY_MS = 5000;
/** By then every report of one failure is in, and a heartbeat lets the service count the retry. */
const HEARTBEAT_AFTER_FAILURE_MS = 1250;
const FAILURE_REPORTS = new Set<Observation['type']>(['request_failed', 'retry_logged', 'error', 'fallback_warning']);

type Progress = Extract<Observation, { type: 'progress' }>;

/** Numbers and stamps facts, coalesces progress, and decides when a heartbeat is due. */
export class Recorder {
  /** Milliseconds since the journal began, as of the bytes being read. */
  now = 0;
  private readonly origin: number;
  private next = 0;
  private heartbeatAt = 0;
  private failureAt = -Infinity;
  private readonly held = new Map<string, Progress>();
  private readonly lastProgressAt = { model: -Infinity, tool: -Infinity };

  constructor(
    private readonly clock: Clock,
    private readonly write: (fact: Fact) => void,
  ) {
    this.origin = clock.monotonic();
  }

  readClock(): void {
    this.now = Math.round(this.clock.monotonic() - this.origin);
  }

  get wall(): number {
    return Math.round(this.clock.wall());
  }

  record(observation: Observation): void {
    // Held progress goes first, so that the journal keeps the order in which things happened.
    this.releaseAll();
    this.stamp(observation);
    if (FAILURE_REPORTS.has(observation.type)) this.failureAt = this.now;
    const failureIsFresh = this.now < this.failureAt + HEARTBEAT_AFTER_FAILURE_MS;
    this.heartbeatAt = this.now + (failureIsFresh ? HEARTBEAT_AFTER_FAILURE_MS : HEARTBEAT_EVERY_MS);
  }

  /** The model's output and a tool's are held apart, because a tool's is no progress while the model is awaited. */
  progress(thread: string, turn: string, fromModel: boolean): void {
    this.releaseOld();
    const { now } = this;
    const source = fromModel ? 'model' : 'tool';
    const key = `${source} ${turn}`;
    const model = fromModel ? now : undefined;
    const progress = this.held.get(key) ?? { type: 'progress', thread, turn, first: now, last: now, model };
    progress.last = now;
    this.held.set(key, progress);
    // The end of a silence is news, and is not held back.
    if (now - this.lastProgressAt[source] >= PROGRESS_EVERY_MS) this.releaseAll();
    this.lastProgressAt[source] = now;
  }

  tick(anythingOpen: boolean): void {
    this.releaseOld();
    if (anythingOpen && this.now >= this.heartbeatAt) this.record({ type: 'heartbeat' });
  }

  skip(): void {
    this.next++;
  }

  get holdsProgress(): boolean {
    return this.held.size > 0;
  }

  private releaseOld(): void {
    for (const [key, progress] of this.held) {
      if (this.now - progress.first < PROGRESS_EVERY_MS) return;
      this.release(key, progress);
    }
  }

  private releaseAll(): void {
    for (const [key, progress] of this.held) this.release(key, progress);
  }

  private release(key: string, progress: Progress): void {
    this.held.delete(key);
    this.stamp(progress);
    this.heartbeatAt = Math.max(this.heartbeatAt, this.now + HEARTBEAT_AFTER_FAILURE_MS * 2);
  }

  private stamp(observation: Observation): void {
    this.write({ ...observation, n: this.next++, wall: this.wall, mono: this.now });
  }
}
