import { EXPORT_COUNTS } from '../export-queue.js';
import { GROUPS_TABLE } from '../groups.js';
import { LEDGER_TABLES } from '../messages/schema.js';
import { TOLD_TABLE } from '../told.js';
import { INCIDENT_TABLES } from './incidents.js';
import type { MigrationStep } from './step.js';
import { upgradeTurns } from './upgrade-turns.js';

/** Takes a database from format 1 to format 2. Each part of the store brings its own tables. */
export const FORMAT_2: MigrationStep[] = [
  // This comes first: the steps after it may look groups up.
  ...GROUPS_TABLE,
  INCIDENT_TABLES,
  LEDGER_TABLES,
  // Its triggers are on `turns`, so it follows any step that rebuilds that table.
  EXPORT_COUNTS,
  TOLD_TABLE,
  upgradeTurns,
];
