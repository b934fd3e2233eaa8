import { lstatSync, opendirSync, readdirSync, realpathSync, type Dirent, type Stats } from 'node:fs';
import { refusalFor, type Refusal } from './refusals.js';

const MAX_ENTRIES = 50_000;
/** A folder's size grows by at least a byte an entry on every common file system. */
const SMALL_FOLDER_BYTES = 16 * 1024;

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Lists a folder that has no link in its path. With a `problem`, the list is empty or cut short. */
export function listFolder(path: string): { entries: Dirent[]; problem?: Refusal | 'gone' } {
  const entries: Dirent[] = [];
  try {
    if (realpathSync.native(path) !== path) return { entries, problem: 'not_a_file' };
    // Reading a folder whole is twice as fast and leaves no native memory behind, but only a small one is safe.
    const { size } = lstatSync(path);
    if (size > 0 && size <= SMALL_FOLDER_BYTES) return { entries: readdirSync(path, { withFileTypes: true }) };
    const folder = opendirSync(path, { bufferSize: 256 });
    try {
      for (let entry; (entry = folder.readSync());) {
        if (entries.length === MAX_ENTRIES) return { entries, problem: 'too_many_files' };
        entries.push(entry);
      }
    } finally {
      folder.closeSync();
    }
    return { entries };
  } catch (error) {
    return { entries, problem: refusalFor(error) };
  }
}

/** A folder that is out of reach must not pass for one that is not there: listing it shows what is wrong. */
function statOrFault(path: string): Pick<Stats, 'ino' | 'mtimeMs' | 'ctimeMs'> | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return { ino: -1, mtimeMs: 0, ctimeMs: 0 };
  }
}

/** Tells when a folder needs listing again, from its times. They are compared only with themselves. */
export class FolderChange {
  private times: number | undefined;
  private inode: number | undefined;
  private listAgain = false;
  private notBefore = 0;

  /** After a change it says so twice, because a second change can fall within the same timestamp. */
  isDue(path: string, now: number, regardless: boolean): boolean {
    if (now < this.notBefore) return false;
    const stats = statOrFault(path);
    // A copy that is put in the folder's place can have the same modification time, and a new mode leaves that alone.
    const times = stats && stats.mtimeMs + stats.ctimeMs;
    const changed = times !== this.times || stats?.ino !== this.inode;
    const due = changed || this.listAgain || (regardless && stats !== undefined);
    this.times = times;
    this.inode = stats?.ino;
    this.listAgain = changed;
    return due;
  }

  /** A huge folder that keeps changing gets a twentieth of the time at most. */
  listed(began: number, ended: number): void {
    this.notBefore = ended + (ended - began) * 20;
  }
}
