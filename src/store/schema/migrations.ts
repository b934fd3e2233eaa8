import { FORMAT_1 } from './format-1.js';
import { FORMAT_2 } from './format-2.js';
import type { MigrationStep } from './step.js';

/** Each entry takes the database up one format. */
export const MIGRATIONS: MigrationStep[][] = [[FORMAT_1], FORMAT_2];
