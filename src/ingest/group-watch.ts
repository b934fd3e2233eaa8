import type { Dirent } from 'node:fs';
import type { Clock } from '../clock.js';
import { FolderChange, listFolder, statOf } from './folder.js';
import type { Refusal } from './refusals.js';

const MAX_ENTRIES_PER_GROUP = 100_000;
/** Finished journals, and folders that claim not to have changed, are checked this often all the same. */
const THOROUGH_EVERY_MS = 60_000;

export interface WatchedFile {
  path: string;
  folder: string;
  group: GroupWatch;
  /** As last seen. A change in either means that there is something to read. */
  size: number;
  modified: number;
  finished: boolean;
  refused?: Refusal;
}

interface Folder {
  path: string;
  /** It holds NanoClaw's session folders, not journals. */
  ofSessions: boolean;
  change: FolderChange;
  children: Map<string, Entry>;
  refused?: Refusal;
}

type Entry = Folder | WatchedFile;

export interface TailerEvents {
  /** Reads one chunk, and returns whether there is more. */
  read(file: WatchedFile): boolean;
  gone(file: WatchedFile): void;
  refused(group: string, reason: Refusal, path: string): void;
}

/** Watches one group's folders. Each group has its own queue and its own limits, so that none can starve another. */
export class GroupWatch {
  /** Folders and files watched. */
  size = 1;
  private readonly top: Folder;
  private readonly urgent = new Set<Entry>();
  private readonly due = new Set<Entry>();
  private round: Iterator<void> | undefined;
  private credit = 0;
  private thoroughAt: number;

  constructor(
    path: string,
    /** The group's folder name. */
    readonly scope: string,
    readonly name: () => string,
    ofSessions: boolean,
    private readonly events: TailerEvents,
    private readonly clock: Clock,
  ) {
    this.top = { path, ofSessions, change: new FolderChange(), children: new Map() };
    this.thoroughAt = clock.monotonic() + THOROUGH_EVERY_MS;
    this.due.add(this.top);
  }

  get backlog(): number {
    return this.urgent.size + this.due.size;
  }

  /** Checks the next few entries for changes. A small group is checked whole. */
  sweep(checks: number): void {
    for (this.credit += checks; this.credit >= 1; this.credit--) {
      this.round ??= this.beginRound();
      if (!this.round.next().done) continue;
      this.round = undefined;
      this.credit = 0;
      return;
    }
  }

  /** `urgent` puts the file ahead of the group's other work. */
  check(file: WatchedFile, urgent: boolean): void {
    const stats = statOf(file.path);
    if (stats?.size !== file.size || stats.mtimeMs !== file.modified) (urgent ? this.urgent : this.due).add(file);
  }

  /** Lists one folder or reads one chunk. */
  work(): void {
    const queue = this.urgent.size > 0 ? this.urgent : this.due;
    const entry = queue.values().next().value;
    if (!entry) return;
    queue.delete(entry);
    if ('children' in entry) this.list(entry);
    else if (this.events.read(entry)) this.due.add(entry);
  }

  /** Counts a refusal once, however often it is met again. */
  refuse(entry: Entry, reason: Refusal | undefined): void {
    if (reason && reason !== entry.refused) this.events.refused(this.name(), reason, entry.path);
    entry.refused = reason;
  }

  close(): void {
    this.forget(this.top);
  }

  private beginRound(): Iterator<void> {
    const now = this.clock.monotonic();
    const thorough = now >= this.thoroughAt;
    if (thorough) this.thoroughAt = now + Math.max(THOROUGH_EVERY_MS, this.size * 50);
    return this.visit(this.top, thorough);
  }

  private *visit(folder: Folder, thorough: boolean): Generator<void> {
    this.checkFolder(folder, thorough);
    yield;
    let visited = 0;
    for (const child of folder.children.values()) {
      if ('children' in child) {
        // A new session should not have to wait for the round to end.
        if (++visited % 64 === 0) this.checkFolder(folder, false);
        yield* this.visit(child, thorough);
      } else if (!child.finished || thorough) {
        // A mode that has been mended changes neither size nor modification time.
        if (thorough && child.refused) this.due.add(child);
        this.check(child, false);
        yield;
      }
    }
  }

  private checkFolder(folder: Folder, regardless: boolean): void {
    if (folder.change.isDue(folder.path, this.clock.monotonic(), regardless)) this.due.add(folder);
  }

  private list(folder: Folder): void {
    const began = this.clock.monotonic();
    const listing = listFolder(folder.path);
    let problem = listing.problem === 'gone' ? undefined : listing.problem;
    const missing = new Set(listing.problem && listing.problem !== 'gone' ? [] : folder.children.keys());
    for (const entry of listing.entries) {
      missing.delete(entry.name);
      const known = folder.children.get(entry.name);
      // Replacing a finished journal changes its folder, which is the cue to look at it again.
      if (known && !('children' in known) && known.finished) this.check(known, false);
      if (known || !isWatched(folder, entry)) continue;
      if (this.size >= MAX_ENTRIES_PER_GROUP) problem = 'too_many_files';
      else this.add(folder, entry.name);
    }
    for (const name of missing) {
      this.forget(folder.children.get(name)!);
      folder.children.delete(name);
    }
    this.refuse(folder, problem);
    folder.change.listed(began, this.clock.monotonic());
  }

  private add(folder: Folder, name: string): void {
    const path = `${folder.path}/${name}`;
    const entry: Entry = folder.ofSessions
      ? { path: `${path}/.turnwatch`, ofSessions: false, change: new FolderChange(), children: new Map() }
      : { path, folder: folder.path, group: this, size: -1, modified: 0, finished: false };
    folder.children.set(name, entry);
    this.size++;
    if ('children' in entry) this.checkFolder(entry, false);
    else this.due.add(entry);
  }

  private forget(entry: Entry): void {
    this.size--;
    this.due.delete(entry);
    this.urgent.delete(entry);
    if ('children' in entry) for (const child of entry.children.values()) this.forget(child);
    else this.events.gone(entry);
  }
}

function isWatched(folder: Folder, entry: Dirent): boolean {
  if (entry.name.startsWith('.')) return false;
  return folder.ofSessions ? entry.isDirectory() || entry.isSymbolicLink() : entry.name.endsWith('.jsonl');
}
