import { VANISH_AFTER_MS } from '../../core/turns/fold.js';
import { traceIdOf } from '../../core/turns/ids.js';
import { firstFaultAt } from '../../core/turns/record.js';
import {
  isFailure,
  isMissing,
  isTool,
  TOKEN_TYPES,
  type Countable,
  type Ending,
  type Turn,
} from '../../core/turns/turn.js';
import { MAX_MODELS_PER_GROUP, METRICS, OVERFLOW, UNKNOWN_MODEL, type IncidentKind, type Metric } from './catalogue.js';
import type { Series } from './series.js';

function firstTime(thing: Countable): boolean {
  return !thing.counted && (thing.counted = true);
}

/** Adds what is new in one turn to the totals. Each thing is marked on the turn as it is counted. */
class TurnTally {
  private readonly group: string;

  constructor(
    private readonly series: Series,
    private readonly turn: Turn,
    private readonly now: number,
  ) {
    this.group = series.group(turn.group);
  }

  /** The work of a sub-agent is real work, and counts. Its ending and its stalls are its parent's story. */
  run(): void {
    this.retries();
    this.steers();
    this.tools();
    this.tokens();
    if (this.turn.parent) return;
    this.stalls();
    this.firsts();
    const { end, counted } = this.turn;
    if (!end || counted.end) return;
    counted.end = true;
    this.ending(end);
  }

  private retries(): void {
    for (const fault of this.turn.faults) {
      if (!fault.retried || !(fault.settled || this.turn.end) || !firstTime(fault)) continue;
      this.series.add(METRICS.retries, [this.group, fault.cause, String(!fault.reported)]);
      if (!fault.reported) this.incident('hidden_retry', fault.at);
    }
  }

  private steers(): void {
    for (const steer of this.turn.steers) {
      // A queued follow-up, and a turn/start that crosses the turn's end, may yet become a turn instead.
      const isSteer = steer.via === 'steer' || steer.echoed || steer.fate !== 'pending';
      if (isSteer && firstTime(steer)) this.series.add(METRICS.steers, [this.group]);
      if (!isMissing(steer) || steer.fateCounted) continue;
      steer.fateCounted = true;
      const lost = steer.fate === 'lost';
      this.series.add(lost ? METRICS.lostSteers : METRICS.unansweredSteers, [this.group]);
      this.incident(lost ? 'lost_steer' : 'unanswered_steer', this.noticedAt(Math.max(steer.at, steer.end!)));
    }
  }

  private tools(): void {
    for (const item of this.turn.items) {
      if (!isTool(item)) continue;
      if ((item.end === undefined && !this.turn.end) || !firstTime(item)) continue;
      this.series.add(METRICS.toolCalls, [
        this.group,
        item.kind,
        item.end === undefined ? 'unfinished' : item.failed ? 'failed' : 'ok',
      ]);
    }
  }

  private tokens(): void {
    const { tokens, counted } = this.turn;
    if (TOKEN_TYPES.every((type) => tokens[type] === (counted.tokens?.[type] ?? 0))) return;
    const model = this.modelLabel();
    for (const type of TOKEN_TYPES)
      this.series.add(METRICS.tokens, [this.group, model, type], tokens[type] - (counted.tokens?.[type] ?? 0));
    counted.tokens = { ...tokens };
  }

  private modelLabel(): string {
    const model = this.turn.model ?? UNKNOWN_MODEL;
    if (this.series.get(METRICS.tokens, [this.group, model, 'input']) > 0) return model;
    const models = new Set(
      this.series.seen(METRICS.tokens).flatMap(([group, seen]) => (group === this.group ? [seen] : [])),
    );
    return models.has(model) || models.size < MAX_MODELS_PER_GROUP ? model : OVERFLOW;
  }

