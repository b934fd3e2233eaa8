/** The sum of the samples of a metric that have all of these labels. A metric with no such sample is an error. */
export function sample(page: string, name: string, labels: Record<string, string> = {}) {
  const lines = page
    .split('\n')
    .map((line) => line.split(' # ')[0]!)
    .filter((line) => line.startsWith(`${name}{`) || line.startsWith(`${name} `))
    .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)));
  if (lines.length === 0) throw new Error(`no sample of ${name} ${JSON.stringify(labels)}`);
  return lines.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
}

/** The samples that must come out the same however the journals were cut, and however often the service died. */
export function totalsIn(page: string) {
  return page
    .split('\n')
    .filter((line) => /^turnwatch_\w+_(total|bucket|sum|count)\b/.test(line) && !line.endsWith(' 0'));
}
