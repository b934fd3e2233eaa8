import type { Database } from '../database.js';
import { BoundedBlock } from './bounded-block.js';
import { unpackFacets, type Facets } from './facets.js';

const ROWS_AT_A_TIME = 500;
const NAMED_FACETS = ['groupId', 'model', 'version', 'task', 'transport'] as const;

type Values = Record<(typeof NAMED_FACETS)[number], Set<string>>;

const noValues = (): Values => Object.fromEntries(NAMED_FACETS.map((facet) => [facet, new Set()])) as Values;

/** The index in memory. It reads what has been written since it last looked, by this process or another. */
export class Mirror {
  readonly blocks = new Map<number, BoundedBlock>();
  readonly kinds = new Map<number, Facets>();
  /** The names that the kinds have, in the order in which they came into use. */
  values = noValues();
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

  /** For kinds that have been deleted from the store. */
  forgetKinds(keys: number[]): void {
    for (const key of keys) this.kinds.delete(key);
    this.values = noValues();
    for (const kind of this.kinds.values()) this.noteValues(kind);
  }

  private noteValues(kind: Facets): void {
    for (const facet of NAMED_FACETS) if (kind[facet] !== null) this.values[facet].add(kind[facet]);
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
      const kind = unpackFacets(facets);
      this.kinds.set(key, kind);
      this.noteValues(kind);
      this.lastKind = key;
    }
    return rows.length === ROWS_AT_A_TIME;
  }

  private reset(): void {
    this.blocks.clear();
    this.forgetKinds([...this.kinds.keys()]);
    this.lastKind = this.revision = 0;
    this.rollbacks = this.database.rollbacks;
  }
}
