import type { Clock } from '../clock.js';
import { POLL_MS } from '../ingest/tailer.js';
import type { Pipeline } from './pipeline.js';

const BEHIND_AFTER_MS = 5000;

/** The job that steps the pipeline, and replaces it when a step has failed. */
export class Reading {
  pipeline: Pipeline;
  /** The wall time of the last step that worked. */
  lastPollAt: number | undefined;
  /** After a failed step, what the pipeline holds is ahead of the store, and must never be stored. */
  private spoiled = false;
  private failing = false;
  private behindSince: number | undefined;

  constructor(
    private readonly newPipeline: () => Pipeline,
    private readonly clock: Clock,
  ) {
    this.pipeline = newPipeline();
  }

  get behind(): boolean {
    return this.clock.monotonic() - (this.behindSince ?? Infinity) > BEHIND_AFTER_MS;
  }

  step(): number {
    let more: boolean;
    try {
      if (this.spoiled) this.replacePipeline();
      more = this.pipeline.step();
    } catch (error) {
      this.failing = true;
      this.replacePipeline();
      throw error;
    }
    // A step with more to do may not yet have reached the write that fails.
    this.failing &&= more;
    if (!this.failing) this.lastPollAt = this.clock.wall();
    this.behindSince = more ? (this.behindSince ?? this.clock.monotonic()) : undefined;
    return more ? 0 : POLL_MS;
  }

  close(): void {
    if (!this.spoiled) this.pipeline.flush();
  }

  private replacePipeline(): void {
    this.spoiled = true;
    this.pipeline = this.newPipeline();
    this.spoiled = false;
  }
}
