import type { Database } from '../database.js';
import { BoundedBlock } from './bounded-block.js';
import { unpackFacets, type Facets } from './facets.js';

const ROWS_AT_A_TIME = 500;

/** The index in memory. It reads what has been written since it last looked, by this process or another. */
export class Mirror {
  readonly blocks = new Map<number, BoundedBlock>();
  readonly kinds = new Map<number, Facets>();
  lastKind = 0;
  private revision = 0;
  private rollbacks: number;

  constructor(private readonly database: Database) {
    this.rollbacks = database.rollbacks;
  }

  /** Reads for a few milliseconds at most, and returns whether there is more. */
  readSome(): boolean {
    if (this.rollbacks !== this.database.rollbacks) this.reset();
    // Blocks come first, so that every kind that they name is there to be read.
    const moreBlocks = this.readBlocks();
    return this.readKinds() || moreBlocks;
  }

  readAll(): this {
    while (this.readSome());
    return this;
  }

  private readBlocks(): boolean {
    const rows = this.database.all<{ revision: number; number: number; bytes: Uint8Array | null }>(
      `SELECT revision, number, bytes FROM turn_blocks WHERE revision > ? ORDER BY revision LIMIT ${ROWS_AT_A_TIME}`,
      this.revision,
    );
    for (const { revision, number, bytes } of rows) {
      if (bytes) this.blocks.set(number, new BoundedBlock(number, bytes));
      else this.blocks.delete(number);
      this.revision = revision;
    }
    return rows.length === ROWS_AT_A_TIME;
  }

  private readKinds(): boolean {
    const rows = this.database.all<{ key: number; facets: string }>(
      `SELECT key, facets FROM turn_kinds WHERE key > ? ORDER BY key LIMIT ${ROWS_AT_A_TIME}`,
      this.lastKind,
    );
    for (const { key, facets } of rows) {
      this.kinds.set(key, unpackFacets(facets));
      this.lastKind = key;
    }
    return rows.length === ROWS_AT_A_TIME;
  }

  private reset(): void {
    this.blocks.clear();
    this.kinds.clear();
    this.lastKind = this.revision = 0;
    this.rollbacks = this.database.rollbacks;
  }
}
