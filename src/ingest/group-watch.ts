import type { Clock } from '../clock.js';
import { arrange, hidesTurns, isFolder, mayBeInUse, newEntry, newFolder } from './entries.js';
import type { Entry, WatchedFile, WatchedFolder } from './entries.js';
import { listFolder, statOf } from './folder.js';
import type { Refusal } from './refusals.js';

const MAX_ENTRIES_PER_GROUP = 100_000;
/** Finished journals, and folders that claim not to have changed, are checked this often all the same. */
const THOROUGH_EVERY_MS = 60_000;

export interface Root {
  path: string;
  /** NanoClaw's `<group>/<session>/.turnwatch/`, with what it knows of the groups. Otherwise plain `<group>/`. */
  nanoclaw?: { nameOf(groupId: string): string; knows(groupId: string): boolean; usesCodex(groupId: string): boolean };
  /** Only drills write here. */
  drills?: boolean;
}

export interface RootStatus {
  path: string;
  /** `missing` has never been there, and may be made by the first shim. `lost` was there, or cannot be read. */
  state: 'reading' | 'missing' | 'lost';
}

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
  /** The timer that its client has for a turn, as of the last journal that was seen to grow. */
  turnTimeoutMs: number | undefined;
  private readonly top: WatchedFolder;
  private readonly urgent = new Set<Entry>();
  private readonly due = new Set<Entry>();
  private readonly refused = new Set<Entry>();
  private round: Iterator<void> | undefined;
  private credit = 0;
  private thoroughAt: number;

  constructor(
    path: string,
    /** The group's folder name. */
    readonly scope: string,
    readonly root: Root & RootStatus,
    private readonly events: TailerEvents,
    private readonly clock: Clock,
  ) {
    this.top = newFolder(path, root.nanoclaw !== undefined);
    this.thoroughAt = clock.monotonic() + THOROUGH_EVERY_MS;
    this.due.add(this.top);
  }

  get backlog(): number {
    return this.urgent.size + this.due.size;
  }

  name(): string {
    return this.root.nanoclaw?.nameOf(this.scope) ?? this.scope;
  }

  /** NanoClaw has a folder for every group, whether or not it runs on Codex. */
  get expectsJournals(): boolean {
    return this.root.nanoclaw?.usesCodex(this.scope) ?? true;
  }

  /** The refusal, if any, that keeps the group's turns from being seen. */
  blindedBy(): Refusal | undefined {
    for (const entry of this.refused)
      if (isFolder(entry) ? this.expectsJournals : hidesTurns(entry, this.clock.monotonic())) return entry.refused;
    return undefined;
  }

  get hasSetAside(): boolean {
    return [...this.refused].some(({ refused }) => refused === 'set_aside');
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
    if ((stats?.size ?? -1) === file.size && (stats?.mtimeMs ?? 0) === file.modified) return;
    if (file.size >= 0 && stats && stats.size !== file.size) file.grewAt = this.clock.monotonic();
    (urgent ? this.urgent : this.due).add(file);
  }

  /** Whether the file has something to read. */
  isUnread(file: WatchedFile): boolean {
    this.check(file, false);
    return this.due.has(file) || this.urgent.has(file);
  }

  /** Lists one folder or reads one chunk. */
  work(): void {
    const entry = (this.urgent.size > 0 ? this.urgent : this.due).values().next().value;
    if (!entry) return;
    this.urgent.delete(entry);
    this.due.delete(entry);
    if (isFolder(entry)) this.list(entry);
    // Facts are applied in the order of their numbers, so reading a later file first would lose the earlier one.
    else if (entry.earlier && this.isUnread(entry.earlier)) entry.earlier.holdsUp = entry;
    else if (this.events.read(entry)) this.due.add(entry);
    else this.release(entry);
  }

  /** Counts a refusal once, however often it is met again. */
  refuse(entry: Entry, reason: Refusal | undefined): void {
    if (reason && reason !== entry.refused) this.events.refused(this.name(), reason, entry.path);
    entry.refused = reason;
    if (reason) this.refused.add(entry);
    else this.refused.delete(entry);
  }

  close(): void {
    this.forget(this.top);
  }

  private release(file: WatchedFile): void {
    if (file.holdsUp?.earlier === file) this.due.add(file.holdsUp);
    file.holdsUp = undefined;
  }

  private beginRound(): Iterator<void> {
    const now = this.clock.monotonic();
    const thorough = now >= this.thoroughAt;
    if (thorough) this.thoroughAt = now + Math.max(THOROUGH_EVERY_MS, this.size * 50);
    return this.visit(this.top, thorough, now);
  }

  private *visit(folder: WatchedFolder, thorough: boolean, now: number): Generator<void> {
    this.checkFolder(folder, thorough);
    yield;
    let visited = 0;
    for (const child of folder.children.values()) {
      if (isFolder(child)) {
        // A new session should not have to wait for the round to end.
        if (++visited % 64 === 0) this.checkFolder(folder, false);
        yield* this.visit(child, thorough, now);
      } else if (!child.finished || thorough || mayBeInUse(child, now)) {
        // A client can go on after its Codex has gone, which is why a finished journal may be in use.
        this.check(child, false);
        // A mode that has been mended changes neither size nor modification time.
        if (child.refused && (thorough || (child.refused === 'unreadable' && child === folder.newest)))
          this.due.add(child);
        yield;
      }
    }
  }

  private checkFolder(folder: WatchedFolder, regardless: boolean): void {
    if (folder.change.isDue(folder.path, this.clock.monotonic(), regardless)) this.due.add(folder);
  }

  private list(folder: WatchedFolder): void {
    const began = this.clock.monotonic();
    const listing = listFolder(folder.path);
    let problem = listing.problem === 'gone' ? undefined : listing.problem;
    const missing = new Set(listing.problem && listing.problem !== 'gone' ? [] : folder.children.keys());
    for (const found of listing.entries) {
      if (missing.delete(found.name) || folder.children.has(found.name)) continue;
      const entry = newEntry(folder, found, this);
      if (!entry) continue;
      if (this.size >= MAX_ENTRIES_PER_GROUP) problem = 'too_many_files';
      else this.add(folder, found.name, entry);
    }
    for (const name of missing) {
      this.forget(folder.children.get(name)!);
      folder.children.delete(name);
    }
    for (const file of arrange(folder)) {
      if (file.size < 0) this.due.add(file);
      // Replacing a finished journal changes its folder, which is the cue to look at it again.
      else if (file.finished) this.check(file, false);
    }
    this.refuse(folder, problem);
    folder.change.listed(began, this.clock.monotonic());
  }

  private add(folder: WatchedFolder, name: string, entry: Entry): void {
    folder.children.set(name, entry);
    this.size++;
    if (isFolder(entry)) this.checkFolder(entry, false);
  }

  private forget(entry: Entry): void {
    this.size--;
    for (const set of [this.due, this.urgent, this.refused]) set.delete(entry);
    if (isFolder(entry)) for (const child of entry.children.values()) this.forget(child);
    else {
      Object.assign(entry, { gone: true, earlier: undefined, later: undefined, refused: undefined });
      this.release(entry);
      this.events.gone(entry);
    }
  }
}
