import type { Clock } from '../clock.js';
import { coverageOf, type Coverage } from '../nanoclaw/coverage.js';
import type { NanoClaw } from '../nanoclaw/tree.js';
import type { Database } from '../store/database.js';
import { IncidentLog } from '../store/incidents.js';
import { blindedByShim, type BlindGroup } from './blindness.js';

const EVERY_MS = 15_000;
const AT_LEAST_EVERY_MS = 300_000;
/** NanoClaw shows a query a moment before its shim writes, so one look can fall between the two. */
const LOOK_AGAIN_MS = 5000;

/** Finds the NanoClaw groups that run Codex without a working shim. */
export class CoverageWatch {
  /** Every group that uses Codex. */
  groups: Coverage[] = [];
  /** Those that were without a shim at the last two looks. */
  blind: BlindGroup[] = [];
  private suspects: Set<string>;

  constructor(
    private readonly nanoclaws: NanoClaw[],
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    // After a quiet day the folders no longer show that a shim is missing, and a restart must not forget it.
    const toldOf = new IncidentLog(database).open().filter(({ kind }) => kind === 'group_blind');
    this.suspects = new Set(toldOf.flatMap(({ groupIds }) => groupIds));
  }

  async step(): Promise<number> {
    const began = this.clock.monotonic();
    const memory = {
      wasBlind: (groupId: string) => this.suspects.has(groupId),
      lastHeardAt: (groupId: string) =>
        this.database.get<{ at: number | null }>('SELECT max(heard_at) AS at FROM runs WHERE scope = ?', groupId)!.at ??
        0,
    };
    const looks = this.nanoclaws.map((nanoclaw) => coverageOf(nanoclaw, this.clock.wall(), memory));
    this.groups = (await Promise.all(looks)).flat();
    const suspects = this.groups.flatMap(blindedByShim);
    this.blind = suspects.filter(({ groupId }) => this.suspects.has(groupId));
    this.suspects = new Set(suspects.map(({ groupId }) => groupId));
    if (suspects.length > this.blind.length) return LOOK_AGAIN_MS;
    // On a host with very many sessions, looking takes a five-hundredth of the time.
    return Math.max(EVERY_MS, Math.min(AT_LEAST_EVERY_MS, (this.clock.monotonic() - began) * 500));
  }
}
