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

/** Steps over the whole lines that begin with `opening`. It is kept small, so that it is compiled early and cheaply. */
function skipLines(opening: Buffer, chunk: Buffer, from: number): number {
  const { length } = opening;
  // The last digit of the turn's id tells most streams apart, and checking it first saves a native call.
  const digit = opening[length - 2];
  let start = from;
  while (start + length < chunk.length && chunk[start + length - 2] === digit) {
    const end = opening.compare(chunk, start, start + length) === 0 ? chunk.indexOf(LF, start + length) : -1;
    if (end < 0) break;
    start = end + 1;
  }
  return start;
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
    for (let before = -1; before < start;) {
      before = start;
      for (const stream of this.recent) {
        const end = skipLines(stream.opening, chunk, start);
        if (end > start) seen.add(stream);
        start = end;
      }
    }
    for (const { thread, turn, fromModel } of seen) this.recorder.progress(thread, turn, fromModel);
    return start;
  }
}
