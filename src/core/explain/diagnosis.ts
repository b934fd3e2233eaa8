import type { TurnRecord } from '../turns/record.js';
import { isMissing, type Fate, type Phase } from '../turns/turn.js';
import { CAUSE_WORDS, duration, plural, sentence, WAITING_FOR } from './wording.js';

/** Below this, a pause in an open turn is not worth a sentence. */
const NOTABLE_SILENCE_SECONDS = 2;
const MAX_LISTED = 12;

export interface Diagnosis {
  /** What happened, a sentence each, with the most telling first. */
  findings: string[];
  /** What to do, if anything. */
  nextStep: string | null;
}

function clientOf(record: TurnRecord): string {
  return record.client ?? 'the client';
}

function listed(items: string[]): string {
  const shown = items.slice(0, MAX_LISTED).join(', ');
  return items.length > MAX_LISTED ? `${shown} and ${items.length - MAX_LISTED} more` : shown;
}

function numbered(messages: number[]): string {
  return messages.length > 0 ? ` (${listed(messages.map((message) => `#${message}`))})` : '';
}

/** One steer can carry several chat messages. One without numbers is taken for a single message. */
export function messageCount(steers: { messages: number[] }[]): number {
  return steers.reduce((sum, { messages }) => sum + Math.max(1, messages.length), 0);
}

/** The prompt of a failed turn, and the follow-ups that got no answer. The prompt has no time of its own. */
export function toSendAgain(record: TurnRecord): { atSeconds: number | null; fate: Fate; messages: number[] }[] {
  const prompts = record.failure && !record.parentId ? [{ ...record.prompt, atSeconds: null }] : [];
  return [...prompts, ...record.steers].filter((input) => isMissing(input) || input.fate === 'unknown');
}

function silence(record: TurnRecord): string[] {
  const recovered = record.stalls.filter((stall) => stall.recovered).slice(-3);
  const findings = recovered.map(
    (stall) => `Silent for ${duration(stall.durationSeconds)} ${WAITING_FOR[stall.phase]}, then it recovered.`,
  );
  const stalledAtEnd = record.stalls.some((stall) => !stall.recovered);
  const telling = record.outcome === 'open' || record.cause === 'idle_timeout' || record.cause === 'silence';
  if (record.phase && (stalledAtEnd || (telling && record.silenceSeconds >= NOTABLE_SILENCE_SECONDS))) {
    findings.unshift(`Silent for ${duration(record.silenceSeconds)} ${WAITING_FOR[record.phase]}.`);
  }
  return findings;
}

function retries(record: TurnRecord): string[] {
  const at = (hidden: boolean): string =>
    listed(record.retries.filter((retry) => retry.hidden === hidden).map((retry) => duration(retry.atSeconds)));
  const fallback = record.retries.find((retry) => retry.fallback);
  return [
    at(true) && `Codex retried at ${at(true)} without telling ${clientOf(record)}.`,
    at(false) && `Codex told ${clientOf(record)} of a retry at ${at(false)}.`,
    fallback ? `It fell back from WebSocket to HTTP at ${duration(fallback.atSeconds)}.` : '',
  ].filter(Boolean);
}

function steers(record: TurnRecord): string[] {
  const say = (fate: Fate, one: string, many: string): string[] => {
    const matching = record.steers.filter((steer) => steer.fate === fate);
    const count = messageCount(matching);
    const numbers = numbered(matching.flatMap((steer) => steer.messages));
    return count === 0 ? [] : [`${plural(count, 'message')}${numbers} ${count === 1 ? one : many}.`];
  };
  return [
    ...say('lost', 'was lost: send it again', 'were lost: send them again'),
    ...say(
      'unanswered',
      "is in the thread's history but got no answer: ask again",
      "are in the thread's history but got no answer: ask again",
    ),
    ...say('unknown', 'may not have arrived: check the chat', 'may not have arrived: check the chat'),
    ...say('pending', 'is waiting on this turn', 'are waiting on this turn'),
  ];
}

