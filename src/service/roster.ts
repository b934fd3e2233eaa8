import type { GroupWatch } from '../ingest/group-watch.js';
import type { Tailer } from '../ingest/tailer.js';
import type { Database } from '../store/database.js';
import { Groups } from '../store/groups.js';

/** A group that is renamed changes none of the folders that are polled. */
const EVERY_MS = 5000;

/** Tells the store which groups are there, and what each is called. */
export class Roster {
  private readonly groups: Groups;
  private readonly found = new Set<string>();
  private dueAt = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly onPresent: (group: GroupWatch) => void,
  ) {
    this.groups = new Groups(database);
  }

  /** A group's folder has come or gone. */
  changed(): void {
    this.dueAt = -Infinity;
  }

  update(tailer: Tailer, now: number): void {
    if (now < this.dueAt) return;
    this.dueAt = now + EVERY_MS;
    const present = new Set<string>();
    for (const group of tailer.groups()) {
      this.found.add(group.scope);
      if (this.isDeleted(group)) continue;
      present.add(group.scope);
      this.groups.see(group.scope, group.name());
      this.onPresent(group);
    }
    // A folder that cannot be read says nothing about the groups in it.
    if (tailer.status.some(({ state }) => state === 'lost')) return;
    for (const { id } of this.groups.all().filter((group) => group.present && !present.has(group.id)))
      if (this.found.delete(id) || !this.livesElsewhere(id, tailer)) this.groups.leave(id);
  }

  /** NanoClaw keeps the sessions of a group that it has deleted, but not the file that gave the group its name. */
  private isDeleted({ root, scope }: GroupWatch): boolean {
    return root.nanoclaw !== undefined && !root.nanoclaw.knows(scope) && this.groups.nameOf(scope) !== scope;
  }

  /** A group that is not under a watched folder is not known to have gone. It leaves once its runs are pruned. */
  private livesElsewhere(id: string, tailer: Tailer): boolean {
    const sql = 'SELECT folder FROM runs WHERE key = (SELECT max(key) FROM runs WHERE scope = ?)';
    const folder = this.database.get<{ folder: string }>(sql, id)?.folder;
    return folder !== undefined && !tailer.roots.some(({ realPath }) => realPath && folder.startsWith(`${realPath}/`));
  }
}
