import { closeSync, constants, mkdirSync, openSync, readdirSync, statSync, unlinkSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fact } from '../journal/facts.js';

const KEEP_MS = 30 * 24 * 3600_000;
const MAX_UNWRITTEN_BYTES = 1024 * 1024;
const OWN_NAME = /^(\d{13})-[a-z0-9]{12}\.jsonl$/;
// The agent can write to the folder, and a FIFO or a link put there must not hang or misdirect the bot.
const APPEND =
  constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function newRunId(wall: number): string {
  const random = Array.from({ length: 12 }, () => Math.floor(Math.random() * 36).toString(36));
  return `${String(Math.round(wall)).padStart(13, '0')}-${random.join('')}`;
}

/** One run's journal. What cannot be written waits in memory, so that a disk that fills for a while loses nothing. */
export class JournalFile {
  private descriptor: number | undefined;
  private lines = '';
  private readonly unwritten: Buffer[] = [];
  private unwrittenBytes = 0;

  constructor(readonly path: string) {}

  add(fact: Fact): void {
    // A fact dropped here leaves a gap in the numbers, which the service reports.
    if (this.unwrittenBytes < MAX_UNWRITTEN_BYTES) this.lines += `${JSON.stringify(fact)}\n`;
  }

  get behind(): boolean {
    return this.unwritten.length > 0;
  }

  /** Throws if the journal cannot be written. The next call tries again. */
  flush(): void {
    if (this.lines) this.unwritten.push(Buffer.from(this.lines));
    // Facts are ASCII.
    this.unwrittenBytes += this.lines.length;
    this.lines = '';
    while (this.behind) {
      if (this.descriptor === undefined) {
        mkdirSync(dirname(this.path), { recursive: true });
        this.descriptor = openSync(this.path, APPEND, 0o644);
      }
      const written = writeSync(this.descriptor, this.unwritten[0]!);
      this.unwrittenBytes -= written;
      if (written === this.unwritten[0]!.length) this.unwritten.shift();
      else this.unwritten[0] = this.unwritten[0]!.subarray(written);
    }
  }

  /** A later fact opens the file again. */
  close(): void {
    const descriptor = this.descriptor;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Removes the journals that a shim last wrote to over 30 days ago, and no other file. */
export function removeOldJournals(folder: string, now: number): void {
  for (const file of readdirSync(folder)) {
    const begun = Number(OWN_NAME.exec(file)?.[1] ?? now);
    const path = join(folder, file);
    if (now - begun > KEEP_MS && now - statSync(path).mtimeMs > KEEP_MS) unlinkSync(path);
  }
}
