import { realpathSync } from 'node:fs';
import type { Clock } from '../../clock.js';
import { isGroupName } from '../../journal/format.js';
import { FolderChange, listFolder, statOf } from '../folder.js';

/** A folder whose subfolders are followed as they come and go. */
class Listing<Child> {
  readonly children = new Map<string, Child>();
  private readonly change = new FolderChange();

  /** Returns the children that have gone. */
  refresh(path: string, clock: Clock, make: (name: string) => Child): Child[] {
    const began = clock.monotonic();
    if (!this.change.isDue(path, began, false)) return [];
    const { entries, problem } = listFolder(path);
    // The journals' watcher reports links, odd names and folders that cannot be listed.
    const names = new Set(
      entries.flatMap((entry) => (entry.isDirectory() && isGroupName(entry.name) ? entry.name : [])),
    );
    const gone = [...this.children].filter(([name]) => !problem && !names.has(name));
    for (const [name] of gone) this.children.delete(name);
    for (const name of names) if (!this.children.has(name)) this.children.set(name, make(name));
    this.change.listed(began, clock.monotonic());
    return gone.map(([, child]) => child);
  }
}

export interface Session {
  group: SessionGroup;
  name: string;
  /** The stamps of its two files when they were last read. */
  inbound?: number;
  outbound?: number;
}

export interface SessionGroup {
  id: string;
  root: { realPath: string };
  sessions: Listing<Session>;
}

export const chatOf = ({ group, name }: Session): string => `${group.id}/${name}`;
export const folderOf = (session: Session): string => `${session.group.root.realPath}/${chatOf(session)}`;

/** A number that changes whenever the file does. It is only ever compared, so no clock has to be right. */
export function stampOf(session: Session, side: 'inbound' | 'outbound'): number {
  const stats = statOf(`${folderOf(session)}/${side}.db`);
  return stats ? stats.ctimeMs + stats.size + (stats.ino % 2 ** 32) : 0;
}

/** The session folders of NanoClaw installs. */
export class Sessions {
  private readonly roots: { path: string; realPath: string; groups: Listing<SessionGroup> }[];

  constructor(
    paths: string[],
    private readonly clock: Clock,
  ) {
    this.roots = paths.map((path) => ({ path, realPath: path, groups: new Listing() }));
  }

  get size(): number {
    return this.groups().reduce((sum, group) => sum + group.sessions.children.size, 0);
  }

  *all(): Generator<Session> {
    for (const group of this.groups()) yield* group.sessions.children.values();
  }

  find(chat: string): Session | undefined {
    const [groupId = '', name = ''] = chat.split('/');
    return this.roots.flatMap(({ groups }) => groups.children.get(groupId)?.sessions.children.get(name) ?? [])[0];
  }

  /** Lists the folders that have changed. */
  refresh(): { found: Session[]; gone: Session[] } {
    const found: Session[] = [];
    const gone: Session[][] = [];
    for (const root of this.roots) {
      // The root is the operator's choice, and may be behind a link.
      if (statOf(`${root.path}/.`)) root.realPath = realpathSync.native(root.path);
      const left = root.groups.refresh(root.realPath, this.clock, (id) => ({ id, root, sessions: new Listing() }));
      for (const group of left) gone.push([...group.sessions.children.values()]);
      for (const group of root.groups.children.values()) {
        const add = (name: string): Session => found[found.push({ group, name }) - 1]!;
        gone.push(group.sessions.refresh(`${root.realPath}/${group.id}`, this.clock, add));
      }
    }
    return { found, gone: gone.flat() };
  }

  private groups(): SessionGroup[] {
    return this.roots.flatMap(({ groups }) => [...groups.children.values()]);
  }
}
