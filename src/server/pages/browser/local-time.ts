// Dates are in English whatever the browser's language, so that any of them can be typed into the filters.
const { hourCycle, timeZone } = new Intl.DateTimeFormat(undefined, { hour: 'numeric' }).resolvedOptions();
const clock = { hour: '2-digit', minute: '2-digit', hourCycle } as const;
const day = { month: 'short', day: 'numeric' } as const;
const short = { ...clock, ...day, second: '2-digit' } as const;
const FORMATS: Record<string, Intl.DateTimeFormat> = {
  clock: new Intl.DateTimeFormat('en', clock),
  day: new Intl.DateTimeFormat('en', day),
  short: new Intl.DateTimeFormat('en', short),
  full: new Intl.DateTimeFormat('en', { ...short, weekday: 'short', year: 'numeric', timeZoneName: 'short' }),
};

export const READERS_ZONE = timeZone;

export function showLocalTimes(page: Document): void {
  for (const time of page.querySelectorAll('time'))
    time.textContent = FORMATS[time.dataset.format!]!.format(new Date(time.dateTime));
}
