import type { News, NewsKind } from '../../core/incidents/incident.js';
import type { Outcome, Phase } from '../../core/turns/turn.js';
import type { Cause } from '../../journal/format.js';

// What a receiver is sent. A webhook gets these fields as they are.

interface Words {
  severity: News['severity'];
  title: string;
  /** The whole of it as plain text, title included. */
  message: string;
}

/** One notice about one incident. The fields about a turn are null or 0 where it concerns none. */
export interface Notice extends Words {
  /** The same when a notice is sent again, so that a receiver can tell. */
  id: string;
  incidentId: string;
  kind: NewsKind;
  /** The Prometheus alert that it corresponds to. */
  alert: string | null;
  /** The incident is over. */
  closes: boolean;
  /** When what it tells of happened. */
  time: string;
  /** How many notices it stands for, if they were due together. */
  count: number;
  group: string | null;
  /** Every group that the incident has touched, and how many turns. */
  groups: string[];
  turns: number;
  turnId: string | null;
  task: string | null;
  url: string;
  outcome: Outcome | null;
  cause: Cause | null;
  warnings: string[];
  phase: Phase | null;
  silenceSeconds: number;
  /** Until the client's timer ends the turn. */
  secondsLeft: number | null;
  messagesAtRisk: number;
  messagesMissing: number;
  messagesWaiting: number;
}

export type OwnKind = 'test' | 'blind' | 'seeing' | 'digest';

/** Several notices in one request, or a message about turnwatch itself, which has none. */
export interface Bulletin extends Words {
  id: string;
  incidentId: string | null;
  kind: 'summary' | OwnKind;
  closes: boolean;
  count: number;
  notices: Notice[];
}

/** What is sent in one request. */
export type Message = Notice | Bulletin;
