import { plural } from '../../core/explain/wording.js';
import type { Notice } from './notice.js';

/** Discord takes 2,000 characters, the least of the receivers. Escaping and a last line need the rest. */
const MAX_SUMMARY_CHARACTERS = 1700;
const MAX_LISTED_NOTICES = 100;
const RANK = { critical: 0, warning: 1, info: 2 };

type OwnKind = 'test' | 'blind' | 'seeing';

/** What is sent in one request: a notice, or several folded into one. */
export type Message =
  Notice | { kind: 'summary' | OwnKind; title: string; message: string; count: number; notices: Notice[] };

/** A message that is about no turn. */
export function aboutTurnwatch(kind: OwnKind, title: string, body: string): Message {
  return { kind, title, message: `${title}\n${body}`, count: 0, notices: [] };
}

/** One line for all the notices with the same headline, so that a flood from one group cannot bury another's. */
function digest(notices: Notice[]): string[] {
  const alike = new Map<string, Notice[]>();
  for (const notice of notices) {
    if (!alike.has(notice.title)) alike.set(notice.title, []);
    alike.get(notice.title)!.push(notice);
  }
  return [...alike.values()]
    .sort((a, b) => RANK[a[0]!.severity] - RANK[b[0]!.severity])
    .map((same) => {
      const total = (count: (notice: Notice) => number): number => same.reduce((sum, notice) => sum + count(notice), 0);
      const [atRisk, missing] = [total((notice) => notice.messagesAtRisk), total((notice) => notice.messagesMissing)];
      const causes = [...new Set(same.flatMap((notice) => notice.cause ?? []))];
      const details = [
        plural(same.length, 'turn'),
        ...causes,
        atRisk > 0 && `${plural(atRisk, 'message')} at risk`,
        missing > 0 && `${plural(missing, 'message')} to send again`,
      ];
      return `${same[0]!.title} (${details.filter(Boolean).join(', ')})\n${same.at(-1)!.url}`;
    });
}

/** Why notices go together, and the summary's title after their number. */
const OCCASIONS = {
  many: 'notices from turnwatch',
  late: 'notices that could not be delivered at the time, oldest first',
  repeats: 'more turns failed in the last 10 minutes',
  missed: 'incidents ended while turnwatch was not running',
};
export type Occasion = keyof typeof OCCASIONS;

export function summarise(notices: Notice[], occasion: Occasion, publicUrl: string): Message {
  const [first] = notices as [Notice];
  if (notices.length === 1)
    return occasion === 'late'
      ? { ...first, message: `${first.message}\nThis could not be delivered at the time.` }
      : first;
  const title = `${notices.length} ${OCCASIONS[occasion]}`;
  const whole = notices.map((notice) => notice.message);
  const fits = whole.join('\n\n').length < MAX_SUMMARY_CHARACTERS - title.length;
  const parts = fits && occasion !== 'repeats' ? whole : digest(notices);
  let message = title;
  for (const [index, part] of parts.entries()) {
    if (message.length + part.length > MAX_SUMMARY_CHARACTERS) {
      message += `\n\nAnd ${parts.length - index} more: ${publicUrl}/`;
      break;
    }
    message += `\n\n${part}`;
  }
  const listed = notices.toSorted((a, b) => RANK[a.severity] - RANK[b.severity]).slice(0, MAX_LISTED_NOTICES);
  return { kind: 'summary', title, message, count: notices.length, notices: listed };
}