function ending(record: TurnRecord): string {
  const client = clientOf(record);
  const after = duration(record.durationSeconds);
  // With nothing to go on, the cause would add only words.
  const known = record.cause && !(record.cause === 'other' && record.outcome !== 'failed');
  const status = record.httpStatus && record.httpStatus !== 200 ? ` (HTTP ${record.httpStatus})` : '';
  const why = known ? `: ${CAUSE_WORDS[record.cause!].what}${status}` : '';
  switch (record.outcome) {
    case 'open': {
      const timer =
        record.secondsLeft === null ? '' : `, with ${duration(record.secondsLeft)} left on ${client}'s timer`;
      return `Running for ${after}${timer}.`;
    }
    case 'completed':
      return `Completed in ${after}.`;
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
      return `Its heartbeats stopped after ${after}, as when a container is killed${why}.`;
  }
}

function prompt({ failure, parentId, prompt: { fate, messages } }: TurnRecord): string[] {
  if (!failure || parentId) return [];
  const subject = `The prompt that began the turn${numbered(messages)}`;
  return [fate === 'lost' ? `${subject} never reached the thread: send it again.` : `${subject} got no answer.`];
}

function caveats(record: TurnRecord): string[] {
  const blind = !record.logAvailable && record.threadId !== null;
  return [
    blind ? "Codex's log was not available, so hidden retries could not be seen." : '',
    record.incomplete ? 'Part of this turn is missing from the record.' : '',
  ].filter(Boolean);
}

/** What to do while a turn is silent. */
export function stepWhileSilent(phase: Phase): string {
  switch (phase) {
    case 'tool':
      return 'A tool is running without output, and the connection is not at fault. Wait, or restart the group if the tool should have finished.';
    case 'client':
      return 'Codex is waiting for an approval or other reply. Answer it, or restart the group.';
    case 'startup':
      return 'Check that the MCP servers start, or restart the group.';
    case 'hook':
      return 'A hook has not returned, and the connection is not at fault. Check that hook, or restart the group.';
    case 'review':
      return "Codex's reviewer is deciding whether to allow an action. Wait: it gives up by itself.";
    case 'safety_check':
      return 'OpenAI is holding the answer for a safety check. Wait: a restart would only begin the check again.';
    case 'model':
    case 'subagent':
    case 'compaction':
      return 'Wait, or restart the group to end the turn now: the next message resumes the thread. Messages sent before then can be lost.';
  }
}

function nextStep(record: TurnRecord): string | null {
  const { outcome, cause, phase } = record;
  if (outcome === 'open')
    return phase && record.stalls.some((stall) => !stall.recovered) ? stepWhileSilent(phase) : null;
  if (cause === 'other' || cause === 'silence') {
    if (outcome === 'vanished' || outcome === 'crashed') {
      return 'Check whether the container was restarted or ran out of memory. The next message resumes the thread.';
    }
    if (cause === 'silence' && phase === 'tool')
      return 'A tool never finished. The next message resumes the thread: ask for a shorter step.';
    if (cause === 'silence' && phase === 'client')
      return 'The client never answered a request from Codex. Check its approval settings.';
  }
  return cause && CAUSE_WORDS[cause].next;
}

/** Says in plain words what happened to a turn and what to do. It holds no conversation content. */
export function diagnose(record: TurnRecord): Diagnosis {
  const [silent, rest] = [silence(record), [...retries(record), ...steers(record)]];
  const findings = silent.length > 0 ? [...silent, ...rest, ending(record)] : [ending(record), ...rest];
  return { findings: [...findings, ...prompt(record), ...caveats(record)], nextStep: nextStep(record) };
}

/** One turn as `show --json` and the API give it. */
export function explained(record: TurnRecord): TurnRecord & Diagnosis {
  return { ...record, ...diagnose(record) };
}
