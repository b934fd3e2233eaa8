import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tidyCharacters } from '../core/explain/wording.js';
import { statOf } from '../ingest/folder.js';
import { fields, text } from '../json.js';

const MAX_CONFIG_BYTES = 1024 * 1024;

export interface Group {
  id: string;
  name: string;
  usesCodex: boolean;
}

/** `before` is what the file last held. */
function readGroup(path: string, before: Group | undefined): Group | undefined {
  try {
    const stats = statOf(path);
    if (!stats?.isFile() || stats.size > MAX_CONFIG_BYTES) return undefined;
    const config = fields(JSON.parse(readFileSync(path, 'utf8').trim()));
    const id = text(config.agentGroupId).trim();
    // An agent can name a group that it creates, and the name goes into labels, terminals and chat messages.
    const name = tidyCharacters(text(config.groupName)).slice(0, 48).join('') || id;
    return id ? { id, name, usesCodex: text(config.provider).trim().toLowerCase() === 'codex' } : undefined;
  } catch {
    // NanoClaw rewrites the file at each spawn, so it can be caught half written.
    return before;
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Where things are in a NanoClaw install. */
export class NanoClaw {
  readonly sessions: string;
  readonly providers: string;
  readonly shim: string;
  private byFolder = new Map<string, Group | undefined>();
  private known = new Map<string, Group>();
  private readonly sought = new Set<string>();

  constructor(readonly root: string) {
    this.sessions = join(root, 'data', 'v2-sessions');
    this.providers = join(root, 'container', 'agent-runner', 'src', 'providers');
    this.shim = join(this.providers, 'turnwatch');
  }

  /** Two groups with one name are told apart by their ids. */
  groups(): Group[] {
    const folder = join(this.root, 'groups');
    const read = (name: string): Group | undefined =>
      readGroup(join(folder, name, 'container.json'), this.byFolder.get(name));
    this.byFolder = new Map(namesIn(folder).map((name) => [name, read(name)]));
    const groups = [...this.byFolder.values()].flatMap((group) => (group ? { ...group } : []));
    const taken = new Set<string>();
    for (const group of groups.toSorted((a, b) => a.id.localeCompare(b.id))) {
      if (taken.has(group.name.toLowerCase())) group.name += ` (${group.id.slice(-12).replace(/[^\w-]/g, '')})`;
      taken.add(group.name.toLowerCase());
    }
    // With no group at all, the folder is most likely being replaced.
    if (groups.length > 0) this.known = new Map(groups.map((group) => [group.id, group]));
    return groups;
  }

  nameOf(groupId: string): string {
    return this.group(groupId)?.name ?? groupId;
  }

  usesCodex(groupId: string): boolean {
    return this.group(groupId)?.usesCodex ?? false;
  }

  knows(groupId: string): boolean {
    return this.group(groupId) !== undefined;
  }

  /** As of the last call of `groups`. */
  private group(groupId: string): Group | undefined {
    // A group that has been deleted keeps its sessions, and is not looked for again at each of them.
    if (!this.known.has(groupId) && !this.sought.has(groupId)) this.groups();
    this.sought.add(groupId);
    return this.known.get(groupId);
  }
}
