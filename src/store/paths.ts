import { join } from 'node:path';

export function databasePath(data: string): string {
  return join(data, 'turnwatch.db');
}
