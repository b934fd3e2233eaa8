import { Recent } from './recent.js';

/**
 * The threads that Codex has named, and which of them have a turn under way.
 *
 * A `review/start` runs as a hidden turn on a hidden thread. Its `turn/started` and its log lines carry the hidden ids,
 * while its items and its end carry the client's. This class gives them all the client's.
 */
export class Threads {
  /** Each thread with a turn under way, and the last `turn/start` that it was sent during that turn. */
  readonly busy = new Map<string, number | undefined>();
  private readonly named = new Recent<string, true>();
  /** Each thread with a review under way, and the id that the client has for the review. */
  private readonly reviews = new Map<string, string | undefined>();
  private readonly hidden = new Recent<string, string>();

  vouchFor(thread: string): void {
    this.named.set(thread, true);
  }

  isNamed(thread: string): boolean {
    return this.named.has(thread);
  }

  reviewBegan(thread: string, turn?: string): void {
    this.reviews.set(thread, turn);
  }

  turnStarted(thread: string, turn: string): void {
    this.busy.set(thread, this.busy.get(thread));
    const review = this.reviews.get(thread);
    if (review) this.hidden.set(turn, review);
  }

  turnEnded(thread: string): void {
    this.busy.delete(thread);
    this.reviews.delete(thread);
  }

  clientTurn(turn: string): string {
    return this.hidden.get(turn) ?? turn;
  }

  /** Nothing links a hidden thread to its review, so it is claimed only when nothing else is running. */
  clientThread(logged: string): string {
    if (this.named.has(logged)) return logged;
    const [reviewed] = this.reviews.keys();
    if (reviewed && this.busy.size === 1 && !this.hidden.has(logged)) this.hidden.set(logged, reviewed);
    return this.hidden.get(logged) ?? logged;
  }
}
