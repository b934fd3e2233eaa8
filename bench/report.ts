import { COUNTS, packTurn, type Count } from '../src/core/trends/measures.js';
import { Database } from '../src/store/database.js';
import { Groups } from '../src/store/groups.js';
import { addToRollups } from '../src/store/trends/rollups.js';
import type { DatedSample } from '../src/store/trends/samples.js';
import { DAY_MS } from '../src/time-units.js';
import { BIN, folder, median, ms, output, serve, timed, type Row } from './measure.js';
import { MODELS, VERSIONS } from './stock.js';

const TURNS_A_YEAR = 1_000_000;
const GROUPS = 50;
const BATCH = 20_000;
const CAUSES = ['idle_timeout', 'server_error', 'auth', 'busy', 'disconnected'];
const NO_COUNTS = Object.fromEntries(COUNTS.map((count) => [count, 0])) as Record<Count, number>;

/** Times spread evenly over orders of magnitude, which fills more buckets than real turns do. */
function sampleAt(index: number, now: number): DatedSample {
  const spread = (least: number, most: number): number => Math.round(least * (most / least) ** Math.random());
  const group = Math.floor(Math.random() * GROUPS);
  const failures = Number(Math.random() < 0.03);
  const tokens = { inputTokens: spread(2000, 200_000), cachedTokens: 1000, outputTokens: spread(20, 5000) };
  return {
    startedAt: now - Math.round((index / TURNS_A_YEAR) * 365 * DAY_MS),
    labels: {
      group: `group-${group}`,
      cause: failures ? CAUSES[index % CAUSES.length]! : '',
      model: MODELS[group % MODELS.length]!,
      version: VERSIONS[Math.floor((index / TURNS_A_YEAR) * VERSIONS.length) % VERSIONS.length]!,
      transport: group % 2 ? 'http' : 'websocket',
      task: index % 10 === 3 ? `task-${group}` : '',
    },
    measures: packTurn(
      { ...NO_COUNTS, ...tokens, turns: 1, asked: 1, answered: 1 - failures, failures },
      {
        turn: spread(1000, 600_000),
        startup: spread(100, 3000),
        acknowledgement: spread(200, 2000),
        model: spread(500, 90_000),
        tools: spread(50, 200_000),
      },
    ),
  };
}

/** Two years of rollups, so that a year has a whole year before it. */
function stock(): string {
  const [data, now] = [folder(), Date.now()];
  const database = Database.openForWriting(data);
  for (let group = 0; group < GROUPS; group++) new Groups(database).see(`group-${group}`, `group-${group}`);
  for (let first = 0; first < 2 * TURNS_A_YEAR; first += BATCH) {
    const samples = Array.from({ length: BATCH }, (_, index) => sampleAt(first + index, now));
    database.transaction(() => addToRollups(database, samples));
  }
  database.close();
  return data;
}

export async function report(): Promise<Row[]> {
  const data = stock();
  const service = await serve([], {}, data);
  const medianOf = async (work: () => Promise<unknown>, times: number): Promise<number> => {
    const taken: number[] = [];
    for (let round = 0; round < times; round++) taken.push(await timed(work));
    return median(taken);
  };
  const get = (path: string): Promise<number> => medianOf(() => service.get(path), 21);
  const rows: Row[] = [];
  for (const [period, since] of [
    ['A year', '365d'],
    ['30 days', '30d'],
  ] as const) {
    const taken: number[] = [];
    for (const by of ['day', 'group', 'cause', 'model', 'version', 'transport', 'task'])
      taken.push(await get(`/api/report?since=${since}&by=${by}`));
    const slowest = Math.max(...taken);
    rows.push({
      what: `Report on ${period.toLowerCase()}, at 1,000,000 turns a year, slowest breakdown`,
      result: `${ms(slowest)}; the page ${ms(await get(`/report?since=${since}`))}`,
      baseline: `one group: ${ms(await get(`/api/report?since=${since}&group=group-7`))}`,
      goal: { text: 'under 50 ms', met: slowest < 50 },
    });
  }
  const command = (): Promise<string> => output(process.execPath, [BIN, 'report', '--since', '365d', '--data', data]);
  rows.push({ what: '`turnwatch report` on that year, as a whole process', result: ms(await medianOf(command, 7)) });
  await service.stop();
  return rows;
}