  private stalls(): void {
    for (const stall of this.turn.stalls) {
      if (firstTime(stall)) this.series.add(METRICS.stalls, [this.group, stall.beganInTool ? 'tool' : stall.phase]);
      // The gauge shows a stall that lasts. This shows one that began and ended between two scrapes.
      const ended = stall.end ?? this.turn.end?.at;
      if (ended !== undefined) this.incident(stall.phase === 'tool' ? 'tool_stall' : 'stall', this.noticedAt(ended));
    }
  }

  private firsts(): void {
    const { firstOutput, firstError, counted, kind, end } = this.turn;
    if (firstOutput !== undefined && !counted.firstOutput) {
      counted.firstOutput = true;
      this.observe(METRICS.timeToFirstOutput, firstOutput);
    }
    // A start-up that has failed can still be rescued.
    if (firstError && !counted.firstError && (kind === 'turn' || end)) {
      counted.firstError = true;
      this.observe(METRICS.timeToFirstError, firstError.at, firstError.source);
    }
  }

  private ending({ outcome, cause, at }: Ending): void {
    const { series, group, turn } = this;
    series.add(METRICS.turns, [group, outcome]);
    this.observe(METRICS.turnDuration, at);
    const fault = firstFaultAt(turn);
    if (fault !== undefined) this.observe(METRICS.timeToFirstFault, fault);
    this.describeCodex();

    // Journals are not read in the order in which they were written, so an old ending must not undo a newer one.
    const time = this.timestamp(at);
    const isLatest = time >= series.get(METRICS.lastCompleted, [group]);
    if (outcome === 'completed' && isLatest) {
      series.set(METRICS.lastCompleted, [group], time);
      const failedSince = (['timeout', 'auth', 'usage_limit', 'other_failure'] as const).some(
        (kind) => series.get(METRICS.lastIncident, [group, kind]) > time,
      );
      if (!failedSince) series.set(METRICS.consecutiveFailures, [group], 0);
    }
    if (!isFailure(outcome) || !cause) return;
    series.add(METRICS.failures, [group, cause]);
    if (isLatest) series.add(METRICS.consecutiveFailures, [group]);
    const byCause = cause === 'auth' || cause === 'usage_limit' ? cause : undefined;
    if (outcome === 'timeout') this.incident('timeout', at);
    if (byCause || outcome !== 'timeout') this.incident(byCause ?? 'other_failure', this.noticedAt(at));
  }

  private describeCodex(): void {
    const { series, group, turn } = this;
    if (turn.kind === 'turn') series.set(METRICS.logMissing, [group], Number(!turn.logAvailable));
    if (!turn.codexVersion || series.get(METRICS.codexInfo, [group, turn.codexVersion])) return;
    for (const labels of series.seen(METRICS.codexInfo))
      if (labels[0] === group) series.remove(METRICS.codexInfo, labels);
    series.set(METRICS.codexInfo, [group, turn.codexVersion], 1);
  }

  /** A vanished turn ends at its last heartbeat, but nobody can know until a minute later. */
  private noticedAt(at: number): number {
    return this.turn.end?.presumed && at >= this.turn.end.at ? at + VANISH_AFTER_MS : at;
  }

  private timestamp(at: number): number {
    return Math.min(this.now, this.turn.startedAt + at - this.turn.start) / 1000;
  }

  private incident(kind: IncidentKind, at: number): void {
    const labels = [this.group, kind];
    const last = this.series.get(METRICS.lastIncident, labels);
    // A time in the future was set before the wall clock jumped back.
    this.series.set(METRICS.lastIncident, labels, Math.max(last * 1000 > this.now ? 0 : last, this.timestamp(at)));
  }

  private observe(metric: Metric, at: number, ...labels: string[]): void {
    const value = Math.max(0, at - this.turn.start) / 1000;
    this.series.observe(metric, [this.group, ...labels], {
      traceId: traceIdOf(this.turn),
      value,
      at: this.timestamp(at) * 1000,
    });
  }
}

/** `now` is the host's wall time. */
export function tallyTurn(series: Series, turn: Turn, now: number): void {
  if (!turn.discarded || turn.stalls.length > 0) new TurnTally(series, turn, now).run();
}
