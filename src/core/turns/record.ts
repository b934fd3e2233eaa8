import type { Tokens } from '../../journal/facts.js';
import type { Cause } from '../../journal/format.js';
import { traceIdOf } from './ids.js';
import { phaseOf, silenceOf } from './silence.js';
import { isFailure, isTool, isWaiting, lastMoment, type Fate, type Outcome, type Phase, type Turn } from './turn.js';

/** A turn as the API, the CLI and the pages show it. Times are in seconds from the turn's start. */
export interface TurnRecord {
  id: string;
  traceId: string;
  threadId: string | null;
  parentId: string | null;
  group: string;
  outcome: Outcome;
  failure: boolean;
  cause: Cause | null;
  httpStatus: number | null;
  /** The timeout was inferred from when the client stopped Codex. */
  inferred: boolean;
  startedAt: string;
  durationSeconds: number;
  /** What the turn waits for, or was waiting for when it ended badly. */
  phase: Phase | null;
  /** The silence now, or when the turn ended. */
  silenceSeconds: number;
  longestSilenceSeconds: number;
  turnTimeoutSeconds: number;
  /** Until the client's timer ends it, while a top-level turn is open. */
  secondsLeft: number | null;
  timeToFirstOutputSeconds: number | null;
  timeToFirstErrorSeconds: number | null;
  timeToFirstFaultSeconds: number | null;
  prompt: { fate: Fate; messages: number[] };
  retries: { atSeconds: number; cause: Cause; hidden: boolean; httpStatus: number | null; fallback: boolean }[];
  steers: { atSeconds: number; fate: Fate; messages: number[]; waiting: boolean }[];
  stalls: { atSeconds: number; durationSeconds: number; phase: Phase; confirmed: boolean; recovered: boolean }[];
  toolCalls: number;
  tokens: Tokens;
  client: 'NanoClaw' | null;
  model: string | null;
  codexVersion: string | null;
  /** Without Codex's log, hidden retries cannot be seen. */
  logAvailable: boolean;
  /** The journal has a gap, or the turn outgrew the limits. */
  incomplete: boolean;
}

export function firstFaultAt(turn: Turn): number | undefined {
  const first = Math.min(turn.faults[0]?.at ?? Infinity, turn.firstError?.at ?? Infinity);
  return first === Infinity ? undefined : first;
}

function promptFate({ end, prompt, gap }: Turn): Fate {
  if (!end) return 'pending';
  if (end.outcome === 'completed') return 'answered';
  if (prompt.echoed) return 'unanswered';
  return gap ? 'unknown' : 'lost';
}

/** `now` is on the run's clock, and matters only while the turn is open. */
export function recordOf(turn: Turn, now: number): TurnRecord {
  const { end } = turn;
  const last = lastMoment(turn, now);
  const seconds = (ms: number): number => Math.round(Math.max(0, ms)) / 1000;
  const since = (time: number): number => seconds(Math.min(time, last) - turn.start);
  const sinceIfAny = (time: number | undefined): number | null => (time === undefined ? null : since(time));
  const left = turn.start + turn.timeoutMs - last;
  const outcome = end?.outcome ?? 'open';
  return {
    id: turn.id,
    traceId: traceIdOf(turn),
    threadId: turn.threadId,
    parentId: turn.parent?.id ?? null,
    group: turn.group,
    outcome,
    failure: isFailure(outcome),
    cause: end?.cause ?? null,
    httpStatus: end?.status ?? null,
    inferred: end?.inferred === true,
    startedAt: new Date(turn.startedAt).toISOString(),
    durationSeconds: since(last),
    phase: outcome === 'completed' ? null : (end?.phase ?? phaseOf(turn)),
    silenceSeconds: seconds(silenceOf(turn, now)),
    longestSilenceSeconds: seconds(Math.max(turn.longestSilence, silenceOf(turn, now))),
    turnTimeoutSeconds: seconds(turn.timeoutMs),
    secondsLeft: end || turn.parent || left <= 0 ? null : seconds(left),
    timeToFirstOutputSeconds: sinceIfAny(turn.firstOutput),
    timeToFirstErrorSeconds: sinceIfAny(turn.firstError?.at),
    timeToFirstFaultSeconds: sinceIfAny(firstFaultAt(turn)),
    prompt: { fate: promptFate(turn), messages: turn.prompt.messages },
    retries: turn.faults
      .filter((fault) => fault.retried)
      .map(({ at, cause, reported, status, fallback }) => ({
        atSeconds: since(at),
        cause,
        hidden: !reported,
        httpStatus: status ?? null,
        fallback: fallback === true,
      })),
    steers: turn.steers.map((steer) => ({
      atSeconds: since(steer.at),
      fate: steer.fate,
      messages: steer.messages,
      waiting: isWaiting(steer),
    })),
    stalls: turn.stalls.map((stall) => ({
      atSeconds: since(stall.start),
      durationSeconds: seconds((stall.end ?? last) - stall.start),
      phase: stall.phase,
      confirmed: stall.confirmed === true,
      recovered: stall.end !== undefined,
    })),
    toolCalls: turn.items.filter(isTool).length,
    tokens: turn.tokens,
    client: turn.nanoclaw ? 'NanoClaw' : null,
    model: turn.model ?? null,
    codexVersion: turn.codexVersion ?? null,
    logAvailable: turn.logAvailable,
    incomplete: turn.gap === true || turn.truncated === true,
  };
}
