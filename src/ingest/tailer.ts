import { realpathSync } from 'node:fs';
import type { Clock } from '../clock.js';
import { FolderChange, listFolder } from './folder.js';
import { isGroupName } from '../journal/format.js';
import { GroupWatch, type Root, type RootStatus, type TailerEvents } from './group-watch.js';
import type { WatchedFile } from './entries.js';
import type { Refusal } from './refusals.js';

export const POLL_MS = 250;
/** Checks per poll, shared equally among the groups. It is what an idle service spends its time on. */
const CHECKS_PER_POLL = 80;
/** However large a group is, all of it is checked within this many polls. */
const POLLS_PER_ROUND = 80;
const MAX_GROUPS_PER_ROOT = 10_000;
const RECENT_FILES = 16;

export type { Root, RootStatus };

interface WatchedRoot extends Root, RootStatus {
  realPath: string;
  change: FolderChange;
  groups: Map<string, GroupWatch>;
  refused: Set<string>;
}

/** Finds journals and tells when they have grown. It polls, because file watching fails across Docker's mounts. */
export class Tailer {
  readonly roots: WatchedRoot[];
  private readonly busy = new Set<GroupWatch>();
  private readonly recent = new Set<WatchedFile>();

  constructor(
    roots: Root[],
    private readonly events: TailerEvents & { groupsChanged(): void },
    private readonly clock: Clock,
  ) {
    this.roots = roots.map((root) => ({
      ...root,
      state: 'missing',
      realPath: '',
      change: new FolderChange(),
      groups: new Map(),
      refused: new Set(),
    }));
  }

  get status(): RootStatus[] {
    return this.roots.map(({ path, state }) => ({ path, state }));
  }

  /** Folders and files that are known to need reading. */
  get backlog(): number {
    return [...this.busy].reduce((sum, group) => sum + group.backlog, 0);
  }

  get watched(): number {
    return this.groups().reduce((sum, group) => sum + group.size, 0);
  }

  /** Checks the journals with open turns and those that grew lately, and takes its turn through the rest. */
  poll(live: Iterable<WatchedFile>): void {
    for (const root of this.roots) this.checkRoot(root);
    for (const file of new Set([...live, ...this.recent])) if (!file.gone) file.group.check(file, true);
    const groups = this.groups();
    for (const group of groups) {
      group.sweep(Math.max(CHECKS_PER_POLL / groups.length, group.size / POLLS_PER_ROUND));
      if (group.backlog > 0) this.busy.add(group);
    }
  }

  /** Does one piece of work for the group whose turn it is. Returns whether there was any. */
  work(): boolean {
    const group = this.busy.values().next().value;
    if (!group) return false;
    this.busy.delete(group);
    group.work();
    if (group.backlog > 0) this.busy.add(group);
    return true;
  }

  /** A journal that has just grown is likely to grow again. */
  grew(file: WatchedFile): void {
    this.recent.delete(file);
    this.recent.add(file);
    if (this.recent.size > RECENT_FILES) this.recent.delete(this.recent.values().next().value!);
  }

  groups(): GroupWatch[] {
    return this.roots.flatMap((root) => [...root.groups.values()]);
  }

  private checkRoot(root: WatchedRoot): void {
    const began = this.clock.monotonic();
    let realPath: string;
    try {
      // The root is the operator's choice, and may be behind a link. Nothing below it may.
      realPath = realpathSync.native(root.path);
    } catch (error) {
      if (root.state === 'reading' || (error as NodeJS.ErrnoException).code !== 'ENOENT') root.state = 'lost';
      return;
    }
    if (realPath !== root.realPath) this.removeGroups(root, new Set());
    root.realPath = realPath;
    if (!root.change.isDue(root.realPath, began, root.state !== 'reading')) return;
    const { entries, problem } = listFolder(root.realPath);
    root.state = problem && problem !== 'too_many_files' ? 'lost' : 'reading';
    const names = new Set(
      entries.filter((entry) => entry.isDirectory() || entry.isSymbolicLink()).map((entry) => entry.name),
    );
    // A disk of its own has this folder, which only root can read.
    names.delete('lost+found');
    if (!problem) this.removeGroups(root, names);
    if (problem === 'too_many_files') this.refuse(root, problem);
    for (const name of names) if (!root.groups.has(name) && !name.startsWith('.')) this.addGroup(root, name);
    root.change.listed(began, this.clock.monotonic());
  }

  private removeGroups(root: WatchedRoot, except: Set<string>): void {
    for (const [name, group] of root.groups) {
      if (except.has(name)) continue;
      group.close();
      root.groups.delete(name);
      this.events.groupsChanged();
    }
  }

  private addGroup(root: WatchedRoot, scope: string): void {
    if (!isGroupName(scope)) return this.refuse(root, 'bad_name');
    if (root.groups.size >= MAX_GROUPS_PER_ROOT) return this.refuse(root, 'too_many_files');
    const group = new GroupWatch(`${root.realPath}/${scope}`, scope, root, this.events, this.clock);
    root.groups.set(scope, group);
    this.events.groupsChanged();
  }

  private refuse(root: WatchedRoot, reason: Refusal): void {
    if (!root.refused.has(reason)) this.events.refused('', reason, root.path);
    root.refused.add(reason);
  }
}
