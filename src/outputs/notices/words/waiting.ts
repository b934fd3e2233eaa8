import { plural } from '../../../core/explain/wording.js';
import { needsAction, REASONS, type Entry } from '../../../core/messages/entry.js';
import { entryWords } from '../../../core/messages/words.js';
import { listWords, spanWords, timeWords } from './phone.js';
import type { Scene } from './scene.js';

// Who is waiting, and what to do about each message. It all comes from the ledger.

const MAX_LINES = 5;
const MAX_QUOTES = 5;

/**
 * Sorts the messages into sets that one sentence can speak of. Those that someone must act on come first. If room is
 * short, the oldest are left out.
 */
function alike(entries: Entry[]): Entry[][] {
  const sets = new Map<string, Entry[]>();
  for (const entry of entries) {
    const key = `${entry.reason} ${entry.chatAnsweredAt === null} ${entry.groupId}`;
    if (!sets.has(key)) sets.set(key, []);
    sets.get(key)!.push(entry);
  }
  const urgency = ([first]: Entry[]): number => Number(needsAction(first!));
  return [...sets.values()]
    .sort((a, b) => urgency(b) - urgency(a) || b.at(-1)!.sentAt - a.at(-1)!.sentAt)
    .slice(0, MAX_LINES)
    .sort((a, b) => urgency(b) - urgency(a) || entries.indexOf(a[0]!) - entries.indexOf(b[0]!));
}

export function toQuote(entries: Entry[]): Entry[] {
  return alike(entries).flat().slice(0, MAX_QUOTES);
}

function fateOf([first, ...others]: Entry[]): string {
  const one = others.length === 0;
  if (first!.reason === 'running') return `${one ? 'is' : 'are'} waiting for an answer`;
  return entryWords(first!, others.length + 1);
}

export function waitingLines(scene: Scene): string[] {
  const { entries, counts, quotes, incident, now } = scene;
  const sets = alike(entries);
  const lines = sets.flatMap((set) => {
    const times = listWords([...new Set(set.map(({ sentAt }) => timeWords(sentAt, now)))], 'other times');
    const group = incident.groups.length > 1 ? ` in ${set[0]!.group}` : '';
    const noun = set.every(({ followUp }) => followUp) ? 'follow-up' : 'message';
    const overdue = set.length === 1 && set[0]!.reason === 'not_picked_up';
    const ago = overdue ? `, ${spanWords((now - set[0]!.sentAt) / 1000)} ago` : '';
    const quoted = set.flatMap((entry) => {
      const quote = quotes.get(entry);
      return quote ? `• ${quote.sender ?? 'Someone'}, ${timeWords(entry.sentAt, now)}: “${quote.text}”` : [];
    });
    return [`${plural(set.length, noun)}${group} (sent ${times}${ago}) ${fateOf(set)}.`, ...quoted];
  });
  const others = counts.reduce((sum, { count }) => sum + count, 0) - sets.flat().length;
  return others > 0 ? [...lines, `${others} more ${others === 1 ? 'is' : 'are'} waiting: turnwatch waiting`] : lines;
}

/** Beside a message that may have been acted on, even a general "try again" would be advice to repeat the work. */
export function safely({ counts }: Scene, step: string = ''): string {
  if (!counts.some(({ reason }) => REASONS[reason].advice === 'check_first')) return step;
  return step
    .split(/(?<=\.) /)
    .filter((part) => !/^(try|ask) again/i.test(part))
    .join(' ');
}
