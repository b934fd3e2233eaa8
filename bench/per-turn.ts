import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { makeOfflineHome } from '../src/drill/offline-home.js';
import { ANSWER } from '../src/drill/scenarios.js';
import { startStandIn, type Reply } from '../src/drill/stand-in.js';
import { sample } from '../test/support/exposition.js';
import { codexBinary } from './codex.js';
import { BUN, folder, median, ms, program, serve, sink, start, whole, type Row } from './measure.js';

const ROUNDS = 5;
const WARMING_TURNS = 5;
const STREAMED: Reply = { kind: 'answer', text: 'word ', deltas: 500 };
/** Codex's own export sends in batches, and the shim's timer runs on for a moment. */
const SETTLE_MS = 1500;

interface Cpu {
  codexMs: number;
  clientMs: number;
}

interface Round extends Record<'bare' | 'shim' | 'own', Cpu> {
  journals: string;
  ownBytes: number;
}

interface Runner {
  ask(order: 'turn' | 'cpu'): Promise<Cpu>;
  stop(): Promise<void>;
}

function startRunner(standInUrl: string, variant: string, journals: string, codexArgs: string[] = []): Runner {
  const home = makeOfflineHome({ standInUrl });
  const child = start(BUN, [program('turns'), variant, journals, codexBinary(), ...codexArgs, 'app-server'], home.env);
  const lines = createInterface({ input: child.stdout! })[Symbol.asyncIterator]();
  return {
    async ask(order) {
      child.stdin!.write(`${order}\n`);
      return JSON.parse(String((await lines.next()).value)) as Cpu;
    },
    async stop() {
      child.stdin!.end();
      await once(child, 'close');
      home.remove();
    },
  };
}

/**
 * The machine's speed drifts by more than the differences that are wanted here. So the three clients live side by side
 * and take one turn each in rotation, and any drift falls on all alike.
 */
async function round(reply: Reply, turns: number): Promise<Round> {
  let ownBytes = 0;
  const collector = await sink((body) => (ownBytes += body.length));
  const ownExport = Object.entries({ trace_exporter: 'traces', exporter: 'logs' }).flatMap(([key, path]) => [
    '-c',
    `otel.${key}={otlp-http={endpoint="${collector}/v1/${path}",protocol="json"}}`,
  ]);
  const standIn = await startStandIn({ replies: [reply] });
  const journals = folder();
  const runners = [
    startRunner(standIn.url, 'bare', journals),
    startRunner(standIn.url, 'nanoclaw', journals),
    startRunner(standIn.url, 'bare', journals, ownExport),
  ];
  const cpuAfter = async (count: number): Promise<Cpu[]> => {
    for (let turn = 0; turn < count; turn++)
      for (const place of runners.keys()) await runners[(turn + place) % runners.length]!.ask('turn');
    await pause(SETTLE_MS);
    return Promise.all(runners.map((runner) => runner.ask('cpu')));
  };
  const before = await cpuAfter(WARMING_TURNS);
  const [bare, shim, own] = (await cpuAfter(turns)).map(({ codexMs, clientMs }, index) => ({
    codexMs: (codexMs - before[index]!.codexMs) / turns,
    clientMs: (clientMs - before[index]!.clientMs) / turns,
  }));
  await Promise.all(runners.map((runner) => runner.stop()));
  standIn.close();
  return { bare: bare!, shim: shim!, own: own!, journals, ownBytes: ownBytes / (WARMING_TURNS + turns) };
}

async function rounds(reply: Reply, turns: number): Promise<Round[]> {
  const results: Round[] = [];
  while (results.length < ROUNDS) results.push(await round(reply, turns));
  return results;
}

const SIDES = {
  client: ({ clientMs }: Cpu) => clientMs,
  codex: ({ codexMs }: Cpu) => codexMs,
  both: ({ clientMs, codexMs }: Cpu) => clientMs + codexMs,
};

/** What a variant costs more than the bare client of the same round. */
function added(results: Round[], variant: 'shim' | 'own', side: keyof typeof SIDES): number[] {
  return results.map((result) => SIDES[side](result[variant]) - SIDES[side](result.bare));
}

function withSpread(values: number[]): string {
  return `${ms(median(values))} (rounds from ${ms(Math.min(...values))} to ${ms(Math.max(...values))})`;
}

function againstOwnExport(what: string, shim: number[], own: number[]): Row {
  return {
    what,
    result: withSpread(shim),
    baseline: `Codex's own OTel export: ${withSpread(own)}`,
    goal: { text: 'under half', met: median(shim) < median(own) / 2 },
  };
}

function logCost(turn: string, results: Round[]): Row {
  return {
    what: `Codex's log with frames, CPU added to Codex per ${turn}`,
    result: withSpread(added(results, 'shim', 'codex')),
    baseline: `a turn without it: ${ms(median(results.map(({ bare }) => bare.codexMs)))}`,
  };
}

async function exportedBytes(journals: string, turns: number): Promise<number> {
  let bytes = 0;
  const service = await serve(['--journals', journals], {
    OTEL_EXPORTER_OTLP_ENDPOINT: await sink((body) => (bytes += body.length)),
  });
  while (sample(await service.get('/metrics'), 'turnwatch_exported_turns_total') < turns) await pause(50);
  await service.stop();
  return bytes / turns;
}

export async function perTurn(): Promise<Row[]> {
  const TURNS = 60;
  const results = await rounds(ANSWER, TURNS);
  const bytes = await exportedBytes(results[0]!.journals, WARMING_TURNS + TURNS);
  const theirBytes = median(results.map(({ ownBytes }) => ownBytes));
  return [
    againstOwnExport(
      'Shim, CPU added per plain turn, on Bun',
      added(results, 'shim', 'client'),
      added(results, 'own', 'codex'),
    ),
    logCost('plain turn', results),
    {
      what: 'Exported bytes per plain turn',
      result: whole(bytes),
      baseline: `Codex's own: ${whole(theirBytes)}`,
      goal: { text: 'under a hundredth', met: bytes < theirBytes / 100 },
    },
  ];
}

export async function streamedTurn(): Promise<Row[]> {
  const results = await rounds(STREAMED, 20);
  const what = 'Shim with frames, CPU added to the client and Codex per turn of 500 deltas, on Bun';
  return [
    againstOwnExport(what, added(results, 'shim', 'both'), added(results, 'own', 'both')),
    logCost('turn of 500 deltas', results),
  ];
}
