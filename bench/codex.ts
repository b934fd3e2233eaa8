import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { makeOfflineHome } from '../src/drill/offline-home.js';
import { ANSWER } from '../src/drill/scenarios.js';
import { startStandIn, type Reply } from '../src/drill/stand-in.js';
import { packagePath } from '../src/package.js';
import { sample } from '../test/support/exposition.js';
import {
  BIN,
  BUN,
  folder,
  interleaved,
  median,
  ms,
  output,
  program,
  serve,
  sink,
  start,
  stop,
  timed,
  whole,
  type Row,
} from './measure.js';

const TURNS = 60;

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

async function exportedBytes(journals: string): Promise<number> {
  let bytes = 0;
  const service = await serve(['--journals', journals], {
    OTEL_EXPORTER_OTLP_ENDPOINT: await sink((body) => (bytes += body.length)),
  });
  while (sample(await service.get('/metrics'), 'turnwatch_exported_turns_total') < TURNS);
  await service.stop();
  return bytes / TURNS;
}

export async function perTurn(): Promise<Row[]> {
  const ROUNDS = 5;
  let ownBytes = 0;
  const collector = await sink((body) => (ownBytes += body.length));
  const exporter = (key: string, path: string): string[] => [
    '-c',
    `otel.${key}={otlp-http={endpoint="${collector}/v1/${path}",protocol="json"}}`,
  ];
  let journals = '';
  const runs = await interleaved(ROUNDS, ['bare', 'shim', 'own'] as const, (variant) =>
    offline(async (env) => {
      const args = variant === 'own' ? [...exporter('trace_exporter', 'traces'), ...exporter('exporter', 'logs')] : [];
      const watched = variant === 'shim' ? (journals = folder()) : '';
      const printed = await output(
        BUN,
        [program('turns'), watched, String(TURNS), codexBinary(), ...args, 'app-server'],
        env,
      );
      return JSON.parse(printed) as { codexMs: number; clientMs: number };
    }),
  );
  const added = (variant: 'shim' | 'own', side: 'codexMs' | 'clientMs'): number =>
    median(runs[variant].map((run) => run[side])) - median(runs.bare.map((run) => run[side]));
  const [shim, own] = [added('shim', 'clientMs'), added('own', 'codexMs')];
  const [bytes, theirBytes] = [await exportedBytes(journals), ownBytes / ROUNDS / TURNS];
  return [
    {
      what: 'Shim, CPU added per plain turn, on Bun',
      result: ms(shim),
      baseline: `Codex's own OTel export: ${ms(own)}`,
      goal: { text: 'under half', met: shim < own / 2 },
    },
    {
      what: "Codex's log, CPU added to Codex per plain turn",
      result: ms(added('shim', 'codexMs')),
      baseline: `a turn without it: ${ms(median(runs.bare.map((run) => run.codexMs)))}`,
    },
    {
      what: 'Exported bytes per plain turn',
      result: whole(bytes),
      baseline: `Codex's own: ${whole(theirBytes)}`,
      goal: { text: 'under a fortieth', met: bytes < theirBytes / 40 },
    },
  ];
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
