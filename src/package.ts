import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file that ships with turnwatch. This module is one folder below the package's root, built or not. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../${relative}`, import.meta.url));
}

export const VERSION = (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
