import { READERS_ZONE } from './local-time.js';

/** As it would be typed here: 2027-01-02 15:00. */
function asTyped(date: Date): string {
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return shifted.replace('T', ' ').replace(/(:00)?\.000Z$|Z$/, '');
}

/** A link's time is in UTC or in its maker's zone, and the form is sent with the reader's. */
function showInReadersZone(form: HTMLFormElement): void {
  const zone = form.querySelector<HTMLInputElement>('[name=zone]')?.value;
  for (const input of form.querySelectorAll<HTMLInputElement>('[data-instant]'))
    if (zone !== READERS_ZONE) input.defaultValue = asTyped(new Date(Number(input.dataset.instant)));
}

export function enableFilters(): void {
  // Back can bring a page out of the browser's cache, with the values that were chosen in order to leave it.
  addEventListener('pageshow', ({ persisted }) => {
    if (persisted) for (const form of document.forms) form.reset();
  });
  const form = document.querySelector<HTMLFormElement>('#filters');
  if (form) showInReadersZone(form);
  document.addEventListener('formdata', (event) => {
    const { formData } = event as FormDataEvent;
    for (const [name, value] of Array.from(formData) as [string, string][]) if (!value.trim()) formData.delete(name);
    if (formData.has('since') || formData.has('until')) formData.set('zone', READERS_ZONE);
    else formData.delete('zone');
  });
}
