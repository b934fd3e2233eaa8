import { INCIDENT_TABLES } from './incidents.js';
import type { MigrationStep } from './step.js';

/** Takes a database from format 1 to format 2. Each part of the store brings its own tables. */
export const FORMAT_2: MigrationStep[] = [INCIDENT_TABLES];
