import { timeOfDay } from '../../../time-of-day.js';

const clock = { hour: '2-digit', minute: '2-digit' } as const;
const short = { ...clock, second: '2-digit', month: 'short', day: 'numeric' } as const;
const FORMATS: Record<string, Intl.DateTimeFormat> = {
  clock: new Intl.DateTimeFormat(undefined, clock),
  short: new Intl.DateTimeFormat(undefined, short),
  full: new Intl.DateTimeFormat(undefined, { ...short, weekday: 'short', year: 'numeric', timeZoneName: 'short' }),
};

const ZONELESS = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?$/i;

export function showLocalTimes(page: Document): void {
  for (const time of page.querySelectorAll('time'))
    time.textContent = FORMATS[time.dataset.format!]!.format(new Date(time.dateTime));
}

/** As it would be typed: 2027-01-02 15:00. */
function asTyped(date: Date): string {
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return shifted.replace('T', ' ').replace(/(:00)?\.000Z$|Z$/, '');
}

/** Undefined for what the server reads the same in any zone, and for what it will refuse with a reason. */
function inReadersZone(typed: string, after: Date | undefined): Date | undefined {
  const today = timeOfDay(typed, Date.now(), after?.getTime());
  if (today) return today;
  const [, day, time = '00:00'] = ZONELESS.exec(typed) ?? [];
  const date = new Date(`${day}T${time}`);
  // Date turns 30 February into March.
  return day && !Number.isNaN(date.getTime()) && asTyped(date).startsWith(day) ? date : undefined;
}

/** The server reads a time without a zone in its own. So times are typed in the reader's zone, and sent in UTC. */
export function enableLocalFilters(): void {
  for (const input of document.querySelectorAll<HTMLInputElement>('[data-instant]')) {
    if (input.dataset.instant) input.value = asTyped(new Date(Number(input.dataset.instant)));
    input.placeholder = '3h, 15:00, date';
  }
  document.addEventListener('formdata', (event) => {
    const { formData } = event as FormDataEvent;
    let previous: Date | undefined;
    for (const [name, value] of Array.from(formData) as [string, string][]) {
      if (!value.trim()) formData.delete(name);
      if (name !== 'since' && name !== 'until') continue;
      previous = inReadersZone(value.trim(), previous);
      if (previous) formData.set(name, previous.toISOString().replace(':00.000Z', 'Z'));
    }
  });
}
