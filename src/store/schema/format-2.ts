import { EXPORT_COUNTS } from '../export-queue.js';
import { FORGOTTEN_RUNS_TABLE } from '../forgotten.js';
import { GROUPS_TABLE } from '../groups.js';
import { fillLedger } from '../messages/fill.js';
import { LEDGER_TABLES } from '../messages/schema.js';
import { fillTrends } from '../trends/rollups.js';
import { TREND_TABLES } from '../trends/tables.js';
import { INCIDENT_TABLES } from './incidents.js';
import { METRIC_TABLES } from './metrics.js';
import type { MigrationStep } from './step.js';
import { TURN_TABLES } from './turns.js';

/** Takes a database from format 1 to format 2. Each part of the store brings its own tables. */
export const FORMAT_2: MigrationStep[] = [
  // This comes first: the steps after it may look groups up.
  ...GROUPS_TABLE,
  ...METRIC_TABLES,
  ...INCIDENT_TABLES,
  LEDGER_TABLES,
  FORGOTTEN_RUNS_TABLE,
  // The steps above see turns and runs as format 1 had them. Those below see format 2, through `storedTurns`.
  ...TURN_TABLES,
  fillLedger,
  TREND_TABLES,
  fillTrends,
  EXPORT_COUNTS,
];
