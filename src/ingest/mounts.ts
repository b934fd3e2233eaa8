import { readFileSync } from 'node:fs';
import { statOf } from './folder.js';

/** For each mount point, the folder that is mounted there, by its present path within its own file system. */
function mountedFolders(): Map<string, string> {
  const lines = readFileSync('/proc/self/mountinfo', 'utf8').trim().split('\n');
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return new Map(lines.map((line) => line.split(' ')).map(([, , , folder, point]) => [unescaped(point!), folder!]));
}

/**
 * A bind mount holds on to its folder, not to the folder's name. When NanoClaw's rollback puts another folder under
 * that name, a container goes on seeing the old one, in which nothing happens any more. Linux shows the move.
 */
export class Mounts {
  private readonly atStart: [point: string, folder: string][];

  /** It watches the mounts at and below these paths. */
  constructor(paths: string[]) {
    const mounts = process.platform === 'linux' ? [...mountedFolders()] : [];
    this.atStart = mounts.filter(
      ([point]) => paths.some((path) => `${point}/`.startsWith(`${path}/`)) && statOf(point)?.isDirectory(),
    );
  }

  /** The mount points whose folders have been renamed or deleted. */
  stale(): string[] {
    if (this.atStart.length === 0) return [];
    const now = mountedFolders();
    const hasMoved = (point: string, folder: string): boolean =>
      now.has(point) && (now.get(point) !== folder || !statOf(point));
    return this.atStart.filter(([point, folder]) => hasMoved(point, folder)).map(([point]) => point);
  }
}
