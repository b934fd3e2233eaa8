import type { EventOf, TurnEvent } from '../../core/turns/events.js';
import { traceIdOf } from '../../core/turns/ids.js';
import { firstFaultAt } from '../../core/turns/record.js';
import { isFailure, isMissing, TOKEN_TYPES, wallTimeOf, type Turn } from '../../core/turns/turn.js';
import { MAX_MODELS_PER_GROUP, METRICS, OVERFLOW, UNKNOWN_MODEL } from './catalogue.js';
import type { Metric } from './metric.js';
import type { Series } from './series.js';

/**
 * Adds events to the counters and histograms. A counter cannot go down, so what was counted when a turn seemed to
 * have vanished stays, and what really became of it (`again`) is not counted a second time.
 */
export class Counters {
  constructor(private readonly series: Series) {}

  /** The work of a sub-agent is real work, and counts. Its ending and its stalls are part of its parent's. */
  count(group: string, event: TurnEvent): void {
    if ('again' in event && event.again) return;
    this.work(group, event);
    if (!event.turn.parent) this.topLevel(group, event);
  }

  private work(group: string, event: TurnEvent): void {
    const { series } = this;
    switch (event.type) {
      case 'request_acknowledged':
        return this.observe(METRICS.timeToAck, [group], event.turn, event.at, event.attempt.start);
      case 'retried':
        return series.add(METRICS.retries, [group, event.fault.cause, String(!event.fault.reported)]);
      case 'steer_sent':
        return series.add(METRICS.steers, [group]);
      case 'steer_decided':
        if (!isMissing(event.steer)) return;
        return series.add(event.steer.fate === 'lost' ? METRICS.lostSteers : METRICS.unansweredSteers, [group]);
      case 'tool_ended':
        return series.add(METRICS.toolCalls, [group, event.tool.kind, event.result]);
      case 'rescued':
        return series.add(METRICS.rescues, [group, event.rescue.kind]);
      case 'tokens_used': {
        const model = this.modelLabel(series.place(group), event.turn);
        for (const type of TOKEN_TYPES) series.add(METRICS.tokens, [group, model, type], event.tokens[type]);
        return;
      }
      default:
    }
  }

  private topLevel(group: string, event: TurnEvent): void {
    switch (event.type) {
      case 'stall_began':
        return this.series.add(METRICS.stalls, [group, event.stall.phase]);
      case 'warned':
        return this.series.add(METRICS.warnings, [group, event.warning.kind]);
      case 'first_output':
        return this.observe(METRICS.timeToFirstOutput, [group], event.turn, event.at);
      case 'first_error':
        return this.observe(METRICS.timeToFirstError, [group, event.source], event.turn, event.at);
      case 'turn_ended':
        return this.ending(group, event);
      default:
    }
  }

  private ending(group: string, { turn, ending: { outcome, cause, at } }: EventOf<'turn_ended'>): void {
    this.series.add(METRICS.turns, [group, outcome]);
    if (cause) this.series.add(METRICS.failures, [group, cause]);
    this.observe(METRICS.turnDuration, [group], turn, at);
    const fault = firstFaultAt(turn);
    if (fault !== undefined) this.observe(METRICS.timeToFirstFault, [group], turn, fault);
    for (const kind of new Set(turn.rescues.map((rescue) => rescue.kind)))
      if (kind !== 'requeued')
        this.series.add(METRICS.rescuedTurns, [group, kind, isFailure(outcome) ? 'failed' : outcome]);
  }

  private modelLabel(place: string, turn: Turn): string {
    const model = turn.model ?? UNKNOWN_MODEL;
    if (this.series.get(METRICS.tokens, [place, model, 'input']) > 0) return model;
    const models = new Set(this.series.seen(METRICS.tokens).flatMap(([own, seen]) => (own === place ? [seen] : [])));
    return models.has(model) || models.size < MAX_MODELS_PER_GROUP ? model : OVERFLOW;
  }

  private observe(metric: Metric, labels: string[], turn: Turn, at: number, since: number = turn.start): void {
    const value = Math.max(0, at - since) / 1000;
    this.series.observe(metric, labels, { traceId: traceIdOf(turn), value, at: wallTimeOf(turn, at) });
  }
}
