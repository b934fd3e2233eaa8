import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { makeOfflineHome } from '../src/drill/offline-home.js';
import { ANSWER } from '../src/drill/scenarios.js';
import { startStandIn, type Reply } from '../src/drill/stand-in.js';
import { packagePath } from '../src/package.js';
import { BIN, folder, interleaved, median, ms, start, stop, timed, type Row } from './measure.js';

/** The binary itself, without the npm launcher, so that its CPU time can be read. */
export function codexBinary(): string {
  const vendor = packagePath(`node_modules/@openai/codex-linux-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0]!, 'bin/codex');
}

export async function offline<T>(use: (env: NodeJS.ProcessEnv) => Promise<T>, replies: Reply[] = [ANSWER]): Promise<T> {
  const standIn = await startStandIn({ replies });
  const home = makeOfflineHome({ standInUrl: standIn.url });
  try {
    return await use(home.env);
  } finally {
    standIn.close();
    home.remove();
  }
}

export async function tap(): Promise<Row[]> {
  const runs = await interleaved(5, ['direct', 'tapped'] as const, (variant) =>
    offline(async (env) => {
      const prefix = variant === 'tapped' ? [process.execPath, BIN, 'tap', '--journals', folder(), '--'] : [];
      const [command, ...args] = [...prefix, codexBinary(), 'app-server'];
      const began = performance.now();
      const child = start(command!, args, env, 'ignore');
      const lines = createInterface({ input: child.stdout! })[Symbol.asyncIterator]();
      const ask = async (id: number, method: string, params: object): Promise<void> => {
        child.stdin!.write(`${JSON.stringify({ id, method, params })}\n`);
        while (!String((await lines.next()).value).startsWith(`{"id":${id},"result"`));
      };
      await ask(0, 'initialize', { clientInfo: { name: 'bench', version: '1' } });
      const startup = performance.now() - began;
      const trips: number[] = [];
      for (let id = 1; id <= 1000; id++) trips.push(await timed(() => ask(id, 'thread/loaded/list', {})));
      await stop(child);
      return { startup, trip: median(trips) };
    }),
  );
  const of = (variant: 'direct' | 'tapped', key: 'startup' | 'trip'): number =>
    median(runs[variant].map((run) => run[key]));
  const added = of('tapped', 'trip') - of('direct', 'trip');
  return [
    {
      what: 'Tap, added to a round trip',
      result: ms(added),
      baseline: `Codex without it: ${ms(of('direct', 'trip'))}`,
      goal: { text: 'under 1 ms', met: added < 1 },
    },
    {
      what: "Tap, added to Codex's start",
      result: ms(of('tapped', 'startup') - of('direct', 'startup')),
      baseline: `Codex without it: ${ms(of('direct', 'startup'))}`,
    },
  ];
}
