import type { Tokens } from '../../journal/facts.js';
import type { Turn } from '../../core/turns/turn.js';
import { GEN_AI } from './attributes.js';

export type SpanRole =
  | 'turn'
  | 'startup'
  | 'chat'
  | 'attempt'
  | 'retry'
  | 'tool'
  | 'compaction'
  | 'approval'
  | 'hook'
  | 'review'
  | 'safety_check'
  | 'rescue'
  | 'steer'
  | 'stall'
  | 'timeout';

export type Attributes = Record<string, string | number | boolean | number[] | string[]>;
type LooseAttributes = Record<string, Attributes[string] | null | undefined>;

/** A span before it has ids and wall times. A missing `end` is the turn's. */
export interface Draft {
  role: SpanRole;
  name: string;
  key: string;
  start: number;
  end?: number;
  error?: string | null;
  attributes?: LooseAttributes;
  note?: (string | false | null | undefined)[];
  children?: Draft[];
}

export function usage(tokens: Tokens | undefined): LooseAttributes {
  return {
    [GEN_AI.inputTokens]: tokens?.input,
    [GEN_AI.outputTokens]: tokens?.output,
    [GEN_AI.cachedTokens]: tokens?.cached,
    [GEN_AI.reasoningTokens]: tokens?.reasoning,
  };
}

export function genAi(turn: Turn, operation: string): LooseAttributes {
  return {
    [GEN_AI.operation]: operation,
    [GEN_AI.provider]: 'openai',
    [GEN_AI.conversation]: turn.threadId,
    [GEN_AI.model]: turn.model,
  };
}
