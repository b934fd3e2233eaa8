import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Fact } from '../journal/facts.js';
import { journalName, parseJournalName, runId } from '../journal/names.js';
import { Recap } from './recap.js';

const KEEP_MS = 30 * 24 * 3600_000;
const MAX_UNWRITTEN_BYTES = 1024 * 1024;
/** A sixteenth of the size past which the service refuses a file. */
const ROLL_OVER_BYTES = 64 * 1024 * 1024;
// The agent can write to the folder, and a FIFO or a link put there must not hang or misdirect the bot.
const APPEND =
  constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const sixCharacters = (): string =>
  Array.from({ length: 6 }, () => Math.floor(Math.random() * 36).toString(36)).join('');
let thisProcess: string | undefined;

export function newRunId(wall: number): string {
  return runId(wall, (thisProcess ??= sixCharacters()), sixCharacters());
}

/**
 * One run's journal. It goes on in a new file when its file is deleted, replaced, cut short or large. What cannot be
 * written waits in memory, so that a disk that fills for a while loses nothing.
 */
export class JournalFile {
  private part = 0;
  private descriptor: number | undefined;
  /** The current file as this shim left it. Undefined until the file has been made. */
  private left: { inode: number; size: number } | undefined;
  private readonly recap = new Recap();
  private lines = '';
  private unwritten: Buffer[] = [];
  private unwrittenBytes = 0;

  constructor(
    private readonly folder: string,
    private readonly run: string,
  ) {}

  get path(): string {
    return join(this.folder, journalName(this.run, this.part));
  }

  get behind(): boolean {
    return this.unwritten.length > 0;
  }

  add(fact: Fact): void {
    const line = `${JSON.stringify(fact)}\n`;
    this.recap.add(line);
    // A fact dropped here leaves a gap in the numbers, which the service reports.
    if (this.unwrittenBytes < MAX_UNWRITTEN_BYTES) this.lines += line;
  }

  /** Throws if the journal cannot be written. The next call tries again. */
  flush(): void {
    if (this.lines) this.queue(this.lines);
    this.lines = '';
    if (!this.behind) return;
    if (this.needsNewFile()) this.beginNextPart();
    this.writeOut();
    if (this.left!.size >= ROLL_OVER_BYTES) {
      this.beginNextPart();
      this.writeOut();
    }
  }

  /** A later fact opens the file again. */
  close(): void {
    const descriptor = this.descriptor;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  private queue(lines: string): void {
    this.unwritten.push(Buffer.from(lines));
    // Facts are ASCII.
    this.unwrittenBytes += lines.length;
  }

  /** Writing to a file that has been deleted or replaced succeeds, so only a look at its path can tell. */
  private needsNewFile(): boolean {
    if (!this.left) return false;
    const found = lstatSync(this.path, { throwIfNoEntry: false });
    return found?.ino !== this.left.inode || found.size < this.left.size || found.size > ROLL_OVER_BYTES * 2;
  }

  private beginNextPart(): void {
    this.part++;
    this.left = undefined;
    this.unwritten = [];
    this.unwrittenBytes = 0;
    this.queue(this.recap.text());
    this.close();
  }

  private writeOut(): void {
    if (this.descriptor === undefined) {
      mkdirSync(this.folder, { recursive: true });
      this.descriptor = openSync(this.path, APPEND, 0o644);
    }
    this.left ??= { inode: fstatSync(this.descriptor).ino, size: 0 };
    while (this.behind) {
      const written = writeSync(this.descriptor, this.unwritten[0]!);
      this.left.size += written;
      this.unwrittenBytes -= written;
      if (written === this.unwritten[0]!.length) this.unwritten.shift();
      else this.unwritten[0] = this.unwritten[0]!.subarray(written);
    }
  }
}

/** Removes the journals that a shim last wrote to over 30 days ago, and no other file. */
export function removeOldJournals(folder: string, now: number): void {
  for (const file of readdirSync(folder)) {
    const began = parseJournalName(file)?.began ?? now;
    const path = join(folder, file);
    if (now - began > KEEP_MS && now - statSync(path).mtimeMs > KEEP_MS) unlinkSync(path);
  }
}
