import type { Recorder } from './recorder.js';

const FROM_MODEL = /^item\/(agentMessage\/|reasoning\/|plan\/|fileChange\/patchUpdated)/;
/** How Codex begins a delta. A line in any other form is parsed in full, which is only slower. */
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
    const seen = new Set<Stream>();
    let start = from;
    for (let stream = this.recent[0]; stream;) {
      if (!opens(stream, chunk, start)) stream = this.streamAt(chunk, start);
      const end = stream ? chunk.indexOf(LF, start + stream.opening.length) : -1;
      if (!stream || end < 0) break;
      seen.add(stream);
      start = end + 1;
    }
    for (const { thread, turn, fromModel } of seen) this.recorder.progress(thread, turn, fromModel);
    return start;
  }

  private streamAt(chunk: Buffer, start: number): Stream | undefined {
    return this.recent.find((stream) => opens(stream, chunk, start));
  }
}
