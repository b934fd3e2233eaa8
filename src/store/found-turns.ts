import type { Clock } from '../clock.js';
import { sendAgainOf } from '../core/messages/entry.js';
import { VANISH_AFTER_MS } from '../core/turns/fold.js';
import { recordOf, type TurnRecord } from '../core/turns/record.js';
import type { Turn } from '../core/turns/turn.js';
import { owedBy } from './messages/waiting.js';
import type { Statements, Value } from './schema/step.js';
import { readTurn, type BodyRow } from './turn-body.js';

export interface FoundTurn {
  key: number;
  run: number;
  groupId: string;
  /** Its `group` is the name that the group has now. */
  turn: Turn;
  /** The time on the run's clock. */
  now: number;
  record: TurnRecord;
  /** The folder of its journal. */
  folder: string;
}

/** The time on a run's clock, where the service is following that run. */
export type RunClock = (run: number) => number | undefined;

type RunRow = { run: number; mono: number; heard_at: number };
type Row = BodyRow & RunRow & { folder: string; scope: string; name: string | null };

const TURNS = 'turns t CROSS JOIN runs r ON r.key = t.run';

/** Reads turns as they are shown. */
export class FoundTurns {
  constructor(
    private readonly database: Statements,
    private readonly clock: Clock,
    private readonly runClock?: RunClock,
  ) {}

  /** In `condition`, `t` is the turn and `r` its run. */
  where(condition: string, ...values: Value[]): FoundTurn[] {
    const columns = 't.key, t.run, t.body, t.parts, t.task, mono, heard_at, folder, scope, g.name';
    const sql = `SELECT ${columns} FROM ${TURNS} LEFT JOIN groups g ON g.id = scope WHERE ${condition}`;
    return this.database.all<Row>(sql, ...values).map((row) => {
      const turn = readTurn(this.database, row);
      turn.group = row.name ?? turn.group;
      const now = this.now(row);
      const { key, run, scope: groupId, folder } = row;
      const sendAgain = sendAgainOf(owedBy(this.database, run, turn.serial, this.clock.wall()));
      return { key, run, groupId, turn, now, folder, record: recordOf(turn, now, sendAgain) };
    });
  }

  /** In the order given. */
  withKeys(keys: number[]): FoundTurn[] {
    const found = this.where('t.key IN (SELECT value FROM json_each(?))', JSON.stringify(keys));
    const byKey = new Map(found.map((turn) => [turn.key, turn]));
    return keys.flatMap((key) => byKey.get(key) ?? []);
  }

  /** The keys of the open turns, the one that has been silent for longest first. */
  openKeys(): number[] {
    return this.database
      .all<RunRow & { key: number; last_progress: number }>(
        `SELECT t.key, run, mono, heard_at, last_progress FROM ${TURNS} WHERE outcome = 'open'`,
      )
      .map((row) => ({ key: row.key, silence: this.now(row) - row.last_progress }))
      .sort((a, b) => b.silence - a.silence || a.key - b.key)
      .map(({ key }) => key);
  }

  private now({ run, mono, heard_at }: RunRow): number {
    // A command has only the wall clock with which to run an open turn on from its last heartbeat. The cap bounds
    // the error if that jumps.
    return this.runClock?.(run) ?? mono + Math.min(Math.max(0, this.clock.wall() - heard_at), VANISH_AFTER_MS);
  }
}
