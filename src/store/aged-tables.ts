export interface AgedTable {
  table: string;
  /** A wall time in milliseconds, best indexed. A row in which it is null stays. */
  column: string;
  /** The columns of its primary key, for a table without a rowid. */
  key?: string;
  /** By default, `--retention-days`. */
  keepDays?: number;
}

/** The tables whose rows retention removes by age. */
export const AGED_TABLES: AgedTable[] = [{ table: 'notices', column: 'made_at' }];
