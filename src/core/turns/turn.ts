import type { Tokens } from '../../journal/facts.js';
import type { Cause, Detail, RescueKind } from '../../journal/format.js';
import type { Scratch } from './scratch.js';
import type { Attempt, Fault, Input, Interval, Item, Rescue, Stall, Steer, Warning } from './timeline.js';
import type { ErrorSource, Outcome, Phase, StartedBy, StartupStep, Transport, WarningKind } from './vocabulary.js';

export type { Scratch };
export * from './timeline.js';
export * from './vocabulary.js';

// Only the fold writes to a turn. Every time in it is in milliseconds on its run's monotonic clock, except `startedAt`.

export interface Ending {
  at: number;
  outcome: Exclude<Outcome, 'open'>;
  cause: Cause | null;
  status?: number;
  /** That status was the answer to a WebSocket upgrade. */
  onUpgrade?: boolean;
  detail?: Detail;
  /** The timeout was inferred from when the client stopped Codex. */
  inferred?: boolean;
  /** It vanished because a new journal began in its session, so nobody had to wait for its heartbeats to stop. */
  superseded?: boolean;
}

export type Life =
  /** Only moments old, and about to be named by Codex or discarded. */
  | { stage: 'provisional' }
  | { stage: 'running' }
  /** The client has given up or Codex has exited. It ends this way, unless Codex's last lines say otherwise. */
  | { stage: 'stopping'; ending: Ending }
  /** Its heartbeats stopped. It runs again if the journal speaks again. */
  | { stage: 'vanished'; ending: Ending }
  /** It has ended, and the fate of a steer is still unknown. */
  | { stage: 'ended'; ending: Ending }
  | { stage: 'settled'; ending: Ending }
  /** A start-up that went well, and leaves no record. */
  | { stage: 'discarded' }
  /** A start-up that went well at last. It is no turn, but it keeps its record because a notice may name it. */
  | { stage: 'recovered'; ending: Ending };

/** What a turn is waiting for, or was when it ended. */
export interface Wait {
  phase: Phase;
  since: number;
  /** In the phase `subagent`, what the sub-agent waits for. */
  subagentPhase?: Phase;
  /** In the phase `hook`, the hook's event. */
  hook?: string;
  /** The request in flight: the turn's own, or that of the sub-agent that it waits for. */
  request?: Pick<Attempt, 'start' | 'acknowledged' | 'lastFrame'>;
}

export interface Turn {
  /** Its number within the run. Unlike `id`, it is known from the start. */
  serial: number;
  id: string;
  /** Codex's other ids for it, from rescue's reconnects. Each of them finds it. */
  aliases?: string[];
  /** `startup` stands for a process or thread that has not come up yet. */
  kind: 'turn' | 'startup';
  startupStep?: StartupStep;
  group: string;
  threadId: string | null;
  parent?: { serial: number; id: string; rootId: string };
  startedBy: StartedBy;
  /** The series id of the scheduled task that began it, where the journal has it. */
  task?: string;
  nanoclaw: boolean;
  /** The model that answered. */
  model?: string;
  codexVersion?: string;
  logAvailable: boolean;
  /** The length of the client's timer. */
  timeoutMs: number;
  /** A drill's own threshold for a stall. It holds where it is lower than the service's. */
  stallAfterMs?: number;
  /** When the client's timer ends the turn. Missing if it has none. Rescue can move it. */
  deadline?: number;
  /** Set if rescue is on: its live rules, and whether it has left a dead request to Codex. */
  rescue?: { rules: RescueKind[]; gaveUp?: boolean };

  life: Life;
  wait: Wait;
  startedAt: number;
  start: number;
  startup?: Interval;
  lastProgress: number;
  longestSilence: number;
  firstOutput?: number;
  firstError?: { at: number; source: ErrorSource };

  prompt: Input;
  steers: Steer[];
  attempts: Attempt[];
  faults: Fault[];
  items: Item[];
  stalls: Stall[];
  warnings: Warning[];
  rescues: Rescue[];
  /** The faults of sub-agents, from while it waited for them. */
  subagentFaults?: Fault[];
  tokens: Tokens;
  /** Facts are missing from the journal. */
  gap?: boolean;
  /** It outgrew the limits, and some detail was left out. */
  truncated?: boolean;

  scratch: Scratch;
}

/** How it ended, or how it is about to end. */
export function endingOf({ life }: Turn): Ending | undefined {
  return 'ending' in life ? life.ending : undefined;
}

/** How it ended. Undefined while it is open. */
export function endOf(turn: Turn): Ending | undefined {
  return turn.life.stage === 'stopping' ? undefined : endingOf(turn);
}

/** It is under way, and nobody has given up on it. */
export function isRunning({ life: { stage } }: Turn): boolean {
  return stage === 'running' || stage === 'provisional';
}

export function isOpen(turn: Turn): boolean {
  return isRunning(turn) || turn.life.stage === 'stopping';
}

/** The turn has ended, and the fate of every steer is known. */
export function isSettled({ life: { stage } }: Turn): boolean {
  return stage === 'settled' || stage === 'vanished' || stage === 'recovered';
}

/** A record whose id is about to change or go is not worth finding. */
export function isListed({ life: { stage } }: Turn): boolean {
  return stage !== 'provisional' && stage !== 'discarded';
}

export function hasWarning(turn: Turn, kind: WarningKind): boolean {
  return turn.warnings.some((warning) => warning.kind === kind);
}

/** Whether Codex means this turn by that id. */
export function answersTo(turn: Turn, id: string): boolean {
  return (turn.scratch.wireId ?? turn.id) === id || turn.aliases?.includes(id) === true;
}

/** The turn's own "now": its end, or the run's clock while it is still running. */
export function lastMoment(turn: Turn, now: number): number {
  return endingOf(turn)?.at ?? now;
}

/** The wall time of a moment on the run's clock. */
export function wallTimeOf(turn: Turn, at: number): number {
  return turn.startedAt + at - turn.start;
}

/** That of its last request. */
export function transportOf({ attempts }: Turn): Transport | undefined {
  return attempts.findLast(({ transport }) => transport)?.transport;
}

/** What the turn really waits for: for a sub-agent, what that waits for. Severity and advice go by this. */
export function underlyingPhase({ phase, subagentPhase }: Pick<Wait, 'phase' | 'subagentPhase'>): Phase {
  return subagentPhase ?? phase;
}
