/**
 * Reads 15:00, 3pm or 09:55:28 AM as the latest time that a local clock showed it. With `after`, it is the first such
 * time after that, so that "14:30 until 15:30" is one hour.
 */
export function timeOfDay(typed: string, now: number, after?: number): Date | undefined {
  const [, hour, minutes, seconds, half] =
    /^([01]?\d|2[0-3])(?::([0-5]\d)(?::([0-5]\d))?)?\s?([ap]m)?$/i.exec(typed) ?? [];
  if (!(half ? Number(hour) <= 12 : minutes)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const date = new Date(after ?? now);
  date.setHours(hours, Number(minutes ?? 0), Number(seconds ?? 0), 0);
  if (after === undefined ? date.getTime() > now : date.getTime() <= after)
    date.setDate(date.getDate() + (after === undefined ? -1 : 1));
  return date;
}
