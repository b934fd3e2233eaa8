import type { Clock } from '../clock.js';
import { traceIdOf } from '../core/turns/ids.js';
import type { Turn } from '../core/turns/turn.js';
import { choicesIn, type Choices } from './choices.js';
import type { Database } from './database.js';
import { FoundTurns, type FoundTurn, type RunClock } from './found-turns.js';
import { Groups } from './groups.js';
import { AmbiguousTurn, UnknownTurn } from './lookup-errors.js';
import type { TurnFilter } from './query.js';
import { parseReference, type Reference } from './reference.js';
import { idMatch, selectionOf } from './selection.js';
import type { IdField } from './turn-index/block.js';
import { countOutcomes, type OutcomeCount } from './turn-index/counts.js';
import { Mirror } from './turn-index/mirror.js';
import { rank } from './turn-index/ranking.js';
import type { IdMatch } from './turn-index/scan.js';

export { AmbiguousTurn, UnknownTurn, type FoundTurn };

export const LAST_FAILED = 'last-failed';
const MAX_CANDIDATES = 5;
const MAX_SUBAGENTS = 1000;
const ANY_ID: IdField[] = ['turn', 'thread', 'trace'];

export interface LinkedTurn extends FoundTurn {
  previousFailure?: Turn;
}

export interface Page {
  found: FoundTurn[];
  /** The value of `before` that gives the next page, if there is one. */
  nextPage?: string;
  /** How many turns match, on all pages together. */
  total: number;
}

const meansLastFailed = (reference: string): boolean => /^last[ _-]?fail(ed|ure)$/i.test(reference.trim());

