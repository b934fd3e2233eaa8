import { Sum, type Figures, type PriceList } from '../../core/trends/figures.js';
import type { Packed } from '../../core/trends/measures.js';
import { BLOCK_MS, floorTo, periodBefore, piecesOf, type Period } from '../../core/trends/period.js';
import {
  DIMENSIONS,
  type Breakdown,
  type Dimension,
  type Overview,
  type Row,
  type Totals,
} from '../../core/trends/report.js';
import type { Labels } from '../../core/trends/sample.js';
import { DAY_MS, HOUR_MS } from '../../time-units.js';
import { BadValue } from '../../user-error.js';
import { Groups } from '../groups.js';
import type { Statements } from '../schema/step.js';
import { ALL_GROUPS, DRILL_GROUP, isLabelled, unpack } from './rollups.js';
import { pendingSamples, type DatedSample } from './samples.js';

/** Sums by key. */
class Sums extends Map<string, Sum> {
  add(key: string, model: string, measures: Packed): void {
    let sum = this.get(key);
    if (!sum) this.set(key, (sum = new Sum()));
    sum.add(model, measures);
  }
}

type Finer = Omit<DatedSample, 'measures'> & { measures: Packed };
type DayRow = { start: number; value: string; model: string; measures: Uint8Array };

/** One period of one report. */
class Reading {
  /** What is not in a rollup of whole days: the hours at the period's ends, and the samples that are pending. */
  private readonly finer: Finer[];

  constructor(
    private readonly database: Statements,
    private readonly period: Period,
    /** The ids of the chosen groups, or ALL_GROUPS alone. */
    private readonly scopes: string[],
    pending: DatedSample[],
  ) {
    const hours = piecesOf(period, [DAY_MS, HOUR_MS]).filter(({ span }) => span === HOUR_MS);
    const inPeriod = pending.filter(({ startedAt }) => startedAt >= period.since && startedAt < period.until);
    this.finer = [...hours.flatMap((piece) => this.hours(piece)), ...inPeriod].filter(({ labels }) =>
      this.covers(labels.group),
    );
  }

  /** Every turn has a model, known or not, so that dimension also gives the totals. */
  total(): Sum {
    return this.sums('model', [BLOCK_MS, DAY_MS], () => '').get('') ?? new Sum();
  }

  byDay(): Sums {
    return this.sums('model', [DAY_MS], (_, time) => String(floorTo(DAY_MS, time)));
  }

  by(dimension: Dimension): Sums {
    return this.sums(dimension, [BLOCK_MS, DAY_MS], (value) => value);
  }

  incidents(now: number): Totals['incidents'] {
    const [than, groups] = this.scopes[0] === ALL_GROUPS ? ['NOT IN', [DRILL_GROUP]] : ['IN', this.scopes];
    const lengths = this.database
      .all<{ seconds: number }>(
        `SELECT max(0, ifnull(closed_at, ?) - (body ->> 'beganAt')) / 1000.0 AS seconds FROM incidents
         WHERE opened_at >= ? AND opened_at < ? AND EXISTS (
           SELECT 1 FROM json_each(body, '$.groups') g WHERE g.value ->> 'groupId' ${than} (SELECT value FROM json_each(?)))
         ORDER BY seconds`,
        now,
        this.period.since,
        this.period.until,
        JSON.stringify(groups),
      )
      .map(({ seconds }) => seconds);
    const medianSeconds = lengths[Math.floor((lengths.length - 1) / 2)] ?? null;
    return { count: lengths.length, medianSeconds, longestSeconds: lengths.at(-1) ?? null };
  }

  private covers(groupId: string): boolean {
    return this.scopes[0] === ALL_GROUPS ? groupId !== DRILL_GROUP : this.scopes.includes(groupId);
  }

