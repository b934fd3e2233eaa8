import { rmSync } from 'node:fs';
import { Database } from '../src/store/database.js';
import { createRun, saveTurn } from '../src/store/runs.js';
import { History } from '../src/core/turns/history.js';
import { digest, withDashes } from '../src/core/turns/ids.js';
import type { Turn } from '../src/core/turns/turn.js';
import { Journal } from '../test/support/journal.js';
import { BIN, folder, median, ms, output, percentile, serve, whole, type Row } from './measure.js';
import { repeated } from './service.js';

const SPREAD_MS = 29 * 86_400_000;
const BEGAN = Date.now() - SPREAD_MS;
const LARGE_TURN = '00000000-0000-7000-8000-000000005000';

function turnOf(script: (journal: Journal) => Journal): Turn {
  const history = new History('', 300_000);
  for (const fact of script(new Journal()).facts) history.add(fact);
  return history.turns[0]!.turn;
}

/** Like Codex's ids, these begin with their time. */
function idOf(kind: string, index: number, turns: number): string {
  return withDashes(
    Math.round(BEGAN + (index / turns) * SPREAD_MS)
      .toString(16)
      .padStart(12, '0') + digest(kind, index),
  );
}

/** Writes turns straight into a store: 50 groups, 29 days, 2% stalls and 1% failed sign-ins. */
function stock(turns: number): string {
  const good = turnOf((journal) => journal.start().at(1).tool().at(2).toolDone().at(3).complete());
  const stalled = turnOf((journal) => journal.stall());
  const refused = turnOf((journal) => journal.start().error('auth', true).stop());
  const large = turnOf((journal) => {
    journal.start();
    for (let call = 1; call <= 1666; call++)
      journal
        .at(call / 4)
        .tool()
        .at(call / 4 + 0.1)
        .toolDone();
    return journal.complete();
  });
  const data = folder();
  const database = Database.openForWriting(data);
  for (let first = 0; first < turns; first += 1000) {
    database.transaction(() => {
      const run = createRun(database, 'bench', String(first), '');
      for (let index = first; index < first + 1000; index++) {
        const kind = index % 49 === 0 ? stalled : index % 97 === 0 ? refused : good;
        const startedAt = Math.round(BEGAN + (index / turns) * SPREAD_MS);
        const own = {
          serial: index,
          id: idOf('turn', index, turns),
          threadId: idOf('thread', index - (index % 20), turns),
          startedAt,
        };
        saveTurn(database, run, { ...kind, ...own, group: `group-${Math.floor(index / 20) % 50}` }, 0);
      }
      if (first === 0)
        saveTurn(database, run, { ...large, serial: -1, id: LARGE_TURN, group: 'group-0', startedAt: BEGAN }, 0);
    });
  }
  database.close();
  return data;
}

async function measure(turns: number): Promise<Map<string, number[]>> {
  const data = stock(turns);
  const service = await serve([], {}, data);
  const some = (index: number): number => (index * 7919 * 131) % turns;
  const id = (index: number): string => idOf('turn', some(index), turns);
  const until = (index: number): string => `until=${new Date(BEGAN + (some(index) / turns) * SPREAD_MS).toISOString()}`;
  const requests: [string, number, (index: number) => string][] = [
    ['Lookup by id', 1000, (index) => `/api/turns/${id(index)}`],
    ['Lookup by a prefix of a trace id', 1000, (index) => `/api/turns/${id(index).replaceAll('-', '').slice(0, 22)}`],
    [
      'A page of 50 by group',
      500,
      (index) =>
        `/api/turns?group=group-${index % 50}&before=${idOf('turn', turns - 1000 + (index % 50) * 20 + 19, turns)}`,
    ],
    [
      'A page of 50 by outcome',
      500,
      (index) => `/api/turns?outcome=${['timeout', 'failure', 'completed', 'crashed'][index % 4]}&${until(index)}`,
    ],
    ['A page of 50 by time', 500, (index) => `/api/turns?${until(index)}`],
    [
      'A page of 50 by group and cause',
      500,
      (index) => `/api/turns?group=group-${index % 50}&cause=auth&${until(index)}`,
    ],
    ['Home page', 100, () => '/'],
    ["A turn's page", 200, (index) => `/turns/${id(index)}`],
    ["A turn's page, 5,000 spans", 20, () => `/turns/${LARGE_TURN}`],
  ];
  const results = new Map<string, number[]>();
  await repeated(200, (index) => service.get(`/api/turns?${until(index + 5000)}`));
  for (const [what, times, path] of requests)
    results.set(what, await repeated(times, (index) => service.get(path(index))));
  await service.stop();
  results.set(
    '`turnwatch show`, as a whole process',
    await repeated(20, (index) => output(process.execPath, [BIN, 'show', id(index), '--data', data])),
  );
  rmSync(data, { recursive: true });
  return results;
}

export async function lookup(): Promise<Row[]> {
  const LARGE = 1_000_000;
  const [small, large] = [await measure(1000), await measure(LARGE)];
  return [...large].map(([what, durations]) => {
    const isQuery = /^(Lookup|A page)/.test(what);
    const figure = (values: number[]): number => (isQuery ? percentile(values, 0.99) : median(values));
    const limit = isQuery ? 10 : what.includes('show') ? 200 : undefined;
    return {
      what: `${what}, at ${whole(LARGE)} turns`,
      result: `${isQuery ? 'p99 ' : ''}${ms(figure(durations))}`,
      baseline: `at 1,000 turns: ${ms(figure(small.get(what)!))}`,
      goal: limit ? { text: `under ${limit} ms`, met: figure(durations) < limit } : undefined,
    };
  });
}
