import type { AlertSettings } from '../../../core/incidents/alerts.js';
import type { LimitReading } from '../../../core/incidents/book.js';
import type { Incident, News, TurnBrief } from '../../../core/incidents/incident.js';
import type { Entry, Quote } from '../../../core/messages/entry.js';
import type { FailingTask } from '../../../core/messages/troubles.js';
import type { WaitingCount } from '../../../store/messages/waiting.js';
import { listWords } from './phone.js';

/** All that is true of an incident at the moment when a notice about it is sent. */
export interface Scene {
  incident: Incident;
  /** What the notice is to tell, and how many letters it stands for. */
  news: News;
  count: number;
  /** Its turns that are silent now. */
  silent: TurnBrief[];
  /** The messages that its groups are owed an answer to: all of them in numbers, and the newest in detail. */
  counts: WaitingCount[];
  entries: Entry[];
  entriesOf: (turn: TurnBrief) => Entry[];
  quotes: Map<Entry, Quote | null>;
  tasks: FailingTask[];
  limit: LimitReading | undefined;
  /** The credentials are being rejected, or the usage limit is reached. */
  accountDown: boolean;
  settings: AlertSettings;
  now: number;
  publicUrl: string;
  nameOf(groupId: string): string;
}

/** A notice's own words. The lines on who is waiting go just before the body. */
export interface Wording {
  title: string;
  /** What has to be mended before any message is worth sending again. */
  first?: Wording['body'];
  body: (string | false | null | undefined)[];
}

/** Names the groups, by default all that the incident has touched. */
export function who(scene: Scene, groups: { groupId: string }[] = scene.incident.groups): string {
  const names = [...new Set(groups.map(({ groupId }) => groupId))].map((groupId) => scene.nameOf(groupId));
  return listWords(names, 'more groups') || 'turnwatch';
}
