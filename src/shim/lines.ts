import { Outline } from './outline.js';

const LF = 0x0a;
const HUGE_LINE_BYTES = 1024 * 1024;

export interface LineReader {
  line(line: string): void;
  /** Passes over whole lines that need no parsing, and returns where the next line starts. */
  skim?(chunk: Buffer, start: number): number;
}

/** Cuts a byte stream into lines at the LF byte only: U+2028 and CR can stand inside a message. */
export class Lines {
  private parts: Buffer[] = [];
  private partBytes = 0;
  private outline: Outline | undefined;

  constructor(private readonly reader: LineReader) {}

  push(chunk: Buffer): void {
    let start = 0;
    while (start < chunk.length) {
      if (this.partBytes === 0) start = this.reader.skim?.(chunk, start) ?? start;
      const end = chunk.indexOf(LF, start);
      if (end < 0) break;
      if (this.partBytes === 0 && end - start <= HUGE_LINE_BYTES) {
        this.reader.line(chunk.toString('utf8', start, end));
      } else {
        this.hold(chunk.subarray(start, end));
        this.reader.line(this.take());
      }
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
  }

  private hold(part: Buffer): void {
    this.partBytes += part.length;
    if (this.partBytes <= HUGE_LINE_BYTES) {
      // The chunk belongs to the host, which may reuse it.
      this.parts.push(Buffer.from(part));
      return;
    }
    this.outline ??= new Outline();
    for (const held of [...this.parts.splice(0), part]) this.outline.push(held);
  }

  private take(): string {
    const line = (this.outline ?? Buffer.concat(this.parts)).toString();
    this.parts = [];
    this.partBytes = 0;
    this.outline = undefined;
    return line;
  }
}
