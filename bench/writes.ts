import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Journal } from '../test/support/journal.js';
import { folder, serve, whole, write, type Row } from './measure.js';
import { untilRead } from './service.js';
import { withToolCalls } from './stock.js';

const SECONDS = 60;
const SCRAPE_EVERY_SECONDS = 15;

/** All that a process has passed to write calls, its replies to scrapes included. */
function bytesWritten(pid: number): number {
  return Number(/wchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))![1]);
}

async function megabytesAnHour(callsBefore: number): Promise<number> {
  const journals = folder();
  const journal = withToolCalls(new Journal(Date.now() - callsBefore * 50).start(), callsBefore);
  const path = write(join(journals, 'family', `${journal.run}.jsonl`), journal.text());
  const service = await serve(['--journals', journals]);
  await untilRead(service, journal.facts.length - 1);
  const [from, before] = [journal.mono / 1000, bytesWritten(service.pid)];
  for (let second = 1; second <= SECONDS; second++) {
    const written = journal.facts.length;
    journal
      .at(from + second)
      .tool(`more_${second}`)
      .toolDone(`more_${second}`);
    appendFileSync(
      path,
      journal.facts
        .slice(written)
        .map((fact) => `${JSON.stringify(fact)}\n`)
        .join(''),
    );
    await pause(1000);
    if (second % SCRAPE_EVERY_SECONDS === 0) await service.get('/metrics');
  }
  const bytes = bytesWritten(service.pid) - before;
  await service.stop();
  return ((bytes / SECONDS) * 3600) / 1e6;
}

export async function writes(): Promise<Row[]> {
  const [large, small] = await Promise.all([megabytesAnHour(5000), megabytesAnHour(0)]);
  return [
    {
      what: 'Written for one open turn with 5,000 tool calls, and one more each second',
      result: `${whole(large)} MB an hour`,
      baseline: `a turn that began with none: ${whole(small)} MB`,
      goal: { text: 'under 50 MB, and within a quarter of the baseline', met: large < 50 && large < small * 1.25 },
    },
  ];
}
