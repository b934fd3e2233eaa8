import { messageCount } from '../../core/messages/entry.js';
import { digest, traceIdOf } from '../../core/turns/ids.js';
import { recordOf, type TurnRecord } from '../../core/turns/record.js';
import { lastMoment, type Turn } from '../../core/turns/turn.js';
import { ERROR_TYPE, GEN_AI, HTTP_STATUS } from './attributes.js';
import { genAi, usage, type Attributes, type Draft, type SpanRole } from './draft.js';
import { modelCalls } from './model-calls.js';
import { itemDrafts, rescueDrafts, stallDrafts, steerDrafts, timeoutDrafts } from './steps.js';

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
  /** The store's record, which knows what became of the messages since. By default, the turn's own. */
  record?: TurnRecord;
  /** The turn before it on the thread, if that one failed. */
  previousFailure?: Pick<Turn, 'id' | 'parent'>;
}

/** Derived, so that a second export gives the same spans. */
function spanIdOf(turnId: string, key: string): string {
  return digest(turnId, key).slice(0, 16);
}

/** What is empty or usual is left out, to keep a plain turn small. */
function turnAttributes(turn: Turn, record: TurnRecord): Draft['attributes'] {
  const ifAny = (values: string[]): string[] | undefined => (values.length > 0 ? values : undefined);
  const fates = (fate: string): number => record.steers.filter((steer) => steer.fate === fate).length;
  return {
    ...genAi(turn, 'invoke_agent'),
    ...usage(turn.tokens),
    [GEN_AI.agent]: turn.group,
    [HTTP_STATUS]: record.httpStatus,
    'turnwatch.turn.id': turn.id,
    'turnwatch.turn.aliases': ifAny(record.aliases),
    'turnwatch.turn.outcome': record.outcome,
    'turnwatch.turn.warnings': ifAny(record.warnings),
    'turnwatch.turn.started_by': record.startedBy,
    'turnwatch.turn.task': record.task,
    'turnwatch.turn.time_to_ack_seconds': record.timeToAckSeconds,
    'turnwatch.turn.longest_silence_seconds': record.longestSilenceSeconds,
    'turnwatch.turn.time_to_first_output_seconds': record.timeToFirstOutputSeconds,
    'turnwatch.turn.time_to_first_error_seconds': record.timeToFirstErrorSeconds,
    'turnwatch.turn.time_to_first_fault_seconds': record.timeToFirstFaultSeconds,
    'turnwatch.turn.hidden_retries': [...record.retries, ...record.subagentRetries].filter((retry) => retry.hidden)
      .length,
    'turnwatch.turn.lost_steers': fates('lost'),
    'turnwatch.turn.unanswered_steers': fates('unanswered'),
    'turnwatch.turn.subagent_retries': record.subagentRetries.length || undefined,
    'turnwatch.turn.messages_to_send_again': messageCount(record.sendAgain) || undefined,
    'turnwatch.turn.incomplete': record.incomplete || undefined,
    'turnwatch.transport': record.transport,
    'turnwatch.startup.step': record.startupStep,
    'turnwatch.codex.version': record.codexVersion,
    'turnwatch.codex.log_available': record.logAvailable,
  };
}

function turnDraft(turn: Turn, record: TurnRecord): Draft {
  const failedStartup = turn.kind === 'startup' ? { start: turn.start, error: record.cause } : undefined;
  const startup = failedStartup ?? turn.startup;
  const children: Draft[] = [
    ...(startup ? [{ role: 'startup' as const, name: 'codex.startup', key: 'startup', ...startup }] : []),
    ...stallDrafts(turn),
    ...steerDrafts(turn),
    ...timeoutDrafts(turn),
    ...rescueDrafts(turn),
    ...modelCalls(turn),
    ...itemDrafts(turn),
  ];
  const note = [turn.parent && 'sub-agent', record.outcome, record.cause, ...record.warnings];
  return {
    role: 'turn',
    name: `invoke_agent ${turn.group}`,
    key: 'turn',
    start: turn.start,
    error: record.cause,
    attributes: turnAttributes(turn, record),
    note,
    children,
  };
}

/** One turn's spans, the turn's own first. A sub-agent's hang under its parent's span. */
export function spansOf({ turn, now, record = recordOf(turn, now), previousFailure }: TurnInTime): Span[] {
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
  add(turnDraft(turn, record), turn.parent ? spanIdOf(turn.parent.id, 'turn') : null);
  if (previousFailure)
    spans[0]!.links.push({ traceId: traceIdOf(previousFailure), spanId: spanIdOf(previousFailure.id, 'turn') });
  return spans;
}
