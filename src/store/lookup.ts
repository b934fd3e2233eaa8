import type { Clock } from '../clock.js';
import { VANISH_AFTER_MS } from '../core/turns/fold.js';
import { traceIdOf } from '../core/turns/ids.js';
import { recordOf, type TurnRecord } from '../core/turns/record.js';
import type { Outcome, Turn } from '../core/turns/turn.js';
import { UserError } from '../user-error.js';
import type { Database } from './database.js';
import type { TurnFilter } from './query.js';
import { parseReference } from './reference.js';

export const LAST_FAILED = 'last-failed';
const MAX_CANDIDATES = 5;
const MAX_SUBAGENTS = 1000;

export interface FoundTurn {
  key: number;
  run: number;
  turn: Turn;
  /** The time on the run's clock. */
  now: number;
  record: TurnRecord;
  /** The folder of its journal. */
  folder: string;
}

export interface LinkedTurn extends FoundTurn {
  previousFailure?: Turn;
}

export class UnknownTurn extends UserError {}

export class AmbiguousTurn extends UserError {
  constructor(
    reference: string,
    readonly candidates: TurnRecord[],
  ) {
    const ids = candidates.map((candidate) => candidate.id).join(', ');
    super(
      `${JSON.stringify(reference)} is ambiguous: it matches ${ids}${candidates.length < MAX_CANDIDATES ? '' : ' and perhaps more'}. Give more of the id`,
    );
  }
}

type Value = string | number;
type Row = { key: number; run: number; body: string; mono: number; heard_at: number; folder: string };

/** Redundant where it is used, but SQLite needs it to choose the partial index `turns_outcome`. */
const NOT_COMPLETED = `outcome != 'completed'`;
const meansLastFailed = (reference: string): boolean => /^last[ _-]?fail(ed|ure)$/i.test(reference.trim());
const NEWEST_FIRST = 'ORDER BY started_at DESC, t.key DESC';
const AMONG_LATEST =
  'started_at >= (SELECT min(started_at) FROM (SELECT started_at FROM turns ORDER BY started_at DESC LIMIT 2000))';
const beginsWith = (column: string): string => `${column} >= ? AND ${column} < ? || char(127)`;

/** The index that narrows a filter most. SQLite has no statistics here, and would often choose a slow one. */
function indexFor({ id, cause, outcome, group }: Partial<TurnFilter>): string {
  if (id) return '';
  if (cause) return 'INDEXED BY turns_cause';
  if (outcome === 'failure') return 'INDEXED BY turns_failure';
  if (outcome && outcome !== 'completed') return 'INDEXED BY turns_outcome';
  return group ? 'INDEXED BY turns_group' : 'INDEXED BY turns_time';
}

/** The one query behind the CLI, the API and the pages. */
export class Lookup {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  /** Newest first. */
  list(filter: TurnFilter): FoundTurn[] {
    if (meansLastFailed(filter.id ?? ''))
      return this.list({ group: filter.group, outcome: 'failure', topLevel: true, limit: 1 });
    const conditions = ['1'];
    const values: Value[] = [];
    const where = (condition: string, ...bound: Value[]): void => {
      conditions.push(condition);
      values.push(...bound);
    };
    const { id, group, outcome, cause, since, until, before, topLevel, limit } = filter;
    if (id) {
      const { dashed, plain } = parseReference(id);
      where(
        `((${beginsWith('t.id')}) OR (${beginsWith('thread_id')}) OR (${beginsWith('trace_id')}))`,
        dashed,
        dashed,
        dashed,
        dashed,
        plain,
        plain,
      );
    }
    if (group) where('grp = ?', group);
    if (cause) where('cause = ?', cause);
    if (outcome === 'failure') where('cause IS NOT NULL');
    else if (outcome) where(outcome === 'completed' ? 'outcome = ?' : `outcome = ? AND ${NOT_COMPLETED}`, outcome);
    if (since !== undefined) where('started_at >= ?', since);
    if (until !== undefined) where('started_at < ?', until);
    if (topLevel) where('top_level');
    if (before) {
      const { turn, key } = this.find(before, group);
      where('started_at <= ? AND (started_at < ? OR t.key < ?)', turn.startedAt, turn.startedAt, key);
    }
    const newest = (among: string, index: string): FoundTurn[] =>
      this.select(`${conditions.join(' AND ')} AND ${among} ${NEWEST_FIRST} LIMIT ?`, [...values, limit], index);
    // Codex's ids begin with the time, so a short prefix matches every turn, and sorting them all takes seconds.
    const latest = id ? newest(AMONG_LATEST, 'INDEXED BY turns_time') : [];
    return latest.length === limit ? latest : newest('1', indexFor(filter));
  }

  /** `nextPage` is the value of `before` that gives the next page, if there is one. */
  page(filter: TurnFilter): { found: FoundTurn[]; nextPage?: string } {
    const found = this.list({ ...filter, limit: filter.limit + 1 });
    const more = found.splice(filter.limit).length > 0;
    return { found, nextPage: more ? found.at(-1)!.turn.id : undefined };
  }

