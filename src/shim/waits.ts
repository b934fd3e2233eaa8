import { HOOK_EVENTS, HOOK_STATUSES, MCP_STATUSES, REVIEW_STATUSES } from '../journal/format.js';
import { fields, name, oneOf, text, type Fields } from '../json.js';
import { reasonFor } from './causes.js';
import { Recent } from './recent.js';
import type { Recorder } from './recorder.js';
import type { ItemIds } from './tools.js';

/** Reads the notifications about what holds a turn up or changes it: hooks, reviews, safety checks and missing tools. */
export class Waits {
  /** The numbers of the hooks and reviews that are running. A hook's id holds a path, and repeats with each run. */
  private readonly running = new Recent<string, number[]>();
  private begun = 0;
  private readonly stoppedByReviewer = new Set<string>();

  constructor(
    private readonly recorder: Recorder,
    private readonly ids: ItemIds,
  ) {}

  /** Returns whether the notification was one of these. */
  read(method: string, thread: string | undefined, turn: string | undefined, params: Fields): boolean {
    if (method === 'mcpServer/startupStatus/updated') this.mcpServer(thread, params);
    else if (method === 'warning' || method === 'guardianWarning') this.warning(thread, text(params.message));
    else if (!thread) return false;
    else if (method === 'hook/started' || method === 'hook/completed')
      this.hook(thread, turn, fields(params.run), method === 'hook/started');
    else if (!turn) return false;
    else if (method === 'item/autoApprovalReview/started' || method === 'item/autoApprovalReview/completed')
      this.review(thread, turn, params, method.endsWith('started'));
    else if (method === 'model/safetyBuffering/updated') this.recorder.record({ type: 'safety_check', thread, turn });
    else if (method === 'model/rerouted')
      this.recorder.record({ type: 'rerouted', thread, turn, model: name(params.toModel) });
    else return false;
    return true;
  }

  /** Whether the reviewer said that it was stopping the turn that has now ended. Codex may give no error for that. */
  takeReviewerStop(thread: string): boolean {
    return this.stoppedByReviewer.delete(thread);
  }

  private numberOf(key: string, started: boolean): number {
    const numbers = this.running.get(key) ?? [];
    if (started) this.running.set(key, [...numbers, ++this.begun]);
    else if (numbers.length > 1) this.running.set(key, numbers.slice(1));
    else this.running.delete(key);
    return started ? this.begun : (numbers[0] ?? ++this.begun);
  }

  private hook(thread: string, turn: string | undefined, run: Fields, started: boolean): void {
    if (run.executionMode === 'async') return;
    const hook = this.numberOf(`${thread} ${turn} ${text(run.id)}`, started);
    const about = { thread, turn, hook, event: oneOf(HOOK_EVENTS, run.eventName) ?? 'other' };
    const status = oneOf(HOOK_STATUSES, run.status) ?? 'failed';
    this.recorder.record(started ? { type: 'hook_started', ...about } : { type: 'hook_completed', ...about, status });
  }

  private review(thread: string, turn: string, params: Fields, started: boolean): void {
    const review = this.numberOf(`${thread} ${text(params.reviewId)}`, started);
    const about = { thread, turn, review, item: params.targetItemId ? this.ids.of(params.targetItemId) : undefined };
    const said = fields(params.review).status;
    const status = said === 'timedOut' ? 'timed_out' : (oneOf(REVIEW_STATUSES, said) ?? 'aborted');
    this.recorder.record(
      started ? { type: 'review_started', ...about } : { type: 'review_completed', ...about, status },
    );
  }

  private mcpServer(thread: string | undefined, params: Fields): void {
    const status = oneOf(MCP_STATUSES, params.status);
    if (status) this.recorder.record({ type: 'mcp_server', thread, server: name(params.name), status });
  }

  private warning(thread: string | undefined, message: string): void {
    if (/^code mode is unavailable/i.test(message)) this.recorder.record({ type: 'code_mode_unavailable', thread });
    else if (!thread) return;
    else if (/^falling back from websockets/i.test(message))
      this.recorder.record({ type: 'fallback_warning', thread, ...reasonFor({ message }) });
    else if (/^automatic approval review rejected too many/i.test(message)) this.stoppedByReviewer.add(thread);
  }
}
