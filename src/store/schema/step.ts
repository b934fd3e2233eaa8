export type Value = string | number | Uint8Array | null;

/** What a migration may do with the database. */
export interface Statements {
  run(sql: string, ...values: Value[]): { changes: number; key: number };
  all<Row>(sql: string, ...values: Value[]): Row[];
}

/** SQL to run, or code for what SQL cannot say. All the steps of one format share a transaction. */
export type MigrationStep = string | ((database: Statements) => void);