  /** By turn, trace or thread id, or a unique prefix, or `last-failed`. A thread stands for its latest turn. */
  find(reference: string, group?: string): FoundTurn {
    const within = group ? ` in group ${JSON.stringify(group)}` : '';
    if (meansLastFailed(reference)) {
      const [found] = this.list({ id: reference, group, limit: 1 });
      if (!found) throw new UnknownTurn(`no turn has failed${within}`);
      return found;
    }
    const candidates = this.candidates(reference, group);
    if (candidates.length > 1)
      throw new AmbiguousTurn(
        reference,
        candidates.map(({ record }) => record),
      );
    if (!candidates[0])
      throw new UnknownTurn(
        `no turn, trace or thread has an id that begins with ${JSON.stringify(reference.trim())}${within}`,
      );
    return candidates[0];
  }

  byKey(key: number): LinkedTurn | undefined {
    const [found] = this.select('t.key = ?', [key]);
    return found && this.linked(found);
  }

  /** The turn, then the other turns of its run that share its trace and could be its sub-agents. */
  withSubagents(found: FoundTurn): LinkedTurn[] {
    const later = this.select(
      `trace_id = ? AND run = ? AND serial > ? ORDER BY serial LIMIT ${MAX_SUBAGENTS}`,
      [traceIdOf(found.turn), found.run, found.turn.serial],
      'INDEXED BY turns_trace',
    );
    return [found, ...later].map((member) => this.linked(member));
  }

  /** The turn before or after it on its thread. */
  neighbour({ turn, key }: FoundTurn, side: 'before' | 'after'): FoundTurn | undefined {
    if (turn.threadId === null) return undefined;
    const [than, order] = side === 'before' ? ['<', 'DESC'] : ['>', 'ASC'];
    return this.select(
      `thread_id = ? AND grp = ? AND (started_at, t.key) ${than} (?, ?) ORDER BY started_at ${order}, t.key ${order} LIMIT 1`,
      [turn.threadId, turn.group, turn.startedAt, key],
      'INDEXED BY turns_thread',
    )[0];
  }

  /** The open turns that have been silent for longest, and how many are open in all. */
  mostSilent(limit: number): { found: FoundTurn[]; total: number } {
    const isOpen = `outcome = 'open' AND ${NOT_COMPLETED}`;
    const lastProgressAt = `started_at + (t.body ->> 'lastProgress') - (t.body ->> 'start')`;
    const index = indexFor({ outcome: 'open' });
    return {
      found: this.select(`${isOpen} ORDER BY ${lastProgressAt}, t.key LIMIT ?`, [limit], index),
      total: this.database.get<{ total: number }>(`SELECT count(*) AS total FROM turns ${index} WHERE ${isOpen}`)!
        .total,
    };
  }

  /** Top-level turns by outcome, in equal stretches of time from `since`. */
  countOutcomes(since: number, stretchMs: number): { stretch: number; outcome: Outcome; count: number }[] {
    return this.database.all(
      `SELECT CAST((started_at - ?) / ? AS INTEGER) AS stretch, outcome, count(*) AS count
       FROM turns INDEXED BY turns_time WHERE started_at >= ? AND top_level GROUP BY stretch, outcome`,
      since,
      stretchMs,
      since,
    );
  }

  private linked(found: FoundTurn): LinkedTurn {
    const previous = this.neighbour(found, 'before');
    return previous?.record.failure ? { ...found, previousFailure: previous.turn } : found;
  }

  private candidates(reference: string, group: string | undefined): FoundTurn[] {
    const { dashed, plain } = parseReference(reference);
    if (!plain) return [];
    const [inGroup, scope] = group ? ['AND grp = ?', [group]] : ['', []];
    // Codex never repeats an id. If one is there twice, the later is the copy.
    const exact = this.select(`t.id = ? ${inGroup} ORDER BY t.key LIMIT 1`, [dashed, ...scope], 'INDEXED BY turns_id');
    if (exact.length > 0) return exact;
    const some = `${inGroup} LIMIT ${MAX_CANDIDATES}`;
    const threads = this.database.all<{ id: string }>(
      `SELECT DISTINCT thread_id AS id FROM turns INDEXED BY turns_thread WHERE ${beginsWith('thread_id')} ${some}`,
      dashed,
      dashed,
      ...scope,
    );
    const matches = [
      ...this.select(`${beginsWith('t.id')} ${some}`, [dashed, dashed, ...scope], 'INDEXED BY turns_id'),
      ...this.select(
        `${beginsWith('trace_id')} AND top_level ${some}`,
        [plain, plain, ...scope],
        'INDEXED BY turns_trace',
      ),
      ...threads.flatMap(({ id }) =>
        this.select(`thread_id = ? ${inGroup} ${NEWEST_FIRST} LIMIT 1`, [id, ...scope], 'INDEXED BY turns_thread'),
      ),
    ];
    return [...new Map(matches.map((match) => [match.key, match])).values()].slice(0, MAX_CANDIDATES);
  }

  private select(rest: string, values: Value[], index: string = ''): FoundTurn[] {
    const columns = 't.key, run, t.body, mono, heard_at, folder';
    const rows = this.database.all<Row>(
      `SELECT ${columns} FROM turns t ${index} CROSS JOIN runs r ON r.key = run WHERE ${rest}`,
      ...values,
    );
    return rows.map(({ key, run, body, mono, heard_at, folder }) => {
      const turn = JSON.parse(body) as Turn;
      // A command has only the wall clock with which to run an open turn on from its last heartbeat. The cap bounds
      // the error if that jumps.
      const now = mono + Math.min(Math.max(0, this.clock.wall() - heard_at), VANISH_AFTER_MS);
      return { key, run, turn, now, folder, record: recordOf(turn, now) };
    });
  }
}
