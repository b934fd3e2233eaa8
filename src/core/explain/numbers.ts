/** With thousands marked. Intl would cost the service several megabytes. */
export function grouped(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}
