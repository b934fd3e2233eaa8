import { digest, traceIdOf } from '../../core/turns/ids.js';
import { recordOf } from '../../core/turns/record.js';
import { endOf, isMissing, lastMoment, type Turn } from '../../core/turns/turn.js';
import { ERROR_TYPE, GEN_AI, HTTP_STATUS } from './attributes.js';
import { genAi, usage, type Attributes, type Draft, type SpanRole } from './draft.js';
import { modelCalls } from './model-calls.js';

export interface SpanAddress {
  traceId: string;
  spanId: string;
}

/** A span as plain data. The exporter, the terminal and the pages all draw these. Times are wall milliseconds. */
export interface Span extends SpanAddress {
  parentSpanId: string | null;
  role: SpanRole;
  name: string;
  start: number;
  end: number;
  /** The `error.type`, if its status is ERROR. */
  error: string | null;
  attributes: Attributes;
  links: SpanAddress[];
  /** A few words to show beside the name. */
  note: string;
}

export interface TurnInTime {
  turn: Turn;
  /** The time on the run's clock, at which an open turn is drawn. */
  now: number;
  /** The turn before it on the thread, if that one failed. */
  previousFailure?: Pick<Turn, 'id' | 'parent'>;
}

/** Derived, so that a second export gives the same spans. */
function spanIdOf(turnId: string, key: string): string {
  return digest(turnId, key).slice(0, 16);
}

function itemDrafts(turn: Turn): Draft[] {
  return turn.items.map((item, index): Draft => {
    const { kind, name, id, start, end, failed } = item;
    const common = { key: `item ${index}`, start, end };
    if (kind === 'compaction' || kind === 'approval') return { ...common, role: kind, name: `codex.${kind}` };
    const attributes = {
      [GEN_AI.operation]: 'execute_tool',
      [GEN_AI.tool]: name,
      [GEN_AI.toolCall]: id,
      'turnwatch.tool.kind': kind,
    };
    return {
      ...common,
      role: 'tool',
      name: `execute_tool ${name}`,
      error: failed ? 'tool_error' : null,
      attributes,
      note: [failed && 'failed'],
    };
  });
}

function troubleDrafts(turn: Turn): Draft[] {
  const steers = turn.steers.map((steer, index): Draft => {
    const { at, end, fate, messages } = steer;
    const attributes = {
      'turnwatch.steer.fate': fate,
      'turnwatch.steer.messages': messages.length > 0 ? messages : undefined,
    };
    return {
      role: 'steer',
      name: 'codex.steer',
      key: `steer ${index}`,
      start: at,
      end,
      error: isMissing(steer) ? fate : null,
      attributes,
      note: [fate],
    };
  });
  const stalls = turn.stalls.map(({ start, end, phase, confirmed = false }, index): Draft => {
    const recovered = end !== undefined;
    const attributes = {
      'turnwatch.stall.phase': phase,
      'turnwatch.stall.confirmed': confirmed,
      'turnwatch.stall.recovered': recovered,
    };
    const note = [phase, confirmed ? 'confirmed' : 'suspected', recovered && 'recovered'];
    return { role: 'stall', name: 'codex.stall', key: `stall ${index}`, start, end, attributes, note };
  });
  const ending = endOf(turn);
  if (ending?.outcome !== 'timeout') return [...stalls, ...steers];
  const inferred = ending.inferred === true;
  const attributes = { 'turnwatch.timeout.inferred': inferred };
  const timeout: Draft = {
    role: 'timeout',
    name: 'codex.timeout',
    key: 'timeout',
    start: turn.lastProgress,
    error: ending.cause,
    attributes,
    note: [inferred && 'inferred'],
  };
  return [...stalls, ...steers, timeout];
}

function turnDraft(turn: Turn, now: number): Draft {
  const record = recordOf(turn, now);
  const fates = (fate: string): number => record.steers.filter((steer) => steer.fate === fate).length;
  const attributes = {
    ...genAi(turn, 'invoke_agent'),
    ...usage(turn.tokens),
    [GEN_AI.agent]: turn.group,
    [HTTP_STATUS]: record.httpStatus,
    'turnwatch.turn.id': turn.id,
    'turnwatch.turn.outcome': record.outcome,
    'turnwatch.turn.longest_silence_seconds': record.longestSilenceSeconds,
    'turnwatch.turn.time_to_first_output_seconds': record.timeToFirstOutputSeconds,
    'turnwatch.turn.time_to_first_error_seconds': record.timeToFirstErrorSeconds,
    'turnwatch.turn.time_to_first_fault_seconds': record.timeToFirstFaultSeconds,
    'turnwatch.turn.hidden_retries': record.retries.filter((retry) => retry.hidden).length,
    'turnwatch.turn.lost_steers': fates('lost'),
    'turnwatch.turn.unanswered_steers': fates('unanswered'),
    'turnwatch.turn.incomplete': record.incomplete || undefined,
    'turnwatch.codex.version': record.codexVersion,
    'turnwatch.codex.log_available': record.logAvailable,
  };
  const failedStartup = turn.kind === 'startup' ? { start: turn.start, error: record.cause } : undefined;
  const startup = failedStartup ?? turn.startup;
  const children: Draft[] = [
    ...(startup ? [{ role: 'startup' as const, name: 'codex.startup', key: 'startup', ...startup }] : []),
    ...troubleDrafts(turn),
    ...modelCalls(turn),
    ...itemDrafts(turn),
  ];
  const note = [turn.parent && 'sub-agent', record.outcome, record.cause];
  return {
    role: 'turn',
    name: `invoke_agent ${turn.group}`,
    key: 'turn',
    start: turn.start,
    error: record.cause,
    attributes,
    note,
    children,
  };
}

/** One turn's spans, the turn's own first. A sub-agent's hang under its parent's span. */
export function spansOf({ turn, now, previousFailure }: TurnInTime): Span[] {
  const traceId = traceIdOf(turn);
  const last = Math.max(turn.start, lastMoment(turn, now));
  const wall = (time: number): number => turn.startedAt + Math.min(time, last) - turn.start;
  const spans: Span[] = [];
  const add = (draft: Draft, parentSpanId: string | null): void => {
    const { role, name, key, start, end = last, error = null } = draft;
    const attributes: Attributes = {};
    for (const [attribute, value] of Object.entries({ ...draft.attributes, [ERROR_TYPE]: error })) {
      if (value !== undefined && value !== null) attributes[attribute] = value;
    }
    const spanId = spanIdOf(turn.id, key);
    const note = (draft.note ?? []).filter(Boolean).join(', ');
    spans.push({
      traceId,
      spanId,
      parentSpanId,
      role,
      name,
      start: wall(start),
      end: wall(Math.max(start, end)),
      error,
      attributes,
      links: [],
      note,
    });
    for (const child of draft.children ?? []) add(child, spanId);
  };
  add(turnDraft(turn, now), turn.parent ? spanIdOf(turn.parent.id, 'turn') : null);
  if (previousFailure)
    spans[0]!.links.push({ traceId: traceIdOf(previousFailure), spanId: spanIdOf(previousFailure.id, 'turn') });
  return spans;
}
