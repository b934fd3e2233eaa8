import type { TurnRecord } from '../turns/record.js';
import { messageCount } from '../messages/entry.js';
import { sendAgainSentences } from '../messages/words.js';
import { failureWords, isUnexplained, lastingStall } from './failure.js';
import { rescueActs, rescueHint } from './rescue.js';
import { requestWords, stepForOpenTurn, waitingFor } from './waits.js';
import { warningWords } from './warnings.js';
import { duration, listed, plural, sentence } from './wording.js';

/** Below this, a pause in an open turn is not worth a sentence. */
const NOTABLE_SILENCE_SECONDS = 2;
/** A real request is acknowledged in about half a second, and one with many images in 30 s. */
const NOTABLE_ACK_SECONDS = 30;

export interface Diagnosis {
  /** What happened, a sentence each, with the most telling first. */
  findings: string[];
  /** What to do, if anything. */
  nextStep: string | null;
}

function clientOf(record: TurnRecord): string {
  return record.client ?? 'the client';
}

function isStalled(record: TurnRecord): boolean {
  return lastingStall(record) !== undefined;
}

function silence(record: TurnRecord): string[] {
  const { outcome, cause, phase, silenceSeconds } = record;
  const recovered = record.stalls
    .filter((stall) => stall.recovered)
    .slice(-3)
    .map((stall) => `Silent for ${duration(stall.durationSeconds)} ${waitingFor(stall)}, then it recovered.`);
  const telling = outcome === 'open' || cause === 'idle_timeout' || cause === 'silence';
  if (!phase || !(isStalled(record) || (telling && silenceSeconds >= NOTABLE_SILENCE_SECONDS))) return recovered;
  // In an open turn, a few seconds without an acknowledgement prove nothing.
  const known = outcome !== 'open' || isStalled(record) || silenceSeconds >= NOTABLE_ACK_SECONDS;
  const request = known ? requestWords(record) : null;
  // Once the turn has ended, where most of the silence was spent matters more than its last moment.
  const stall = outcome === 'open' ? undefined : lastingStall(record);
  const wait = waitingFor({ ...record, phase, ...stall });
  return [`Silent for ${duration(silenceSeconds)} ${wait}.`, request ?? [], recovered].flat();
}

function retries(record: TurnRecord): string[] {
  const client = clientOf(record);
  const times = (some: TurnRecord['retries']): string => listed(some.map((retry) => duration(retry.atSeconds)));
  const hidden = times(record.retries.filter((retry) => retry.hidden));
  const announced = times(record.retries.filter((retry) => !retry.hidden));
  const fallback = record.retries.find((retry) => retry.fallback);
  const told = record.rescueRules.includes('retry_waited') ? 'announced' : `told ${client} of`;
  return [
    hidden && `Codex retried at ${hidden} without telling ${client}.`,
    announced && `Codex ${told} a retry at ${announced}.`,
    fallback ? `It fell back from WebSocket to HTTP at ${duration(fallback.atSeconds)}.` : '',
    record.subagentRetries.length > 0
      ? `The sub-agent that it waited for retried at ${times(record.subagentRetries)}.`
      : '',
  ].filter(Boolean);
}

function messages({ steers, sendAgain, startedAt }: TurnRecord): string[] {
  const pending = messageCount(steers.filter(({ fate }) => fate === 'pending'));
  const waiting = pending > 0 ? [`${plural(pending, 'follow-up is', 'follow-ups are')} waiting on this turn.`] : [];
  return [...waiting, ...sendAgainSentences(sendAgain, startedAt)];
}

/** Any other way for a completed turn to leave a message unanswered has a warning. */
function commentaryOnly({ outcome, prompt, steers, warnings }: TurnRecord): string[] {
  const left = [prompt, ...steers].some(({ fate, workFollowed }) => fate === 'unanswered' && workFollowed);
  return outcome === 'completed' && left && !warnings.includes('answer_dropped')
    ? ['In reply to a message, the model wrote only commentary, and called no tool.']
    : [];
}

function ending(record: TurnRecord): string {
  const client = clientOf(record);
  const after = duration(record.durationSeconds);
  // With nothing to go on, the cause would add only words.
  const words = isUnexplained(record) ? null : failureWords(record);
  const why = words ? `: ${words.what}` : '';
  switch (record.outcome) {
    case 'open': {
      const timer =
        record.secondsLeft === null ? '' : `, with ${duration(record.secondsLeft)} left on ${client}'s timer`;
      return `Running for ${after}${timer}.`;
    }
    case 'completed':
      return record.startupStep ? `Codex was slow to start, and came up after ${after}.` : `Completed in ${after}.`;
    case 'interrupted':
      return `Interrupted after ${after}.`;
    case 'failed':
      return `Failed after ${after}${why}.`;
    case 'timeout':
      return sentence(
        `${client}'s timer ended the turn at ${after}${record.inferred ? ' (inferred from the timing)' : ''}${why}`,
      );
    case 'abandoned':
      return sentence(`${client} stopped Codex after ${after}${why}`);
    case 'crashed':
      return `Codex exited by itself after ${after}${why}.`;
    case 'vanished':
      return `Its journal fell silent after ${after}, as when a container is killed${why}.`;
  }
}

function caveats(record: TurnRecord): string[] {
  const blind = !record.logAvailable && record.threadId !== null;
  return [
    blind ? "Codex's log was not available, so hidden retries could not be seen." : '',
    record.startedBy === 'codex' && !record.parentId ? 'Codex began this turn by itself, so it had no prompt.' : '',
    record.incomplete ? 'Part of this turn is missing from the record.' : '',
  ].filter(Boolean);
}

/** Whether an open turn needs more than patience. */
function needsAttention(record: TurnRecord): boolean {
  const { phase, subagentPhase, acknowledged, silenceSeconds, steers: sent } = record;
  if (isStalled(record) || (subagentPhase ?? phase) === 'client') return true;
  const keepsSomeoneWaiting = acknowledged === false || sent.some(({ waiting }) => waiting);
  return keepsSomeoneWaiting && silenceSeconds >= NOTABLE_SILENCE_SECONDS;
}

function nextStep(record: TurnRecord): string | null {
  const own =
    record.outcome === 'open' ? needsAttention(record) && stepForOpenTurn(record) : failureWords(record)?.next;
  const steps = [own, ...record.warnings.map((kind) => warningWords(kind, record).next)].filter(Boolean);
  if (steps.length > 0) return [...new Set(steps)].join(' ');
  return record.sendAgain.length > 0 ? 'Run "turnwatch waiting" to see which messages are still owed an answer.' : null;
}

/** Says in plain words what happened to a turn and what to do. It holds no conversation content. */
export function diagnose(record: TurnRecord): Diagnosis {
  const warnings = record.warnings.map((kind) => sentence(warningWords(kind, record).what));
  const [silent, rest] = [silence(record), [...retries(record), ...rescueActs(record)]];
  const story = silent.length > 0 ? [...silent, ...rest, ending(record)] : [ending(record), ...rest];
  const findings = [
    story,
    warnings,
    commentaryOnly(record),
    messages(record),
    caveats(record),
    rescueHint(record),
  ].flat();
  return { findings, nextStep: nextStep(record) };
}

/** One turn as `show --json` and the API give it. */
export function explained(record: TurnRecord): TurnRecord & Diagnosis {
  return { ...record, ...diagnose(record) };
}
