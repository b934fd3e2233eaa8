import type { Recorder } from './recorder.js';

const FROM_MODEL = /^item\/(agentMessage|reasoning|plan)\//;
const OPENING = /^\{"method":"[\w/]+","params":\{"threadId":"[\w-]+","turnId":"[\w-]+"/;
const LF = 0x0a;
/** Enough for a few sub-agents that stream at once. */
const REMEMBERED = 8;

interface Stream {
  opening: Buffer;
  thread: string;
  turn: string;
  fromModel: boolean;
}

function opens({ opening }: Stream, chunk: Buffer, start: number): boolean {
  const end = start + opening.length;
  // The last digits of the turn's id tell streams apart, and checking them first saves a native call.
  return (
    chunk[end - 2] === opening[opening.length - 2] && end < chunk.length && opening.compare(chunk, start, end) === 0
  );
}

/** Nearly all lines are deltas. One that opens like a recent delta says nothing new, so it is never decoded. */
export class Deltas {
  private readonly recent: Stream[] = [];

  constructor(private readonly recorder: Recorder) {}

  read(line: string, method: string, thread: string, turn: string): void {
    const fromModel = FROM_MODEL.test(method);
    const opening = Buffer.from(OPENING.exec(line)?.[0] ?? '');
    if (opening.length > 0 && !this.recent.some((stream) => stream.opening.equals(opening))) {
      this.recent.unshift({ opening, thread, turn, fromModel });
      this.recent.splice(REMEMBERED);
    }
    this.recorder.progress(thread, turn, fromModel);
  }

  skim(chunk: Buffer, from: number): number {
    let start = from;
    let seen = 0;
    for (let index = 0; index < this.recent.length; index++) {
      const stream = this.recent[index]!;
      const end = opens(stream, chunk, start) ? chunk.indexOf(LF, start + stream.opening.length) : -1;
      if (end < 0) continue;
      if (!(seen & (1 << index))) this.recorder.progress(stream.thread, stream.turn, stream.fromModel);
      seen |= 1 << index;
      start = end + 1;
      index = -1;
    }
    return start;
  }
}
