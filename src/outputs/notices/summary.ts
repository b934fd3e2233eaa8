import { randomUUID } from 'node:crypto';
import { plural } from '../../core/explain/wording.js';
import { RANK } from '../../core/incidents/alerts.js';
import type { Bulletin, Notice, OwnKind } from './notice.js';
import { linkOrCommand, timeWords } from './words/phone.js';

/** Discord takes 2,000 characters, the least of the receivers. Escaping and a last line need the rest. */
const MAX_SUMMARY_CHARACTERS = 1700;

/** A message about turnwatch itself. Give `blind` and the `seeing` that follows it the same `incidentId`. */
export function aboutTurnwatch(
  kind: OwnKind,
  title: string,
  body: string,
  incidentId: string = randomUUID(),
): Bulletin {
  const [severity, closes] = [kind === 'blind' ? 'critical' : 'info', kind !== 'blind'] as const;
  const message = `${title}\n${body}`;
  return { id: `${incidentId}/${kind}`, incidentId, kind, severity, closes, title, message, count: 0, notices: [] };
}

/** Why notices go together. */
export type Occasion = 'many' | 'late' | 'missed';

export interface Pile {
  id: string;
  occasion: Occasion;
  /** One for each of the most pressing incidents. */
  notices: Notice[];
  /** How many incidents there are in all, and how many notices they were owed. */
  incidents: number;
  count: number;
  /** When the first of it happened. */
  since: number;
}

function titleOf({ occasion, incidents, since }: Pile, now: number): string {
  const from = `${plural(incidents, 'incident')} since ${timeWords(since, now, true)}`;
  if (occasion === 'missed') return `turnwatch has caught up: ${from}`;
  return occasion === 'late' ? `turnwatch could not reach you at the time: ${from}` : `${incidents} incidents at once`;
}

function headlineOf({ title, time, messagesMissing }: Notice, now: number): string {
  const toDo = messagesMissing > 0 ? `, ${plural(messagesMissing, 'message')} to see to` : '';
  return `${title} (${timeWords(Date.parse(time), now)}${toDo})`;
}

/** As many notices as fit are given whole, the most pressing first. The others get a line each, or are counted. */
export function summarise(pile: Pile, now: number, publicUrl: string): Bulletin {
  const { id, notices, incidents, count } = pile;
  const title = titleOf(pile, now);
  const parts = notices.map((notice) => headlineOf(notice, now));
  const fits = (): boolean => [title, ...parts].join('\n\n').length <= MAX_SUMMARY_CHARACTERS;
  while (!fits()) parts.pop();
  let whole = 0;
  for (; whole < parts.length; whole++) {
    const [line] = parts.splice(whole, 1, notices[whole]!.message);
    if (fits()) continue;
    parts[whole] = line!;
    break;
  }
  const more = incidents > parts.length ? `And ${incidents - parts.length} more. ` : '';
  if (whole < incidents) parts.push(`${more}Who is waiting: ${linkOrCommand(`${publicUrl}/`, 'turnwatch waiting')}`);
  const severity = notices.map((notice) => notice.severity).sort((a, b) => RANK[a] - RANK[b])[0] ?? 'info';
  const message = [title, ...parts].join('\n\n');
  return { id, incidentId: null, kind: 'summary', severity, closes: false, title, message, count, notices };
}
