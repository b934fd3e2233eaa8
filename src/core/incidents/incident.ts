import type { Cause, Detail as CauseDetail } from '../../journal/format.js';
import type { Words } from '../explain/failure.js';
import type { QueuedMessage } from '../messages/troubles.js';
import type { Outcome, Phase, WarningKind } from '../turns/turn.js';
import type { AlertDefinition } from './alerts.js';

// Everything here is plain data, and is stored as it stands. Times are wall times, in milliseconds.

/** What incidents and their notices need to know of a top-level turn, as it stood at `time`. */
export interface TurnBrief {
  /** Its run and its number there. Unlike `id`, this never changes. */
  key: string;
  id: string;
  groupId: string;
  /** The folder of its journal, which for NanoClaw stands for one conversation. */
  conversation: string;
  nanoclaw: boolean;
  /** Its journal is in one of NanoClaw's sessions, so `groupId` is the id that NanoClaw's commands take. */
  inSession: boolean;
  /** Rescue gives its follow-ups back to NanoClaw if it dies. */
  requeues: boolean;
  byTask: boolean;
  drill: boolean;
  time: number;
  outcome: Outcome;
  cause: Cause | null;
  detail?: CauseDetail;
  phase: Phase;
  /** The phase or, if that is a sub-agent, what the sub-agent waits for. */
  wait: Phase;
  hook: string | null;
  finalAnswerCame: boolean;
  silenceSeconds: number;
  secondsLeft: number | null;
  /** Whether the upstream has acknowledged the request in flight. Null where that cannot be seen. */
  acknowledged: boolean | null;
  lastFrameSeconds: number | null;
  /** A tool has run, or a message has gone out. */
  worked: boolean;
  followUpsAtRisk: number;
  followUpsMissing: number;
  warnings: WarningKind[];
  /** Once it has ended, the words of its diagnosis: for its failure, and for each of its warnings. */
  words: Partial<Record<'failure' | WarningKind, Words>>;
}

/** Troubles of turns, which end when turns are answered again. */
const TURN_TROUBLES = ['upstream', 'account', 'group', 'thread'] as const;
export type TurnTrouble = (typeof TURN_TROUBLES)[number];
/** Troubles that are looked for at each poll, and end when they are no longer found. */
export type ConditionKind = 'not_picked_up' | 'group_blind' | 'log_missing' | 'export_backlog' | 'headroom_low';
/** Things that are over as soon as they have happened. Their first notice is also their last. */
export type OneOffKind = 'lost' | 'warning' | 'undelivered' | 'hidden_retries';
export type IncidentKind = TurnTrouble | ConditionKind | OneOffKind | 'task_failing';

/** What an incident is about. Two troubles with one `key` are one incident. */
export interface Subject {
  key: string;
  kind: IncidentKind;
  /** Set if only a turn of this conversation shows that it is over. */
  conversation?: string;
}

/** How one group fares in an incident. */
export interface Touched {
  groupId: string;
  failures: number;
  failedAt?: number;
  /** When it first answered after that. */
  answeredAt?: number;
}

/** The particulars of a trouble that is not a turn's. */
export interface Detail {
  why?: string;
  remedy?: string;
  task?: string;
  warning?: WarningKind;
  count?: number;
  cause?: Cause | null;
  turnId?: string | null;
  /** The message that has been overdue for longest. */
  queued?: QueuedMessage;
  /** The chat in which a failing task runs. */
  chat?: string;
}

export interface Incident extends Subject {
  id: string;
  /** When the trouble began, which for a silence is well before it is told. */
  beganAt: number;
  openedAt: number;
  closedAt: number | null;
  /** The most severe alert that it has been. */
  alert: string;
  /** What follows the groups in the headline of its latest alert. */
  headline: string;
  /** The alerts told since it last opened. */
  alertsTold: string[];
  groups: Touched[];
  turns: number;
  /** The turn that it touched last, which may only have been silent, and the last that failed. */
  latestTurn?: TurnBrief;
  latestFailure?: TurnBrief;
  detail?: Detail;
  lastTroubleAt: number;
  /** When the first of its groups answered after the last failure in any of them. */
  answeringSince?: number;
  /** How many notices it has had, and when the last was. */
  notices: number;
  toldAt: number;
  /** Troubles since then that have had no notice of their own. */
  untold: number;
  /** It has had a notice about further failures. */
  updated: boolean;
  /** How often it has closed and come back. */
  comebacks: number;
}

const SILENCE_KINDS = ['unacknowledged', 'follow_up_waiting', 'turn_silent', 'tool_silent'] as const;
export type SilenceKind = (typeof SILENCE_KINDS)[number];

export type NewsKind =
  | SilenceKind
  | ConditionKind
  | 'ended'
  | 'corrected'
  | 'recovered'
  | 'lapsed'
  | 'cleared'
  | 'task_failing'
  | 'dropped'
  | 'undelivered'
  | 'hidden_retries';

/** That a notice is owed. It holds no words: those are chosen when it is sent, from what is true then. */
export interface News {
  incidentId: string;
  /** Its place among the incident's notices, from 1. */
  number: number;
  kind: NewsKind;
  alert: string | null;
  severity: AlertDefinition['severity'] | 'info';
  closes: boolean;
  time: number;
  turn?: TurnBrief;
}

/** A turn that is part of an incident, for as long as more can be said of it. */
export interface WatchedTurn {
  subject: Subject;
  brief: TurnBrief;
  /** While it is silent: when that silence began, on its run's clock, and the alert of its page if it has had one. */
  silence?: { since: number; paged?: string };
  /** It has had its one early warning, or the chance of one. */
  warned?: boolean;
  /** A notice has named it, so the operator expects to hear how it ends. */
  told?: boolean;
}

export function isTurnTrouble(kind: IncidentKind): boolean {
  return (TURN_TROUBLES as readonly string[]).includes(kind);
}

export function isSilence(kind: NewsKind): kind is SilenceKind {
  return (SILENCE_KINDS as readonly string[]).includes(kind);
}

export function failuresIn({ groups }: Incident): number {
  return groups.reduce((sum, { failures }) => sum + failures, 0);
}

export function hasAnswered({ failures, answeredAt }: Touched): boolean {
  return failures === 0 || answeredAt !== undefined;
}
