import type { Tokens } from '../../journal/facts.js';
import type { Cause, Detail, RescueKind } from '../../journal/format.js';
import type { SendAgain } from '../messages/entry.js';
import type { Fate, Outcome, Phase, StartedBy, StartupStep, Transport, WarningKind } from './vocabulary.js';

interface InputRecord {
  fate: Fate;
  messages: number[];
  /** After it, a tool ran or a message went out. */
  workFollowed: boolean;
}

export interface RetryRecord {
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
  /** Rescue is at work on this open turn, and has not given up. */
  beingRescued: boolean;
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
