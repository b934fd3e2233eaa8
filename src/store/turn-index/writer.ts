import type { Statements } from '../schema/step.js';
import { Block, EMPTY, SLOTS, type Entry } from './block.js';
import { packFacets, type Facets } from './facets.js';

export const TURN_INDEX_TABLES = `
  CREATE TABLE turn_kinds (key INTEGER PRIMARY KEY AUTOINCREMENT, facets TEXT NOT NULL UNIQUE);

  CREATE TABLE turn_blocks (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, -- new at each write, so that a reader can ask what has changed
    number INTEGER NOT NULL UNIQUE,
    bytes BLOB -- null once all its turns have gone
  );`;

/** Changes to the index within one transaction. It writes each block once, however many of its turns change. */
export class IndexWriter {
  private readonly kinds = new Map<string, number>();
  private readonly blocks = new Map<number, Block>();
  private readonly changed = new Set<Block>();

  constructor(private readonly database: Statements) {}

  kindOf(facets: Facets): number {
    const packed = packFacets(facets);
    let kind = this.kinds.get(packed);
    if (kind !== undefined) return kind;
    kind =
      this.database.all<{ key: number }>('SELECT key FROM turn_kinds WHERE facets = ?', packed)[0]?.key ??
      this.database.run('INSERT INTO turn_kinds VALUES (NULL, ?)', packed).key;
    this.kinds.set(packed, kind);
    return kind;
  }

  put(key: number, entry: Entry): void {
    const block = this.block(Math.floor(key / SLOTS));
    if (block.set(key % SLOTS, entry)) this.changed.add(block);
  }

  remove(key: number): void {
    this.put(key, EMPTY);
  }

  /** Returns whether anything had changed. */
  finish(): boolean {
    for (const { number, bytes, isEmpty } of this.changed)
      this.database.run('INSERT OR REPLACE INTO turn_blocks VALUES (NULL, ?, ?)', number, isEmpty ? null : bytes);
    return this.changed.size > 0;
  }

  private block(number: number): Block {
    let block = this.blocks.get(number);
    if (block) return block;
    const sql = 'SELECT bytes FROM turn_blocks WHERE number = ?';
    block = new Block(number, this.database.all<{ bytes: Uint8Array | null }>(sql, number)[0]?.bytes ?? undefined);
    this.blocks.set(number, block);
    return block;
  }
}
