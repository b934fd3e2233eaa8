import { join } from 'node:path';
import { derivedId } from '../src/core/turns/ids.js';
import { frameLines } from '../test/support/frames.js';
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

const RUNTIMES = Object.entries({ Bun: BUN, Node: process.execPath });

/** The median CPU time of a client that reads what the producer writes. */
async function clientCpu<K extends string>(
  runtime: string,
  variants: K[],
  producer: string[],
): Promise<Record<K, number>> {
  const runs = await interleaved(9, variants, async (variant) => {
    const printed = await output(runtime, [program('deltas'), variant, folder(), ...producer]);
    return (JSON.parse(printed) as { cpuMs: number }).cpuMs;
  });
  return Object.fromEntries(variants.map((variant) => [variant, median(runs[variant])])) as Record<K, number>;
}

export async function deltas(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const threads of [1, 4]) {
    const stream = deltaStream(threads);
    for (const [name, runtime] of RUNTIMES) {
      const cpu = await clientCpu(runtime, ['bare', 'library', 'parse again'], ['cat', stream]);
      const ratio = cpu.library / cpu.bare;
      rows.push({
        what: `Shim, client CPU on 300,000 deltas${threads > 1 ? ` from ${threads} threads at once` : ''}, on ${name}`,
        result: `${ratio.toFixed(2)} times the bare client's ${ms(cpu.bare)}`,
        baseline: `parsing each line again: ${(cpu['parse again'] / cpu.bare).toFixed(2)} times`,
        goal: threads === 1 ? { text: 'at most 1.25 times', met: ratio <= 1.25 } : undefined,
      });
    }
  }
  return rows;
}

export async function frames(): Promise<Row[]> {
  // The whole log would be 600 MB, so a tenth of it is written ten times over.
  const tenth = Array.from({ length: DELTAS / 10 }, (_, index) => frameLines('Data(Text)', 50 + (index % 77)).join(''));
  const log = write(join(folder(), 'log'), tenth.join(''));
  const producer = ['sh', '-c', 'cat "$@" >&2 & cat "$0"; wait', deltaStream(1), ...Array<string>(10).fill(log)];
  const rows: Row[] = [];
  for (const [name, runtime] of RUNTIMES) {
    const cpu = await clientCpu(runtime, ['bare', 'nanoclaw', 'library'], producer);
    for (const [shim, variant] of [
      ['NanoClaw shim', 'nanoclaw'],
      ['Library', 'library'],
    ] as const) {
      const ratio = cpu[variant] / cpu.bare;
      rows.push({
        what: `${shim}, client CPU on 300,000 deltas and their frame lines, on ${name}`,
        result: `${ratio.toFixed(2)} times`,
        baseline: `a bare client that drains both pipes: ${ms(cpu.bare)}`,
        goal: { text: 'at most 1.25 times', met: ratio <= 1.25 },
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
      goal:
        key === 'ms'
          ? { text: 'under a thirtieth', met: shim < sdk / 30 }
          : { text: 'under a tenth', met: shim < sdk / 10 },
    };
  });
}
