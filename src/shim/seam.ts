import type { Fact, Observation } from '../journal/facts.js';

/** What the watching shim offers rescue, for one query. The shim itself never calls it. */
export interface Seam {
  listen(listener: (fact: Fact) => void): void;
  note(observation: Observation): void;
  /** Watches the process that `spawn` starts in place of the present one, in the same journal. */
  replace<T>(spawn: () => T): T;
}

export const seams = new WeakMap<object, Seam>();

/** The seam of a server that `spawnCodexAppServer` returned, if that server is watched. */
export function seamOf(server: unknown): Seam | undefined {
  return seams.get(server as object);
}
