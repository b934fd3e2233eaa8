import type { Dirent } from 'node:fs';
import { parseJournalName, type JournalName } from '../journal/names.js';
import { FolderChange } from './folder.js';
import type { GroupWatch } from './group-watch.js';
import type { Refusal } from './refusals.js';

/** A journal that has grown within this time is taken to be in use. */
const IN_USE_MS = 10 * 60_000;

export interface WatchedFile {
  path: string;
  folder: string;
  parent: WatchedFolder;
  group: GroupWatch;
  name: JournalName;
  /** As last seen. A change in either means that there is something to read. */
  size: number;
  modified: number;
  /** When it was last seen to change size, by the monotonic clock. */
  grewAt?: number;
  /** Its process has gone, so it is not expected to grow. */
  finished: boolean;
  /** It is no longer in its folder. A file that takes its name is watched as another. */
  gone?: boolean;
  /** This service has read it to its end once, so whatever comes after that was seen to arrive. */
  readToEnd?: boolean;
  refused?: Refusal;
  /** The run's files before and after this one. They must be read in order. */
  earlier?: WatchedFile;
  later?: WatchedFile;
  /** The run's next file, while that waits for this one to be read. */
  holdsUp?: WatchedFile;
}

export interface WatchedFolder {
  path: string;
  /** It holds NanoClaw's session folders, not journals. */
  ofSessions: boolean;
  change: FolderChange;
  children: Map<string, Entry>;
  newest?: WatchedFile;
  /** Of the NanoClaw runs whose headers have been read here, the one that began last. `foundAt` is by the awake clock. */
  latestRun?: { id: string; began: number; foundAt: number };
  refused?: Refusal;
}

export type Entry = WatchedFolder | WatchedFile;

export function isFolder(entry: Entry): entry is WatchedFolder {
  return 'children' in entry;
}

export function newFolder(path: string, ofSessions: boolean): WatchedFolder {
  return { path, ofSessions, change: new FolderChange(), children: new Map() };
}

/** What to watch for one of a folder's entries, if anything. */
export function newEntry(parent: WatchedFolder, found: Dirent, group: GroupWatch): Entry | undefined {
  if (found.name.startsWith('.')) return undefined;
  const path = `${parent.path}/${found.name}`;
  if (parent.ofSessions)
    return found.isDirectory() || found.isSymbolicLink() ? newFolder(`${path}/.turnwatch`, false) : undefined;
  const name = parseJournalName(found.name);
  return name && { path, folder: parent.path, parent, group, name, size: -1, modified: 0, finished: false };
}

function oldestFirst({ name: a }: WatchedFile, { name: b }: WatchedFile): number {
  return (a.began ?? 0) - (b.began ?? 0) || (a.run === b.run ? a.part - b.part : a.run < b.run ? -1 : 1);
}

/** Puts a folder's journals in the order in which they were begun, and links the files of each run. */
export function arrange(folder: WatchedFolder): WatchedFile[] {
  const files = [...folder.children.values()].filter((entry): entry is WatchedFile => !isFolder(entry));
  files.sort(oldestFirst);
  for (const [index, file] of files.entries()) {
    const before = files[index - 1];
    file.earlier = before?.name.run === file.name.run ? before : undefined;
    file.later = undefined;
    if (file.earlier) file.earlier.later = file;
  }
  folder.newest = files.at(-1);
  return files;
}

/** Whether a shim may still be writing to the file. */
export function mayBeInUse(file: WatchedFile, now: number): boolean {
  return file === file.parent.newest || now - (file.grewAt ?? -Infinity) < IN_USE_MS;
}

/**
 * Whether a refused file hides turns that are running now. An agent's junk does not, nor does an old journal that a
 * newer one has followed. A file is a journal if it has a journal's name, or began like one.
 */
export function hidesTurns(file: WatchedFile, now: number): boolean {
  const isJournal = file.name.began !== undefined || file.refused === 'newer_format' || file.refused === 'set_aside';
  return isJournal && mayBeInUse(file, now);
}
