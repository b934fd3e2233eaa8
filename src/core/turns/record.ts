import type { Tokens } from '../../journal/facts.js';
import type { Cause, Detail, RescueKind } from '../../journal/format.js';
import type { SendAgain } from '../messages/entry.js';
import { sendAgainAmong } from '../messages/send-again.js';
import { traceIdOf } from './ids.js';
import { hasAnsweredAll, hasFinished } from './replies.js';
import { silenceOf } from './silence.js';
import {
  endOf,
  isAcknowledged,
  isFailure,
  isTool,
  isWaiting,
  lastMoment,
  transportOf,
  workFollowed,
  type Fate,
  type Fault,
  type Outcome,
  type Phase,
  type StartedBy,
  type StartupStep,
  type Transport,
  type Turn,
  type WarningKind,
} from './turn.js';

interface InputRecord {
  fate: Fate;
  messages: number[];
  /** After it, a tool ran or a message went out. */
  workFollowed: boolean;
}

interface RetryRecord {
  atSeconds: number;
  cause: Cause;
  hidden: boolean;
  httpStatus: number | null;
  fallback: boolean;
}

/** A turn as the API, the CLI and the pages show it. Times are in seconds from the turn's start. */
export interface TurnRecord {
  id: string;
  /** Codex's other ids for it. */
  aliases: string[];
  traceId: string;
  threadId: string | null;
  parentId: string | null;
  group: string;
  startedBy: StartedBy;
  /** The series id of the scheduled task that began it. */
  task: string | null;
  /** Set on the record of a start-up, and only there. */
  startupStep: StartupStep | null;
  outcome: Outcome;
  failure: boolean;
  cause: Cause | null;
  /** What Codex said beyond the cause, where that changes the advice. */
  causeDetail: Detail | null;
  httpStatus: number | null;
  /** That status was the answer to a WebSocket upgrade. */
  onUpgrade: boolean;
  warnings: WarningKind[];
  /** What a warning is about: the missing tools, a hook's event, or the model that was asked for. */
  warningNames: Partial<Record<WarningKind, string[]>>;
  /** The timeout was inferred from when the client stopped Codex. */
  inferred: boolean;
  startedAt: string;
  durationSeconds: number;
  /** What the turn waits for, or was waiting for when it ended badly. */
  phase: Phase | null;
  /** In the phase `subagent`, what the sub-agent waits for. */
  subagentPhase: Phase | null;
  /** In the phase `hook`, the hook's event. */
  hook: string | null;
  /** Whether the request that it waits on has been acknowledged. Null if there is none, or that cannot be seen. */
  acknowledged: boolean | null;
  /** The age of that request's last frame, once it has been acknowledged. */
  lastFrameSeconds: number | null;
  /** The silence now, or when the turn ended. */
  silenceSeconds: number;
  longestSilenceSeconds: number;
  turnTimeoutSeconds: number;
  /** Until the client's timer ends it, while a top-level turn is open. */
  secondsLeft: number | null;
  /** The first request's wait for its acknowledgement. */
  timeToAckSeconds: number | null;
  timeToFirstOutputSeconds: number | null;
  timeToFirstErrorSeconds: number | null;
  timeToFirstFaultSeconds: number | null;
  /** The model has given its final message, whether or not Codex then ended the turn. */
  finalAnswerCame: boolean;
  prompt: InputRecord;
  steers: (InputRecord & { atSeconds: number; waiting: boolean })[];
  /** Its messages that someone has to do something about, as the ledger has them now. */
  sendAgain: SendAgain[];
  retries: RetryRecord[];
  /** Those of sub-agents, from while it waited for them. */
  subagentRetries: RetryRecord[];
  stalls: {
    atSeconds: number;
    durationSeconds: number;
    phase: Phase;
    subagentPhase: Phase | null;
    acknowledged: boolean | null;
    confirmed: boolean;
    recovered: boolean;
  }[];
  rescues: { atSeconds: number; kind: RescueKind }[];
  /** The rules of rescue that were live. Empty without rescue. */
  rescueRules: RescueKind[];
  toolCalls: number;
  tokens: Tokens;
  client: 'NanoClaw' | null;
  /** The model that answered. */
  model: string | null;
  /** That of the last request. */
  transport: Transport | null;
  codexVersion: string | null;
  /** Without Codex's log, hidden retries cannot be seen. */
  logAvailable: boolean;
  /** The journal has a gap, or the turn outgrew the limits. */
  incomplete: boolean;
}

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
