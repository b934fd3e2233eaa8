import { CONNECTION_TARGETS, FRAME_TARGET, HTTP_TARGET } from './log-env.js';

const [LF, QUOTE, OPEN_OBJECT] = [0x0a, 0x22, 0x7b];
const [CAPITAL_D, CAPITAL_O, CAPITAL_T, LETTER_E, LETTER_L] = [0x44, 0x4f, 0x54, 0x65, 0x6c];
const NOTHING: Buffer = Buffer.alloc(0);
const LONGEST_LINE = 2048;
const LONGEST_MESSAGE = 40;

const OUR_TARGET = new RegExp(`"target"\\s*:\\s*"(${[FRAME_TARGET, HTTP_TARGET, ...CONNECTION_TARGETS].join('|')})"`);
const WORTH_READING = /"level"\s*:\s*"(WARN|ERROR)"/;
/** A frame's five lines differ only in their time and their message. */
const FRAME_LINE = /^((\{"timestamp":"[^"]+","level":")TRACE","fields":\{"message":")[^"]*(","log\..*::frame"\})$/;

/** Where things stand in this process's frame lines, in bytes. */
interface Shape {
  level: number;
  message: number;
  afterMessage: number;
  /** The length of the last message that began with each letter, which is mostly that of the next. */
  lengths: Uint8Array;
  /** Whether the lines last skipped had a data frame among them. */
  sawData: boolean;
}

/** This is the hot loop. It is small and calls nothing, so that it is compiled early and cheaply. */
function skipFrameLines(shape: Shape, chunk: Buffer, from: number): number {
  const { level, message, afterMessage, lengths } = shape;
  const lastStart = chunk.length - message - afterMessage;
  let start = from;
  shape.sawData = false;
  while (start < lastStart && chunk[start] === OPEN_OBJECT && chunk[start + level] === CAPITAL_T) {
    const opening = start + message;
    const letter = chunk[opening]!;
    const longest = Math.min(LONGEST_MESSAGE, lastStart - start - 1);
    let length = lengths[letter]!;
    if (length > longest || chunk[opening + length + afterMessage] !== LF) {
      for (length = 0; length < longest && chunk[opening + length] !== QUOTE;) length++;
      lengths[letter] = length;
    }
    const end = opening + length + afterMessage;
    // The message is followed by `","log.`, and the line ends in `frame"}`.
    if (chunk[end] !== LF || chunk[opening + length + 3] !== LETTER_L || chunk[end - 3] !== LETTER_E) break;
    // `Opcode: Data(Text)`, as against `Opcode: Control(Ping)`.
    if (letter === CAPITAL_O && chunk[opening + 8] === CAPITAL_D) shape.sawData = true;
    start = end + 1;
  }
  return start;
}

export interface SieveReader {
  /** Everything but the frame lines that were stepped over. */
  bytes(bytes: Buffer): void;
  /** Those had a data frame among them. */
  dataFrame(): void;
}

/**
 * Takes the lines that `codexFrameLogEnv` adds out of Codex's stderr. A frame logs five lines and 2 kB, so once one
 * such line has been read, the others are stepped over by their shape without being decoded.
 */
export class FrameSieve {
  private shape: Shape | undefined;
  /** The start of a line that may turn out to be one of ours. */
  private held = NOTHING;
  /** The line under way cannot be one of ours, and its start has been let through. */
  private passing = false;
  private kept: Buffer[] = [];

  constructor(private readonly reader: SieveReader) {}

  /** Returns what is left of the chunk for the client. */
  push(chunk: Buffer): Buffer {
    let start = 0;
    if (this.passing || this.held.length > 0) {
      start = chunk.indexOf(LF) + 1 || chunk.length;
      const joined = Buffer.concat([this.held, chunk.subarray(0, start)]);
      this.held = NOTHING;
      if (this.passing || this.skim(joined, 0) === 0) this.sift(joined);
    }
    while ((start = this.skim(chunk, start)) < chunk.length) {
      const end = chunk.indexOf(LF, start) + 1 || chunk.length;
      this.sift(chunk.subarray(start, end));
      start = end;
    }
    if (this.kept.length === 0) return NOTHING;
    return Buffer.concat(this.kept.splice(0));
  }

  /** Returns the last line, if the stream ended in the middle of it. */
  end(): Buffer {
    const { held } = this;
    this.held = NOTHING;
    return held;
  }

  /** Decides on a line, or on as much of one as has come. */
  private sift(part: Buffer): void {
    if (part.length === 0) return;
    const whole = part[part.length - 1] === LF;
    const candidate = !this.passing && part[0] === OPEN_OBJECT && part.length <= LONGEST_LINE;
    this.passing = !whole && !candidate;
    if (candidate && !whole) {
      // The chunk belongs to the host, which may reuse it.
      this.held = Buffer.from(part);
      return;
    }
    if (!candidate || !this.isOurs(part.toString('latin1', 0, part.length - 1))) this.kept.push(part);
    this.reader.bytes(part);
  }

  private isOurs(line: string): boolean {
    if (!OUR_TARGET.test(line) || WORTH_READING.test(line)) return false;
    const [, message, level, afterMessage] = FRAME_LINE.exec(line) ?? [];
    if (message)
      this.shape = {
        level: level!.length,
        message: message.length,
        afterMessage: afterMessage!.length,
        lengths: new Uint8Array(256),
        sawData: false,
      };
    return true;
  }

  /** Steps over whole frame lines, and returns where the next line starts. */
  private skim(chunk: Buffer, from: number): number {
    if (!this.shape) return from;
    const end = skipFrameLines(this.shape, chunk, from);
    if (this.shape.sawData) this.reader.dataFrame();
    return end;
  }
}
