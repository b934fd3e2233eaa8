import { foldCase } from './fold-case.js';
import type { MigrationStep, Statements } from './schema/step.js';

export interface Group {
  /** Its folder's name, which a rename leaves alone. Everything else in the store refers to a group by this. */
  id: string;
  name: string;
  /** Its folder is there. A group that has gone keeps its name for as long as its history. */
  present: boolean;
}

type Row = Omit<Group, 'present'> & { present: number };

const groupOf = ({ id, name, present }: Row): Group => ({ id, name, present: present === 1 });

/** Which groups there are, and what each is called now. It holds nothing in memory, so any part may make its own. */
export class Groups {
  constructor(private readonly database: Statements) {}

  get(id: string): Group | undefined {
    return this.database.all<Row>('SELECT id, name, present FROM groups WHERE id = ?', id).map(groupOf)[0];
  }

  nameOf(id: string): string {
    return this.get(id)?.name ?? id;
  }

  /** In the order of their names. */
  all(): Group[] {
    return this.database.all<Row>('SELECT id, name, present FROM groups ORDER BY folded_name, id').map(groupOf);
  }

  /** The groups with that name, or else the one with that id. A new group can take the name of one that has gone. */
  idsNamed(typed: string): string[] {
    const idsWhere = (condition: string, value: string): string[] =>
      this.database.all<{ id: string }>(`SELECT id FROM groups WHERE ${condition}`, value).map(({ id }) => id);
    const named = idsWhere('folded_name = ?', foldCase(typed));
    return named.length > 0 ? named : idsWhere('id = ? COLLATE NOCASE', typed.trim());
  }

  /** The group is there, under this name. */
  see(id: string, name: string): void {
    const known = this.get(id);
    if (known?.present && known.name === name) return;
    this.database.run('INSERT OR REPLACE INTO groups VALUES (?, ?, ?, 1)', id, name, foldCase(name));
  }

  leave(id: string): void {
    this.database.run('UPDATE groups SET present = 0 WHERE present AND id = ?', id);
  }
}

/** Format 1 had a name on each run. A group starts with that of its latest run. */
export const GROUPS_TABLE: MigrationStep[] = [
  `CREATE TABLE groups (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL,
     folded_name TEXT NOT NULL,
     present INTEGER NOT NULL
   ) WITHOUT ROWID;
   CREATE INDEX groups_name ON groups (folded_name);`,
  (database) => {
    const groups = new Groups(database);
    const latest = `SELECT scope AS id, body ->> '$.state.group' AS name FROM runs
                    WHERE key IN (SELECT max(key) FROM runs GROUP BY scope)`;
    for (const { id, name } of database.all<{ id: string; name: string }>(latest)) groups.see(id, name);
  },
];
