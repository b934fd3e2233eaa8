import { Mounts } from '../ingest/mounts.js';

const EVERY_MS = 5000;
/** By then whatever replaced the folder has finished, so that there is something to mount again. */
const LOOKS_BEFORE_GIVING_UP = 3;

/** The job that notices when a watched folder is a mount whose source has been replaced. */
export class MountWatch {
  stale: string[] = [];
  private readonly mounts: Mounts;
  private looks = 0;

  constructor(
    paths: string[],
    private readonly giveUp: (() => void) | undefined,
  ) {
    this.mounts = new Mounts(paths);
  }

  step(): number {
    this.stale = this.mounts.stale();
    this.looks = this.stale.length > 0 ? this.looks + 1 : 0;
    if (this.looks === LOOKS_BEFORE_GIVING_UP) this.giveUp?.();
    return EVERY_MS;
  }
}
