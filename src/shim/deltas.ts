import type { Recorder } from './recorder.js';

const FROM_MODEL = /^item\/(agentMessage|reasoning|plan)\//;
const OPENING = /^\{"method":"[\w/]+","params":\{"threadId":"[\w-]+","turnId":"[\w-]+"/;
const LF = 0x0a;

/** Nearly all lines are deltas. One that opens like the last delta says nothing new, so it is never decoded. */
export class Deltas {
  private last: { opening: Buffer; thread: string; turn: string; fromModel: boolean } | undefined;

  constructor(private readonly recorder: Recorder) {}

  read(line: string, method: string, thread: string, turn: string): void {
    const fromModel = FROM_MODEL.test(method);
    const opening = OPENING.exec(line)?.[0];
    if (opening) this.last = { opening: Buffer.from(opening), thread, turn, fromModel };
    this.recorder.progress(thread, turn, fromModel);
  }

  skim(chunk: Buffer, from: number): number {
    if (!this.last) return from;
    const { opening, thread, turn, fromModel } = this.last;
    let start = from;
    for (;;) {
      const rest = start + opening.length;
      const end = rest < chunk.length && opening.compare(chunk, start, rest) === 0 ? chunk.indexOf(LF, rest) : -1;
      if (end < 0) break;
      start = end + 1;
    }
    if (start > from) this.recorder.progress(thread, turn, fromModel);
    return start;
  }
}
