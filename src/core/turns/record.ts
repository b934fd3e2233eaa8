import type { SendAgain } from '../messages/entry.js';
import { sendAgainAmong } from '../messages/send-again.js';
import { traceIdOf } from './ids.js';
import type { RetryRecord, TurnRecord } from './record-fields.js';
import { hasAnsweredAll, hasFinished } from './replies.js';
import { isBeingRescued, silenceOf } from './silence.js';
import {
  endOf,
  isAcknowledged,
  isFailure,
  isTool,
  isWaiting,
  lastMoment,
  transportOf,
  workFollowed,
  type Fault,
  type Turn,
} from './turn.js';

export type { TurnRecord };

export function firstFaultAt(turn: Turn): number | undefined {
  const first = Math.min(
    ...[turn.faults[0], turn.subagentFaults?.[0], turn.firstError].map((fault) => fault?.at ?? Infinity),
  );
  return first === Infinity ? undefined : first;
}

/**
 * `now` is on the run's clock, and matters only while the turn is open. Give `sendAgain` wherever there is a ledger or
 * a history: the turn alone cannot show that a later one has answered its messages.
 */
export function recordOf(
  turn: Turn,
  now: number,
  sendAgain: SendAgain[] = sendAgainAmong([turn]).get(turn)!,
): TurnRecord {
  const end = endOf(turn);
  const last = lastMoment(turn, now);
  const seconds = (ms: number): number => Math.round(Math.max(0, ms)) / 1000;
  const since = (time: number): number => seconds(Math.min(time, last) - turn.start);
  const sinceIfAny = (time: number | undefined): number | null => (time === undefined ? null : since(time));
  const retriesIn = (faults: Fault[]): RetryRecord[] =>
    faults
      .filter((fault) => fault.retried)
      .map(({ at, cause, reported, status, fallback }) => ({
        atSeconds: since(at),
        cause,
        hidden: !reported,
        httpStatus: status ?? null,
        fallback: fallback === true,
      }));
  const left = (turn.deadline ?? last) - last;
  const outcome = end?.outcome ?? 'open';
  const wait = outcome === 'completed' ? undefined : turn.wait;
  const lastFrame = wait?.request?.lastFrame;
  const [firstRequest] = turn.attempts;
  return {
    id: turn.id,
    aliases: turn.aliases ?? [],
    traceId: traceIdOf(turn),
    threadId: turn.threadId,
    parentId: turn.parent?.id ?? null,
    group: turn.group,
    startedBy: turn.startedBy,
    task: turn.task ?? null,
    startupStep: turn.kind === 'startup' ? (turn.startupStep ?? 'spawn') : null,
    outcome,
    failure: isFailure(outcome),
    cause: end?.cause ?? null,
    causeDetail: end?.detail ?? null,
    httpStatus: end?.status ?? null,
    onUpgrade: end?.onUpgrade === true,
    warnings: turn.warnings.map(({ kind }) => kind),
    warningNames: Object.fromEntries(turn.warnings.flatMap(({ kind, names }) => (names ? [[kind, names]] : []))),
    inferred: end?.inferred === true,
    startedAt: new Date(turn.startedAt).toISOString(),
    durationSeconds: since(last),
    phase: wait?.phase ?? null,
    subagentPhase: wait?.subagentPhase ?? null,
    hook: wait?.hook ?? null,
    acknowledged: isAcknowledged(wait?.request),
    lastFrameSeconds: lastFrame === undefined ? null : seconds(last - lastFrame),
    silenceSeconds: seconds(silenceOf(turn, now)),
    longestSilenceSeconds: seconds(Math.max(turn.longestSilence, silenceOf(turn, now))),
    turnTimeoutSeconds: seconds(turn.timeoutMs),
    secondsLeft: end || left <= 0 ? null : seconds(left),
    timeToAckSeconds: isAcknowledged(firstRequest) ? seconds(firstRequest!.acknowledged! - firstRequest!.start) : null,
    timeToFirstOutputSeconds: sinceIfAny(turn.firstOutput),
    timeToFirstErrorSeconds: sinceIfAny(turn.firstError?.at),
    timeToFirstFaultSeconds: sinceIfAny(firstFaultAt(turn)),
    finalAnswerCame: end ? hasAnsweredAll(turn) : hasFinished(turn),
    prompt: { fate: turn.prompt.fate, messages: turn.prompt.messages, workFollowed: workFollowed(turn.prompt) },
    steers: turn.steers.map((steer) => ({
      atSeconds: since(steer.at),
      fate: steer.fate,
      messages: steer.messages,
      workFollowed: workFollowed(steer),
      waiting: isWaiting(steer),
    })),
    sendAgain,
    retries: retriesIn(turn.faults),
    subagentRetries: retriesIn(turn.subagentFaults ?? []),
    stalls: turn.stalls.map((stall) => ({
      atSeconds: since(stall.start),
      durationSeconds: seconds((stall.end ?? last) - stall.start),
      phase: stall.phase,
      subagentPhase: stall.subagentPhase ?? null,
      acknowledged: stall.acknowledged ?? null,
      confirmed: stall.confirmed === true,
      recovered: stall.end !== undefined,
    })),
    rescues: turn.rescues.map(({ at, kind }) => ({ atSeconds: since(at), kind })),
    rescueRules: turn.rescue?.rules ?? [],
    beingRescued: !end && isBeingRescued(turn, now),
    toolCalls: turn.items.filter(isTool).length,
    tokens: turn.tokens,
    client: turn.nanoclaw ? 'NanoClaw' : null,
    model: turn.model ?? null,
    transport: transportOf(turn) ?? null,
    codexVersion: turn.codexVersion ?? null,
    logAvailable: turn.logAvailable,
    incomplete: turn.gap === true || turn.truncated === true,
  };
}
