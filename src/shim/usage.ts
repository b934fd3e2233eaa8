import type { Observation } from '../journal/facts.js';
import { RATE_LIMIT_WINDOWS } from '../journal/format.js';
import { count, fields, name, type Fields } from '../json.js';
import { Recent } from './recent.js';
import type { Recorder } from './recorder.js';

type Reading = Extract<Observation, { type: 'rate_limit' }>;

/** Reads what Codex says about tokens and rate limits. */
export class Usage {
  private readonly tokenTotals = new Recent<string, number>();
  /** The latest reading of each bucket, for each window. */
  private readonly buckets = {
    primary: new Recent<string | undefined, Reading>(64),
    secondary: new Recent<string | undefined, Reading>(64),
  };

  constructor(private readonly recorder: Recorder) {}

  tokens(thread: string, turn: string, usage: Fields): void {
    // Codex repeats the last update on a resume and after a failed attempt. The thread's total tells them apart.
    const total = count(fields(usage.total).inputTokens) + count(fields(usage.total).outputTokens);
    if (this.tokenTotals.get(thread) === total) return;
    this.tokenTotals.set(thread, total);
    const last = fields(usage.last);
    const tokens = {
      input: count(last.inputTokens),
      output: count(last.outputTokens),
      cached: count(last.cachedInputTokens),
      reasoning: count(last.reasoningOutputTokens),
    };
    this.recorder.record({ type: 'tokens', thread, turn, tokens });
  }

  /** An account has several buckets, and the fullest stops it. A side bucket at 0% must not hide the main one. */
  rateLimits(limits: Fields): void {
    const bucket = name(limits.limitId);
    for (const window of RATE_LIMIT_WINDOWS) {
      const { usedPercent, resetsAt } = fields(limits[window]);
      if (typeof usedPercent !== 'number' || !Number.isFinite(usedPercent)) continue;
      const reading: Reading = {
        type: 'rate_limit',
        window,
        usedPercent,
        resetsAt: count(resetsAt) || undefined,
        bucket,
      };
      const before = this.fullest(window);
      this.buckets[window].set(bucket, reading);
      const fullest = this.fullest(window) ?? reading;
      if (fullest !== before) this.recorder.record(fullest);
    }
  }

  private fullest(window: Reading['window']): Reading | undefined {
    return [...this.buckets[window].values()]
      .filter(({ resetsAt = Infinity }) => resetsAt * 1000 > this.recorder.wall)
      .sort((a, b) => a.usedPercent - b.usedPercent)
      .at(-1);
  }
}
