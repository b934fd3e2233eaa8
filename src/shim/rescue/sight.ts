import type { Fact } from '../../journal/facts.js';
import type { Machine } from './machine.js';

const holdOf = (fact: { hook: number } | { review: number }): string =>
  'hook' in fact ? `hook ${fact.hook}` : `review ${fact.review}`;

/** What the shim's facts say of the process, as far as the rules need it. Times are those of `performance.now()`. */
export class Sight {
  codexVersion: string | undefined;
  /** The turn's last progress, or its beginning. */
  progressAt = 0;
  /** When the turn's request left, for as long as it is certain that nothing has come back. */
  unacknowledgedSince: number | undefined;
  /** An HTTP request's departure names no thread, so beside a sub-agent the shim can only guess whose it is. */
  requestMayBeAnothers = false;
  /** The threads on which Codex has a turn open. */
  readonly busyThreads = new Set<string>();
  /** The kind of each item that has started and not completed. A command can outlast its turn. */
  readonly openItems = new Map<string, string>();
  private logsRequests = false;
  private logsFrames = false;
  /** Threads whose requests are the warm-up, which Codex gives up on by itself. */
  private readonly warming = new Set<string>();
  /** Threads that have a request in flight, or are between retries. */
  private readonly awaitingModel = new Set<string>();
  /** For each thread, the kind of each tool, hook and review that has begun since its last request, and is still open. */
  private readonly awaited = new Map<string, Map<string, string>>();

  constructor(private readonly machine: Machine) {}

  read(fact: Fact): void {
    switch (fact.type) {
      case 'codex':
        this.codexVersion = fact.version;
        this.warming.clear();
        break;
      case 'log':
        this.logsRequests = true;
        break;
      case 'frames':
        this.logsFrames = true;
        break;
      case 'warmup':
        if (fact.done) this.warming.delete(fact.thread);
        else this.warming.add(fact.thread);
        break;
      case 'turn_started':
        this.busyThreads.add(fact.thread);
        this.awaited.set(fact.thread, new Map());
        break;
      case 'item_started':
        this.openItems.set(fact.item, fact.kind);
        this.awaited.get(fact.thread)?.set(fact.item, fact.kind);
        break;
      case 'item_completed':
        this.openItems.delete(fact.item);
        this.awaited.get(fact.thread)?.delete(fact.item);
        break;
      case 'hook_started':
      case 'review_started':
        this.awaited.get(fact.thread)?.set(holdOf(fact), 'hold');
        break;
      case 'hook_completed':
      case 'review_completed':
        this.awaited.get(fact.thread)?.delete(holdOf(fact));
        break;
      case 'request':
        // An HTTP request has this fact only once its headers are in.
        this.requestLeft(fact.thread, fact.transport === 'websocket' && this.logsFrames);
        break;
      case 'request_left':
        this.requestLeft(fact.thread, true);
        if (fact.thread === this.machine.thread)
          this.requestMayBeAnothers = fact.transport === 'http' && this.busyThreads.size > 1;
        break;
      case 'acknowledged':
      case 'request_failed':
      case 'request_withdrawn':
        this.heardFrom(fact.thread);
        break;
      case 'frame':
        // A frame names no thread, so any frame could be the turn's.
        this.unacknowledgedSince = undefined;
        break;
      case 'response':
        if (this.warming.has(fact.thread)) return;
        this.responseEnded(fact.thread);
        this.progressOn(fact.thread);
        break;
      case 'turn_completed':
        this.busyThreads.delete(fact.thread);
        this.awaited.delete(fact.thread);
        this.responseEnded(fact.thread);
        break;
      case 'progress':
        if (fact.model !== undefined) this.heardFrom(fact.thread);
        else if (!this.isAwaitedOutput(fact.thread)) return;
        this.progressOn(fact.thread);
        break;
      default:
    }
  }

  private requestLeft(thread: string, acknowledgementWillShow: boolean): void {
    if (this.warming.has(thread)) return;
    this.awaitingModel.add(thread);
    this.awaited.get(thread)?.clear();
    if (thread === this.machine.thread && acknowledgementWillShow) this.unacknowledgedSince ??= performance.now();
  }

  private heardFrom(thread: string): void {
    if (thread !== this.machine.thread) return;
    this.unacknowledgedSince = undefined;
    this.requestMayBeAnothers = false;
  }

  private responseEnded(thread: string): void {
    this.awaitingModel.delete(thread);
    this.heardFrom(thread);
  }

  private awaits(thread: string): string[] {
    return [...(this.awaited.get(thread)?.values() ?? [])];
  }

  private waitsForModelOrHold(thread: string): boolean {
    return this.awaitingModel.has(thread) || this.awaits(thread).includes('hold');
  }

  /** A background command can print for ever while the turn hangs on something else. Only Codex's log shows on what. */
  private isAwaitedOutput(thread: string): boolean {
    if (!this.logsRequests || this.waitsForModelOrHold(thread)) return false;
    const tools = this.awaits(thread);
    return tools.length === 0 || tools.includes('command') || ![...this.openItems.values()].includes('command');
  }

  /** A sub-agent's progress is the turn's too, unless the turn waits for the model, a hook or a review. */
  private progressOn(thread: string): void {
    const own = this.machine.thread;
    if (own && (thread === own || !this.waitsForModelOrHold(own))) this.progressAt = performance.now();
  }
}
