import { accessSync, constants, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codexFrameLogEnv } from '../log-env.js';

const VARIABLES = `LOG_FORMAT='${codexFrameLogEnv.LOG_FORMAT}' RUST_LOG='${codexFrameLogEnv.RUST_LOG}'`;
const SCRIPT = `#!/bin/sh\nexport PATH="\${PATH#*:}" ${VARIABLES}\nexec codex "$@"\n`;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * NanoClaw passes Codex an allow-list of variables without the log's. It does pass PATH, so for the spawn call alone
 * `codex` is a two-line script that sets them and becomes the real one. Where that cannot be arranged, Codex
 * starts as usual, and the journal shows that its log is missing.
 */
export class LogWrapper {
  private folder: string | undefined;

  around<T>(spawn: () => T): T {
    const path = process.env.PATH;
    if (path === undefined || !this.write(path)) return spawn();
    process.env.PATH = `${this.folder}:${path}`;
    try {
      return spawn();
    } finally {
      process.env.PATH = path;
    }
  }

  remove(): void {
    try {
      if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // The container's temporary folder goes with the container.
    }
  }

  private write(path: string): boolean {
    // Without Codex, the spawn must fail just as it would without the shim.
    if (!path.split(':').some((folder) => isExecutable(join(folder, 'codex')))) return false;
    try {
      this.folder = mkdtempSync(join(tmpdir(), 'turnwatch-'));
      writeFileSync(join(this.folder, 'codex'), SCRIPT, { mode: 0o700 });
      return isExecutable(join(this.folder, 'codex'));
    } catch {
      return false;
    }
  }
}
