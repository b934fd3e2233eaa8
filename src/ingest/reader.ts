import { hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync, realpathSync } from 'node:fs';
import { refusalFor, type Refusal } from './refusals.js';

/** Small enough that one group's chunk never holds up another's for long. */
const CHUNK_BYTES = 256 * 1024;
const FINGERPRINT_BYTES = 128;
const MAX_FILE_BYTES = 1024 ** 3;
const LF = 0x0a;
// Without O_NONBLOCK, opening a FIFO would wait for a writer.
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface Position {
  offset: number;
  /** A hash of the bytes just before the offset. If they differ, the file was truncated or replaced. */
  fingerprint: string;
}

export interface Chunk {
  lines: string[];
  /** The chunk begins at byte 0. */
  fromStart: boolean;
  /** A line that fills the whole chunk begins here. It is passed over. */
  overlong: boolean;
  next: Position;
  atEnd: boolean;
  size: number;
  modified: number;
}

export const START: Position = { offset: 0, fingerprint: '' };
const buffer = Buffer.allocUnsafe(FINGERPRINT_BYTES + CHUNK_BYTES);

function fingerprintAt(end: number): string {
  return end === 0 ? '' : hash('sha1', buffer.subarray(Math.max(0, end - FINGERPRINT_BYTES), end), 'base64');
}

/** O_NOFOLLOW guards only the last part of a path. Linux can also say where the open file really is, with no race. */
function realPathOf(descriptor: number, path: string): string {
  return process.platform === 'linux' ? readlinkSync(`/proc/self/fd/${descriptor}`) : realpathSync.native(path);
}

function readFrom(descriptor: number, position: Position, size: number, modified: number): Chunk {
  const start = Math.min(position.offset, FINGERPRINT_BYTES);
  const length = readSync(descriptor, buffer, 0, start + CHUNK_BYTES, position.offset - start);
  if (length < start || fingerprintAt(start) !== position.fingerprint)
    return readFrom(descriptor, START, size, modified);

  const bytes = buffer.subarray(0, length);
  const full = length === start + CHUNK_BYTES;
  const whole = Math.max(start, bytes.lastIndexOf(LF) + 1);
  const stuck = full && whole === start;
  const end = stuck ? length : whole;
  const insideLongLine = start > 0 && bytes[start - 1] !== LF;
  const lines = bytes
    .toString('utf8', start, whole)
    .split('\n')
    .slice(insideLongLine ? 1 : 0, -1);
  const next = { offset: position.offset + end - start, fingerprint: fingerprintAt(end) };
  return {
    lines,
    fromStart: position.offset === 0,
    overlong: stuck && !insideLongLine,
    next,
    atEnd: !full,
    size,
    modified,
  };
}

/** Reads the whole lines that follow `position`. `path` must have no link in it. */
export function readChunk(path: string, position: Position): Chunk | Refusal | 'gone' {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, READ);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || realPathOf(descriptor, path) !== path) return 'not_a_file';
    return stats.size > MAX_FILE_BYTES ? 'too_large' : readFrom(descriptor, position, stats.size, stats.mtimeMs);
  } catch (error) {
    return refusalFor(error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
