import { endOf, isMissing, isTool, type Item, type Tool, type Turn } from '../../core/turns/turn.js';
import { GEN_AI } from './attributes.js';
import type { Draft } from './draft.js';

// The spans directly under a turn, other than its start-up and its model calls.

type Untimed = Omit<Draft, 'key' | 'start'>;

function toolDraft({ kind, name, id, failed }: Tool): Untimed {
  return {
    role: 'tool',
    name: `execute_tool ${name}`,
    error: failed ? 'tool_error' : null,
    attributes: {
      [GEN_AI.operation]: 'execute_tool',
      [GEN_AI.tool]: name,
      [GEN_AI.toolCall]: id,
      'turnwatch.tool.kind': kind,
    },
    note: [failed && 'failed'],
  };
}

function itemDraft(item: Item): Untimed {
  if (isTool(item)) return toolDraft(item);
  const role = item.kind as Exclude<Item['kind'], Tool['kind']>;
  const event = role === 'hook' ? item.name : undefined;
  return {
    role,
    name: `codex.${role}`,
    error: item.failed ? `${role}_error` : null,
    attributes: { 'turnwatch.hook.event': event },
    note: [event, item.failed && 'failed'],
  };
}

export function itemDrafts(turn: Turn): Draft[] {
  return turn.items.map((item, index) => ({
    ...itemDraft(item),
    key: `item ${index}`,
    start: item.start,
    end: item.end,
  }));
}

export function steerDrafts(turn: Turn): Draft[] {
  return turn.steers.map((steer, index): Draft => {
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
}

export function stallDrafts(turn: Turn): Draft[] {
  return turn.stalls.map(({ start, end, phase, subagentPhase, acknowledged, confirmed = false }, index): Draft => {
    const recovered = end !== undefined;
    const attributes = {
      'turnwatch.stall.phase': phase,
      'turnwatch.stall.subagent_phase': subagentPhase,
      'turnwatch.stall.acknowledged': acknowledged,
      'turnwatch.stall.confirmed': confirmed,
      'turnwatch.stall.recovered': recovered,
    };
    const note = [phase, confirmed ? 'confirmed' : 'suspected', recovered && 'recovered'];
    return { role: 'stall', name: 'codex.stall', key: `stall ${index}`, start, end, attributes, note };
  });
}

/** An act of rescue takes no time. */
export function rescueDrafts(turn: Turn): Draft[] {
  return turn.rescues.map(({ kind, at }, index) => ({
    role: 'rescue',
    name: 'codex.rescue',
    key: `rescue ${index}`,
    start: at,
    end: at,
    attributes: { 'turnwatch.rescue.kind': kind },
    note: [kind],
  }));
}

export function timeoutDrafts(turn: Turn): Draft[] {
  const ending = endOf(turn);
  if (ending?.outcome !== 'timeout') return [];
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
  return [timeout];
}
