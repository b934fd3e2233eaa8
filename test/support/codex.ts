import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { makeOfflineHome, type OfflineOptions } from '../../src/drill/offline-home.js';
import { startStandIn, type Script } from '../../src/drill/stand-in.js';
import { parseFact } from '../../src/journal/parse.js';
import { tempDir } from './files.js';
import { CODEX } from './processes.js';
import { recordsOf } from './recordings.js';

/** A stand-in, and the environment in which `codex` is the real one and talks to it alone. */
export async function offlineCodex(script: Script, options: Partial<OfflineOptions> = {}) {
  const standIn = await startStandIn(script);
  const home = makeOfflineHome({ standInUrl: standIn.url, ...options });
  const bin = tempDir();
  symlinkSync(CODEX, join(bin, 'codex'));
  onTestFinished(() => {
    standIn.close();
    home.remove();
  });
  return { standIn, env: { ...home.env, PATH: `${bin}:${home.env.PATH}` } as NodeJS.ProcessEnv };
}

export function factsIn(folder: string) {
  return readdirSync(folder)
    .sort()
    .map((name) =>
      readFileSync(join(folder, name), 'utf8')
        .trim()
        .split('\n')
        .map((line) => parseFact(line)!),
    );
}

export function recordsIn(folder: string) {
  return factsIn(folder).flatMap(recordsOf);
}
