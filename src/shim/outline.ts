const KEPT_STRING_BYTES = 4096;
const KEPT_ELEMENTS = 16;
const KEPT_DEPTH = 6;
const MAX_BYTES = 1024 * 1024;

const [QUOTE, BACKSLASH, COMMA, LETTER_U, SPACE] = [0x22, 0x5c, 0x2c, 0x75, 0x20];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Shrinks a huge JSON line as it streams past: long strings and arrays are cut and deep containers are emptied.
 * The ids and enums survive wherever they stand, and a 100 MB line is never held in memory.
 */
export class Outline {
  private readonly kept = Buffer.allocUnsafe(MAX_BYTES);
  private length = 0;
  /** Commas seen in each open container that is kept. An object's is -Infinity, so that it is never cut. */
  private readonly commas: number[] = [];
  private depth = 0;
  /** The depth of the container whose remainder is being dropped. */
  private cutAt = Infinity;
  private inString = false;
  private stringBytes = 0;
  private afterBackslash = false;
  /** Hex digits left in a \u escape, which must not be cut in the middle. */
  private hexLeft = 0;

  push(bytes: Buffer): void {
    for (let i = 0; i < bytes.length; i++) {
      if (this.inString && this.stringBytes >= KEPT_STRING_BYTES) i = this.endOfString(bytes, i);
      if (i === bytes.length) return;
      if (this.inString) this.stringByte(bytes[i]!);
      else this.structureByte(bytes[i]!);
    }
  }

  toString(): string {
    return this.kept.toString('utf8', 0, this.length);
  }

  /** Finds the closing quote of a string that has been cut, or the end of the bytes. */
  private endOfString(bytes: Buffer, from: number): number {
    for (let start = this.afterBackslash ? from + 1 : from; ;) {
      const quote = bytes.indexOf(QUOTE, start);
      const end = quote < 0 ? bytes.length : quote;
      let backslashes = 0;
      while (end - backslashes > start && bytes[end - backslashes - 1] === BACKSLASH) backslashes++;
      this.afterBackslash = backslashes % 2 === 1;
      if (quote < 0 || !this.afterBackslash) return end;
      start = quote + 1;
    }
  }

  private stringByte(byte: number): void {
    if (this.afterBackslash) {
      this.afterBackslash = false;
      this.hexLeft = byte === LETTER_U ? 4 : 0;
    } else if (this.hexLeft > 0) this.hexLeft--;
    else if (byte === BACKSLASH) this.afterBackslash = true;
    else if (byte === QUOTE) this.inString = false;
    if (!this.afterBackslash && this.hexLeft === 0) this.stringBytes++;
    this.keep(byte);
  }

  private structureByte(byte: number): void {
    if (byte <= SPACE) return;
    if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      this.keep(byte);
      this.depth++;
      if (this.cutAt !== Infinity) return;
      this.commas[this.depth] = byte === OPEN_ARRAY ? 0 : -Infinity;
      if (this.depth > KEPT_DEPTH) this.cutAt = this.depth;
      return;
    }
    if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      if (this.depth === this.cutAt) this.cutAt = Infinity;
      this.depth--;
    } else if (byte === COMMA && this.cutAt === Infinity && this.depth > 0) {
      if (++this.commas[this.depth]! >= KEPT_ELEMENTS) this.cutAt = this.depth;
    } else if (byte === QUOTE) {
      this.inString = true;
      this.stringBytes = this.cutAt === Infinity ? 0 : KEPT_STRING_BYTES;
    }
    this.keep(byte);
  }

  private keep(byte: number): void {
    if (this.cutAt === Infinity && this.length < MAX_BYTES) this.kept[this.length++] = byte;
  }
}
