import { Measures, type Packed } from '../../core/trends/measures.js';
import { BLOCK_MS, floorTo } from '../../core/trends/period.js';
import { DIMENSIONS, type Dimension } from '../../core/trends/report.js';
import { sampleOf, type Labels } from '../../core/trends/sample.js';
import { DAY_MS, HOUR_MS } from '../../time-units.js';
import type { Statements, Value } from '../schema/step.js';
import { storedTurns } from '../turns.js';
import { pendingSamples, restate, type DatedSample } from './samples.js';

/** The group that drills have by default. Their failures are staged, so they count only in a report on that group. */
export const DRILL_GROUP = 'drill';
export const ALL_GROUPS = '';
/** A turn's ending is corrected within minutes, unless its container was frozen. */
const CORRECTABLE_MS = 7 * DAY_MS;
const FILL_BATCH = 20_000;

const HOURS = { table: 'trend_hours', columns: ['start', 'group_id', 'labels'] };
const DAYS = { table: 'trend_days', columns: ['scope', 'dimension', 'span', 'start', 'value', 'model'] };

export function unpack(blob: Uint8Array): Float64Array {
  return new Float64Array(blob.buffer, blob.byteOffset, blob.length / Float64Array.BYTES_PER_ELEMENT);
}

/** Only failures have a cause, and only a task's turns a task. Every turn is under one value of each other dimension. */
export function isLabelled(labels: Labels, dimension: Dimension): boolean {
  return labels[dimension] !== '' || (dimension !== 'cause' && dimension !== 'task');
}

/** Changes to one table's rows, gathered so that each row is written once. */
class Changes {
  private readonly rows = new Map<string, { key: Value[]; added: Packed[] }>();

  constructor(private readonly layout: typeof HOURS) {}

  add(key: (string | number)[], measures: Packed): void {
    const name = key.join('\n');
    const row = this.rows.get(name);
    if (row) row.added.push(measures);
    else this.rows.set(name, { key, added: [measures] });
  }

  write(database: Statements): void {
    const { table, columns } = this.layout;
    const where = columns.map((column) => `${column} = ?`).join(' AND ');
    const [select, remove] = [`SELECT measures FROM ${table} WHERE ${where}`, `DELETE FROM ${table} WHERE ${where}`];
    const replace = `INSERT OR REPLACE INTO ${table} VALUES (${columns.map(() => '?').join()}, ?)`;
    const sum = new Measures();
    for (const { key, added } of this.rows.values()) {
      sum.clear();
      for (const { measures } of database.all<{ measures: Uint8Array }>(select, ...key)) sum.add(unpack(measures));
      for (const measures of added) sum.add(measures);
      const packed = sum.pack();
      if (packed.length > 0) database.run(replace, ...key, new Uint8Array(packed.buffer));
      else database.run(remove, ...key);
    }
  }
}

export function addToRollups(database: Statements, samples: DatedSample[]): void {
  const [hours, days] = [new Changes(HOURS), new Changes(DAYS)];
  for (const { startedAt, labels, measures } of samples) {
    const { group, ...others } = labels;
    hours.add([floorTo(HOUR_MS, startedAt), group, JSON.stringify(others)], measures);
    for (const scope of group === DRILL_GROUP ? [group] : [group, ALL_GROUPS]) {
      for (const dimension of DIMENSIONS) {
        if (!isLabelled(labels, dimension)) continue;
        for (const span of [DAY_MS, BLOCK_MS])
          days.add([scope, dimension, span, floorTo(span, startedAt), labels[dimension], labels.model], measures);
      }
    }
  }
  hours.write(database);
  days.write(database);
}

/** Adds the oldest pending samples to the rollups, and returns how many. Call it in a transaction. */
export function rollUp(database: Statements, now: number, limit: number, upToKey: number = Infinity): number {
  const samples = pendingSamples(database, limit).filter(({ key }) => key <= upToKey);
  addToRollups(database, samples);
  for (const { key, labels, measures } of samples) {
    const body = JSON.stringify({ labels, measures });
    database.run('UPDATE trend_samples SET forget_at = ?, body = ? WHERE key = ?', now + CORRECTABLE_MS, body, key);
  }
  return samples.length;
}

export function newestSampleKey(database: Statements): number {
  return database.all<{ key: number | null }>('SELECT max(key) AS key FROM trend_samples')[0]!.key ?? 0;
}

/** Fills the rollups from the turns that format 1 had stored. */
export function fillTrends(database: Statements): void {
  const batch: DatedSample[] = [];
  const inRuns = new Set(
    database.all<{ run: number; serial: number }>(STILL_IN_RUNS).map(({ run, serial }) => `${run} ${serial}`),
  );
  for (const { run, groupId, turn } of storedTurns(database)) {
    const sample = sampleOf(turn, groupId);
    if (!sample) continue;
    const dated = { ...sample, startedAt: turn.startedAt };
    if (inRuns.has(`${run} ${turn.serial}`)) restate(database, run, turn.serial, dated);
    else if (batch.push(dated) === FILL_BATCH) addToRollups(database, batch.splice(0));
  }
  addToRollups(database, batch);
}

/** The turns that a later fact can still change. */
const STILL_IN_RUNS = `SELECT runs.key AS run, serials.value AS serial FROM runs, json_each(runs.body, '$.serials') serials`;