/** The one query behind the CLI, the API and the pages. */
export class Lookup {
  readonly index: Mirror;
  private readonly turns: FoundTurns;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    runClock?: RunClock,
  ) {
    this.index = new Mirror(database);
    this.turns = new FoundTurns(database, clock, runClock);
  }

  list(filter: TurnFilter): FoundTurn[] {
    return this.page(filter).found;
  }

  page(filter: TurnFilter): Page {
    const { id, group, limit } = filter;
    if (id && meansLastFailed(id)) {
      const found = this.list({ group, outcome: 'failure', topLevel: true, limit: 1 });
      return { found, total: found.length };
    }
    const ids = id ? idMatch(this.database, parseReference(id), ANY_ID) : undefined;
    const { keys, total } = this.rank({ ...filter, limit: limit + 1 }, ids);
    const found = this.turns.withKeys(keys.slice(0, limit));
    return { found, total, nextPage: keys.length > limit ? found.at(-1)?.turn.id : undefined };
  }

  /** By turn, trace or thread id, or a unique prefix, or `last-failed`. A thread stands for its latest turn. */
  find(pasted: string, group?: string): FoundTurn {
    const within = group ? ` in group ${JSON.stringify(group)}` : '';
    if (meansLastFailed(pasted)) {
      const [found] = this.list({ id: pasted, group, limit: 1 });
      if (!found) throw new UnknownTurn(`no turn has failed${within}`);
      return found;
    }
    const reference = parseReference(pasted);
    const found = this.withId(reference.dashed, group) ?? this.withPrefix(reference, group, pasted);
    if (found) return found;
    throw new UnknownTurn(
      `no turn, trace or thread has an id that begins with ${JSON.stringify(pasted.trim())}${within}`,
    );
  }

  byKey(key: number): LinkedTurn | undefined {
    const [found] = this.turns.where('t.key = ?', key);
    return found && this.linked(found);
  }

  /** The turn, then the other turns of its run that share its trace and could be its sub-agents. */
  withSubagents(found: FoundTurn): LinkedTurn[] {
    // The plus signs keep SQLite from going through all the turns of the run.
    const later = this.turns.where(
      `trace_id = ? AND +run = ? AND serial > ? ORDER BY +serial LIMIT ${MAX_SUBAGENTS}`,
      traceIdOf(found.turn),
      found.run,
      found.turn.serial,
    );
    return [found, ...later].map((member) => this.linked(member));
  }

  /** The turn before or after it on its thread. */
  neighbour({ turn, key, groupId }: FoundTurn, side: 'before' | 'after'): FoundTurn | undefined {
    if (turn.threadId === null) return undefined;
    const [than, order] = side === 'before' ? ['<', 'DESC'] : ['>', 'ASC'];
    return this.turns.where(
      `thread_id = ? AND scope = ? AND (started_at, t.key) ${than} (?, ?) ORDER BY started_at ${order}, t.key ${order} LIMIT 1`,
      turn.threadId,
      groupId,
      turn.startedAt,
      key,
    )[0];
  }

  /** The open turns that have been silent for longest, and how many are open in all. */
  mostSilent(limit: number): { found: FoundTurn[]; total: number } {
    const keys = this.turns.openKeys();
    return { found: this.turns.withKeys(keys.slice(0, limit)), total: keys.length };
  }

  /** Top-level turns by outcome, in equal stretches of time from `since`. */
  countOutcomes(since: number, stretchMs: number, group?: string): OutcomeCount[] {
    return countOutcomes(this.index.readAll(), selectionOf(this.database, { group, topLevel: true }), since, stretchMs);
  }

  choices(): Choices {
    return choicesIn(this.index.readAll(), new Groups(this.database));
  }

  /** Whether any run's journal was in a folder that is not below this one. */
  hasTurnsOutside(folder: string): boolean {
    const sql = `SELECT 1 FROM runs WHERE instr(folder || '/', ? || '/') != 1 LIMIT 1`;
    return this.database.get(sql, folder) !== undefined;
  }

  private rank(filter: TurnFilter, ids?: IdMatch): { keys: number[]; total: number } {
    const { sort: by = 'newest', before, group, limit } = filter;
    const after = before ? this.find(before, group).key : undefined;
    const order = { by, after, limit, now: this.clock.wall() };
    return rank(this.index.readAll(), selectionOf(this.database, filter, ids), order);
  }

  private linked(found: FoundTurn): LinkedTurn {
    const previous = this.neighbour(found, 'before');
    return previous?.record.failure ? { ...found, previousFailure: previous.turn } : found;
  }

  /** Codex never repeats an id. If one is there twice, the later is the copy. */
  private withId(id: string, group: string | undefined): FoundTurn | undefined {
    const groupIds = group ? JSON.stringify(new Groups(this.database).idsNamed(group)) : null;
    const first = 'AND (?2 IS NULL OR scope IN (SELECT value FROM json_each(?2))) ORDER BY t.key LIMIT 1';
    return (
      this.turns.where(`t.id = ?1 ${first}`, id, groupIds)[0] ??
      this.turns.where(`t.key IN (SELECT turn FROM turn_aliases WHERE id = ?1) ${first}`, id, groupIds)[0]
    );
  }

  private withPrefix(reference: Reference, group: string | undefined, pasted: string): FoundTurn | undefined {
    const matching = (fields: IdField[], more?: Partial<TurnFilter>, of = reference): ReturnType<typeof rank> =>
      this.rank({ group, limit: 1, ...more }, idMatch(this.database, of, fields));
    const { keys, total } = matching(ANY_ID, { limit: MAX_CANDIDATES });
    const newest = this.turns.withKeys(keys);
    if (total === 0) return undefined;
    const ambiguous = (): AmbiguousTurn =>
      new AmbiguousTurn(
        pasted,
        newest.map(({ record }) => record),
        total,
      );
    // This settles most short prefixes without another pass over the index.
    if (newest.filter(({ turn }) => turn.id.startsWith(reference.dashed)).length > 1) throw ambiguous();

    let named = matching(['turn']);
    if (named.total === 0) named = matching(['trace'], { topLevel: true });
    if (named.total > 1) throw ambiguous();
    const [turn] = this.turns.withKeys(named.keys);

    const onThreads = matching(['thread']);
    const [latest] = this.turns.withKeys(onThreads.keys);
    if (!latest) return turn;
    const thread = latest.turn.threadId!;
    const isWhole = thread.length === reference.dashed.length;
    const isOneThread = isWhole || matching(['thread'], {}, parseReference(thread)).total === onThreads.total;
    if (!isOneThread || (turn && turn.key !== latest.key)) throw ambiguous();
    return latest;
  }
}
