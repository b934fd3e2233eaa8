import { cpus, totalmem } from 'node:os';
import { backlog } from './backlog.js';
import { tap } from './codex.js';
import { lookup } from './lookup.js';
import { BUN, output, type Row } from './measure.js';
import { perTurn, streamedTurn } from './per-turn.js';
import { rescuePromise } from './rescue-promise.js';
import { rescueTable } from './rescue-table.js';
import { report } from './report.js';
import { catchUp, idle, notice, scrape } from './service.js';
import { deltas, frames, load } from './shim.js';
import { soak } from './soak.js';
import { queued, waiting } from './waiting.js';
import { writes } from './writes.js';

const USUAL = {
  deltas,
  frames,
  'per-turn': perTurn,
  streamed: streamedTurn,
  load,
  tap,
  notice,
  backlog,
  'catch-up': catchUp,
  lookup,
  report,
  writes,
  waiting,
  queued,
  scrape,
  idle,
};
const BENCHMARKS = new Map<string, () => Promise<Row[]>>(
  Object.entries({ ...USUAL, soak, 'rescue-promise': rescuePromise, 'rescue-table': rescueTable }),
);

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL);
if (process.platform !== 'linux' || chosen.some((name) => !BENCHMARKS.has(name))) {
  console.error(`Usage, on Linux: npm run bench -- [${[...BENCHMARKS.keys()].join(' | ')}]...`);
  process.exit(2);
}

const bun = (await output(BUN, ['--version'])).trim();
console.log(
  `${cpus().length} cores of ${cpus()[0]!.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}, Bun ${bun}\n`,
);
console.log('| What | turnwatch | Baseline | Goal |\n| --- | --- | --- | --- |');
for (const name of chosen) {
  for (const { what, result, baseline = '', goal } of await BENCHMARKS.get(name)!()) {
    console.log(
      `| ${what} | ${result} | ${baseline} | ${goal ? `${goal.text}: ${goal.met ? 'met' : '**missed**'}` : ''} |`,
    );
  }
}
process.exit();
