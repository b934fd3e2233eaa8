import type { EventOf, RunEvent, TurnEvent } from '../../core/turns/events.js';
import { VANISH_AFTER_MS } from '../../core/turns/fold.js';
import { traceIdOf } from '../../core/turns/ids.js';
import { firstFaultAt } from '../../core/turns/record.js';
import type { Source } from '../../core/turns/source.js';
import { isMissing, TOKEN_TYPES, underlyingPhase, type Turn } from '../../core/turns/turn.js';
import type { Clock } from '../../clock.js';
import { MAX_MODELS_PER_GROUP, METRICS, OVERFLOW, UNKNOWN_MODEL, type IncidentKind, type Metric } from './catalogue.js';
import { tallyRateLimit } from './rate-limits.js';
import type { Series } from './series.js';

/** Adds each event to the totals. */
export class Tally {
  readonly name = 'metrics';

  constructor(
    private readonly series: Series,
    private readonly clock: Clock,
    private readonly nameOf: (source: Source) => string,
  ) {}

  /** The work of a sub-agent is real work, and counts. Its ending and its stalls are its parent's story. */
  consume(event: RunEvent, source: Source): void {
    if (event.type === 'rate_limit') return tallyRateLimit(this.series, this.nameOf(source), event.limit);
    const group = this.series.group(event.turn.group);
    this.work(group, event);
    if (!event.turn.parent) this.story(group, event);
  }

  private work(group: string, event: TurnEvent): void {
    const { series } = this;
    switch (event.type) {
      case 'retried':
        series.add(METRICS.retries, [group, event.fault.cause, String(!event.fault.reported)]);
        if (!event.fault.reported) this.incident(group, 'hidden_retry', event.time);
        return;
      case 'steer_sent':
        return series.add(METRICS.steers, [group]);
      case 'steer_decided': {
        if (!isMissing(event.steer) || event.again) return;
        const lost = event.steer.fate === 'lost';
        series.add(lost ? METRICS.lostSteers : METRICS.unansweredSteers, [group]);
        return this.incident(group, lost ? 'lost_steer' : 'unanswered_steer', noticedAt(event));
      }
      case 'tool_ended':
        if (!event.again) series.add(METRICS.toolCalls, [group, event.tool.kind, event.result]);
        return;
      case 'tokens_used': {
        const model = this.modelLabel(group, event.turn);
        for (const type of TOKEN_TYPES) series.add(METRICS.tokens, [group, model, type], event.tokens[type]);
        return;
      }
      default:
    }
  }

  private story(group: string, event: TurnEvent): void {
    switch (event.type) {
      case 'stall_began':
        return this.series.add(METRICS.stalls, [group, event.stall.phase]);
      case 'stall_ended':
        // The gauge shows a stall that lasts. This shows one that began and ended between two scrapes.
        return this.incident(group, underlyingPhase(event.stall) === 'tool' ? 'tool_stall' : 'stall', noticedAt(event));
      case 'first_output':
        return this.observe(METRICS.timeToFirstOutput, [group], event.turn, event.at);
      case 'first_error':
        return this.observe(METRICS.timeToFirstError, [group, event.source], event.turn, event.at);
      case 'turn_ended':
        return event.again ? undefined : this.ending(group, event);
      default:
    }
  }

  private modelLabel(group: string, turn: Turn): string {
    const model = turn.model ?? UNKNOWN_MODEL;
    if (this.series.get(METRICS.tokens, [group, model, 'input']) > 0) return model;
    const models = new Set(this.series.seen(METRICS.tokens).flatMap(([own, seen]) => (own === group ? [seen] : [])));
    return models.has(model) || models.size < MAX_MODELS_PER_GROUP ? model : OVERFLOW;
  }

  private ending(group: string, event: EventOf<'turn_ended'>): void {
    const { series } = this;
    const { turn, ending } = event;
    const { outcome, cause, at } = ending;
    series.add(METRICS.turns, [group, outcome]);
    this.observe(METRICS.turnDuration, [group], turn, at);
    const fault = firstFaultAt(turn);
    if (fault !== undefined) this.observe(METRICS.timeToFirstFault, [group], turn, fault);
    this.describeCodex(group, turn);

    const time = this.timestamp(event.time);
    const isLatest = time >= series.get(METRICS.lastCompleted, [group]);
    if (outcome === 'completed' && isLatest) {
      series.set(METRICS.lastCompleted, [group], time);
      const failedSince = (['timeout', 'auth', 'usage_limit', 'other_failure'] as const).some(
        (kind) => series.get(METRICS.lastIncident, [group, kind]) > time,
      );
      if (!failedSince) series.set(METRICS.consecutiveFailures, [group], 0);
    }
    if (!cause) return;
    series.add(METRICS.failures, [group, cause]);
    if (isLatest) series.add(METRICS.consecutiveFailures, [group]);
    const byCause = cause === 'auth' || cause === 'usage_limit' ? cause : undefined;
    if (outcome === 'timeout') this.incident(group, 'timeout', event.time);
    if (byCause || outcome !== 'timeout') this.incident(group, byCause ?? 'other_failure', noticedAt(event));
  }

  private describeCodex(group: string, turn: Turn): void {
    const { series } = this;
    if (turn.kind === 'turn') series.set(METRICS.logMissing, [group], Number(!turn.logAvailable));
    if (!turn.codexVersion || series.get(METRICS.codexInfo, [group, turn.codexVersion])) return;
    for (const labels of series.seen(METRICS.codexInfo))
      if (labels[0] === group) series.remove(METRICS.codexInfo, labels);
    series.set(METRICS.codexInfo, [group, turn.codexVersion], 1);
  }

  private timestamp(time: number): number {
    return Math.min(this.clock.wall(), time) / 1000;
  }

  private incident(group: string, kind: IncidentKind, time: number): void {
    const last = this.series.get(METRICS.lastIncident, [group, kind]);
    // A time in the future was set before the wall clock jumped back.
    const kept = last * 1000 > this.clock.wall() ? 0 : last;
    this.series.set(METRICS.lastIncident, [group, kind], Math.max(kept, this.timestamp(time)));
  }

  private observe(metric: Metric, labels: string[], turn: Turn, at: number): void {
    const elapsed = Math.max(0, at - turn.start);
    const time = this.timestamp(turn.startedAt + elapsed) * 1000;
    this.series.observe(metric, labels, { traceId: traceIdOf(turn), value: elapsed / 1000, at: time });
  }
}

/** A vanished turn ends at its last heartbeat, but nobody can know until a minute later. */
function noticedAt({ turn, time }: TurnEvent): number {
  return turn.life.stage === 'vanished' ? time + VANISH_AFTER_MS : time;
}
