import { join } from 'node:path';
import { derivedId } from '../src/core/turns/ids.js';
import { BUN, folder, interleaved, median, ms, output, program, sink, write, type Row } from './measure.js';

const DELTAS = 300_000;
const WORDS = ['The', ' quick', ' naïve', ' fox', ',', ' "said"', '\n\n', ' 你好'];

/** A stream in which `threads` threads take turns, a few deltas each. */
function deltaStream(threads: number): string {
  const ids = Array.from({ length: threads }, (_, index) => ({
    threadId: derivedId('thread', index),
    turnId: derivedId('turn', index),
  }));
  const started = ids.map((params) => ({ method: 'turn/started', params }));
  const deltas = Array.from({ length: DELTAS }, (_, index) => ({
    method: 'item/agentMessage/delta',
    params: {
      ...ids[Math.floor(index / 3) % threads],
      itemId: 'msg_0123456789abcdef0123456789abcdef',
      delta: WORDS[index % WORDS.length],
    },
    emittedAtMs: 1_798_894_824_699 + index,
  }));
  return write(
    join(folder(), 'stream'),
    [...started, ...deltas].map((message) => `${JSON.stringify(message)}\n`).join(''),
  );
}

export async function deltas(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const threads of [1, 4]) {
    const stream = deltaStream(threads);
    for (const [name, runtime] of [
      ['Bun', BUN],
      ['Node', process.execPath],
    ] as const) {
      const runs = await interleaved(9, ['bare', 'shim', 'parse again'] as const, async (variant) => {
        return (
          JSON.parse(await output(runtime, [program('deltas'), variant, folder(), 'cat', stream])) as { cpuMs: number }
        ).cpuMs;
      });
      const [bare, shim, again] = [median(runs.bare), median(runs.shim), median(runs['parse again'])];
      rows.push({
        what: `Shim, client CPU on 300,000 deltas${threads > 1 ? ` from ${threads} threads at once` : ''}, on ${name}`,
        result: `${(shim / bare).toFixed(2)} times the bare client's ${ms(bare)}`,
        baseline: `parsing each line again: ${(again / bare).toFixed(2)} times`,
        goal: threads === 1 ? { text: 'at most 1.25 times', met: shim / bare <= 1.25 } : undefined,
      });
    }
  }
  return rows;
}

export async function load(): Promise<Row[]> {
  const collector = await sink(() => {});
  const runs = await interleaved(
    15,
    ['shim', 'sdk'] as const,
    async (variant) =>
      JSON.parse(await output(BUN, [program('load'), variant, collector])) as { ms: number; mb: number },
  );
  return (['ms', 'mb'] as const).map((key) => {
    const [shim, sdk] = [median(runs.shim.map((run) => run[key])), median(runs.sdk.map((run) => run[key]))];
    const show = (value: number): string => (key === 'ms' ? ms(value) : `${value.toFixed(1)} MB`);
    return {
      what: `Shim, ${key === 'ms' ? 'load time' : 'memory'} on Bun`,
      result: show(shim),
      baseline: `the OTel SDK: ${show(sdk)}`,
      goal: { text: 'under a tenth', met: shim < sdk / 10 },
    };
  });
}
