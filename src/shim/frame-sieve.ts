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
}

/**
 * Takes the lines that `codexFrameLogEnv` adds out of Codex's stderr. A frame logs five lines and 2 kB, so they are
 * stepped over by their shape without being decoded, and the reader is shown one data frame for each run of them.
 */
export class FrameSieve {
  private shape: Shape | undefined;
  /** The start of a line that may turn out to be one of ours. */
  private held = NOTHING;
  /** The line under way cannot be one of ours, and its start has been let through. */
  private passing = false;
  private kept: Buffer[] = [];

  /** `show` gets, in order, all that is let through and the frame lines that say something. */
  constructor(private readonly show: (bytes: Buffer) => void) {}

  /** Returns what is left of the chunk for the client. */
  push(chunk: Buffer): Buffer {
    let start = 0;
    if (this.passing || this.held.length > 0) {
      start = chunk.indexOf(LF) + 1 || chunk.length;
      const joined = Buffer.concat([this.held, chunk.subarray(0, start)]);
      this.held = NOTHING;
      this.sift(joined);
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
    this.show(part);
  }

  private isOurs(line: string): boolean {
    if (!OUR_TARGET.test(line) || WORTH_READING.test(line)) return false;
    const [, message, level, afterMessage] = FRAME_LINE.exec(line) ?? [];
    if (message) this.shape = { level: level!.length, message: message.length, afterMessage: afterMessage!.length };
    return true;
  }

  /** Steps over whole frame lines, and returns where the next line starts. */
  private skim(chunk: Buffer, from: number): number {
    if (!this.shape) return from;
    const { level, message, afterMessage } = this.shape;
    let [start, dataStart, dataEnd] = [from, 0, 0];
    while (start + message + afterMessage < chunk.length) {
      if (chunk[start] !== OPEN_OBJECT || chunk[start + level] !== CAPITAL_T) break;
      const opening = start + message;
      let quote = opening;
      while (chunk[quote] !== QUOTE && quote < opening + LONGEST_MESSAGE) quote++;
      const end = quote + afterMessage;
      // The message is followed by `","log.`, and the line ends in `frame"}`.
      if (end >= chunk.length || chunk[end] !== LF || chunk[quote + 3] !== LETTER_L || chunk[end - 3] !== LETTER_E)
        break;
      // `Opcode: Data(Text)`, as against `Opcode: Control(Ping)`.
      if (chunk[opening] === CAPITAL_O && chunk[opening + 8] === CAPITAL_D) {
        dataStart = start;
        dataEnd = end + 1;
      }
      start = end + 1;
    }
    if (dataEnd > 0) this.show(chunk.subarray(dataStart, dataEnd));
    return start;
  }
}