  private hours({ since, until }: Period): Finer[] {
    const sql = 'SELECT start, group_id, labels, measures FROM trend_hours WHERE start >= ? AND start < ?';
    return this.database
      .all<{ start: number; group_id: string; labels: string; measures: Uint8Array }>(sql, since, until)
      .map(({ start, group_id, labels, measures }) => ({
        startedAt: start,
        labels: Object.assign(JSON.parse(labels) as Labels, { group: group_id }),
        measures: unpack(measures),
      }));
  }

  private sums(dimension: Dimension, spans: number[], keyOf: (value: string, time: number) => string): Sums {
    const sums = new Sums();
    const sql = `SELECT start, value, model, measures FROM trend_days
                 WHERE scope = ? AND dimension = ? AND span = ? AND start >= ? AND start < ?`;
    for (const scope of this.scopes) {
      for (const { span, since, until } of piecesOf(this.period, spans))
        for (const row of this.database.all<DayRow>(sql, scope, dimension, span, since, until))
          sums.add(keyOf(row.value, row.start), row.model, unpack(row.measures));
    }
    for (const { startedAt, labels, measures } of this.finer)
      if (isLabelled(labels, dimension)) sums.add(keyOf(labels[dimension], startedAt), labels.model, measures);
    return sums;
  }
}

export interface Question extends Period {
  group?: string;
  /** The breakdowns that will be shown. Only these are read for the period before, and only `day` gives days. */
  shown: readonly Breakdown[];
}

/** Reads the rollups. */
export class Trends {
  private readonly groups: Groups;

  constructor(private readonly database: Statements) {
    this.groups = new Groups(database);
  }

  /** The names of the groups that a report can be about. */
  groupNames(): string[] {
    return [...new Set(this.groups.all().map(({ name }) => name))];
  }

  overview({ since, until, group, shown }: Question, now: number, priceOf: PriceList): Overview {
    const scopes = group ? this.groups.idsNamed(group) : [ALL_GROUPS];
    // "No turn ran" would be a wrong answer for a misspelt name.
    if (scopes.length === 0) throw new BadValue(`no group is called ${JSON.stringify(group)}`);
    const pending = pendingSamples(this.database);
    const current = new Reading(this.database, { since, until }, scopes, pending);
    const before = new Reading(this.database, periodBefore({ since, until }), scopes, pending);
    const totals = (of: Reading): Totals => ({ ...of.total().figures(priceOf), incidents: of.incidents(now) });

    const rowsBy = (dimension: Dimension): Row[] => {
      const earlier = shown.includes(dimension) ? before.by(dimension) : null;
      const rows = [...current.by(dimension)].map(([value, sum]): Row => {
        const key = dimension === 'group' ? this.groups.nameOf(value) : value || null;
        const previous = earlier && briefly((earlier.get(value) ?? new Sum()).figures(priceOf));
        return { key, ...sum.figures(priceOf), previous };
      });
      return rows
        .filter(({ turns, tokens }) => turns + tokens.input + tokens.output > 0)
        .sort((a, b) => b.failures - a.failures || b.turns - a.turns || (String(a.key) < String(b.key) ? -1 : 1));
    };
    const rows: Overview['rows'] = Object.fromEntries(DIMENSIONS.map((by) => [by, rowsBy(by)])) as Overview['rows'];
    if (shown.includes('day')) rows.day = dayRows(current.byDay(), { since, until }, priceOf);
    const name = group ? this.groups.nameOf(scopes[0]!) : null;
    return { since, until, group: name, total: totals(current), previous: totals(before), rows };
  }
}

function briefly({ turns, failures, answeredShare }: Figures): Row['previous'] {
  return { turns, failures, answeredShare };
}

function dayRows(sums: Sums, { since, until }: Period, priceOf: PriceList): Row[] {
  const rows: Row[] = [];
  for (let day = floorTo(DAY_MS, since); day < until; day += DAY_MS) {
    const figures = (sums.get(String(day)) ?? new Sum()).figures(priceOf);
    rows.push({ key: new Date(day).toISOString().slice(0, 10), ...figures, previous: null });
  }
  return rows;
}
