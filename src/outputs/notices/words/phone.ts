import { plural } from '../../../core/explain/wording.js';
import { isLoopback } from '../../../loopback.js';
import { singleQuoted } from '../../../shell.js';

// Times, lists and commands, as they read best on a phone.

const MAX_LISTED = 4;

/** Rounded, since nobody acts on the odd seconds of ten minutes. */
export function spanWords(seconds: number): string {
  if (seconds < 119.5) return `${Math.max(1, Math.round(seconds))} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  const [hours, minutes] = [Math.floor(Math.round(seconds / 60) / 60), Math.round(seconds / 60) % 60];
  if (hours < 10) return minutes > 0 ? `${hours} h ${minutes} min` : `${hours} h`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : plural(Math.round(seconds / 86_400), 'day');
}

/** On the service's own clock, with the day unless that is today. */
export function timeWords(time: number, now: number, withDay: boolean = false): string {
  const date = new Date(time);
  const [weekday, month, day] = date.toDateString().split(' ');
  const clock = date.toTimeString().slice(0, 5);
  const today = date.toDateString() === new Date(now).toDateString();
  return today && !withDay ? clock : `${weekday} ${Number(day)} ${month} ${clock}`;
}

export function listWords(items: string[], others: string = 'more'): string {
  const shown =
    items.length > MAX_LISTED + 1 ? [...items.slice(0, MAX_LISTED), `${items.length - MAX_LISTED} ${others}`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

/** An id is a folder's name or comes from a journal. Pasted into a shell, it must stay one word. */
export function shellWord(word: string): string {
  return /^\w[\w.:@-]*$/.test(word) ? word : singleQuoted(word);
}

/** Whether a step should be followed by NanoClaw's command for it. */
export function advisesRestart({ inSession }: { inSession: boolean }, step: string): boolean {
  return inSession && /restart the group/i.test(step);
}

export function restartCommand(groupId: string): string {
  return `ncl groups restart --id ${shellWord(groupId)}`;
}

/** A link to loopback leads nowhere from a phone, so the command that shows the same stands in for it. */
export function linkOrCommand(url: string, command: string): string {
  return isLoopback(new URL(url).hostname) ? command : url;
}
