import { wasHealthy } from '../messages/deliveries.js';
import { messageCount } from '../messages/entry.js';
import { sendAgainAmong } from '../messages/send-again.js';
import { endOf, isFailure, transportOf, type Turn } from '../turns/turn.js';
import { packTurn } from './measures.js';
import type { Dimension } from './report.js';
import { timeSpent } from './time-spent.js';

/** `group` is the group's id. An empty label is none: no cause, no task, or a model that is not known. */
export type Labels = Record<Dimension, string>;

/** What one turn adds to the rollups. It counts at the time that the turn started. */
export interface Sample {
  labels: Labels;
  measures: number[];
}

/** A sub-agent's turn adds its tokens and nothing else. */
export function sampleOf(turn: Turn, groupId: string): Sample | undefined {
  const end = endOf(turn);
  if (!end || turn.life.stage === 'recovered') return undefined;
  const { prompt, steers, tokens, rescues } = turn;
  const own = Number(!turn.parent);
  const allAnswered = prompt.fate === 'answered' && steers.every(({ fate }) => fate === 'answered');
  const owed = own && !allAnswered ? sendAgainAmong([turn]).get(turn)! : [];
  const answered = prompt.fate === 'answered';
  const calledOff = end.outcome === 'interrupted' && !answered && wasHealthy(turn);
  const counts = {
    turns: own,
    asked: own * Number(prompt.fate !== 'none' && !calledOff),
    answered: own * Number(answered),
    failures: own * Number(isFailure(end.outcome)),
    lostMessages: messageCount(owed.filter(({ advice }) => advice === 'resend')),
    unansweredMessages: messageCount(owed.filter(({ advice }) => advice !== 'resend')),
    rescues: rescues.length,
    rescuedTurns: Number(rescues.length > 0 && answered),
    inputTokens: tokens.input,
    cachedTokens: tokens.cached,
    outputTokens: tokens.output,
    reasoningTokens: tokens.reasoning,
  };
  const labels = {
    group: groupId,
    cause: (own && end.cause) || '',
    model: turn.model ?? '',
    version: turn.codexVersion ?? '',
    transport: transportOf(turn) ?? '',
    task: turn.task ?? '',
  };
  return { labels, measures: packTurn(counts, own ? timeSpent(turn, end.at) : {}) };
}
