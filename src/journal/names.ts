// How runs and their files are named. The shim bundles this file, so it imports nothing.

/** When the run began, six characters that stand for the client's process, and six of the run's own. */
const RUN_ID = /^\d{13}-([a-z0-9]{6})[a-z0-9]{6}$/;
const FILE_NAME = /^(.*?)(?:_(\d{4,9}))?\.jsonl$/s;

export function runId(wall: number, process: string, own: string): string {
  return `${String(Math.round(wall)).padStart(13, '0')}-${process}${own}`;
}

/** Whether one client process began both runs, as a provider does that runs two queries at once. */
export function fromOneProcess(run: string, other: string): boolean {
  const process = RUN_ID.exec(run)?.[1];
  return process !== undefined && process === RUN_ID.exec(other)?.[1];
}

/** A run's first file is part 0. The names of its later parts sort after that one, in order. */
export function journalName(run: string, part: number): string {
  return part === 0 ? `${run}.jsonl` : `${run}_${String(part).padStart(4, '0')}.jsonl`;
}

export interface JournalName {
  run: string;
  part: number;
  /** The wall time at which the run began. Only a name that a shim would choose has one. */
  began?: number;
}

export function parseJournalName(name: string): JournalName | undefined {
  const [, run, part = 0] = FILE_NAME.exec(name) ?? [];
  if (run === undefined) return undefined;
  return { run, part: Number(part), began: RUN_ID.test(run) ? parseInt(run, 10) : undefined };
}
