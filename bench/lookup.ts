import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BIN, folder, median, ms, output, percentile, serve, timed, whole, type Row, type Served } from './measure.js';
import { repeated } from './service.js';
import { LARGE_TURN, MODELS, Stock, VERSIONS } from './stock.js';

const LARGE = 1_000_000;

/** A trace backend that is down, so that the backlog stays. */
async function failingBackend(): Promise<string> {
  const server = createServer((_, response) => response.writeHead(503).end());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Every subset of the filters. Each filter goes through its values, so that common and rare ones meet. */
export function everyMix(stock: Stock): string[] {
  const at = (share: number): number => Math.floor(stock.turns * share);
  const time = (share: number): string => new Date(stock.timeOf(at(share))).toISOString();
  const prefixes = [1, 2, 4, 5, 7, 8].map((length) => stock.idOf(at(0.6)).slice(0, length));
  const filters = {
    id: [...prefixes, 'f'],
    group: ['group-0', 'GROUP-7', 'nobody'],
    outcome: ['completed', 'failure', 'timeout', 'crashed', 'open'],
    cause: ['idle_timeout', 'auth'],
    model: MODELS,
    version: VERSIONS,
    warning: ['no_reply', 'rerouted'],
    task: ['task-0-1', 'none'],
    transport: ['websocket', 'http'],
    since: [time(0), time(0.3)],
    until: [time(0.301), time(0.9)],
    sort: ['duration'],
  };
  const entries = Object.entries(filters);
  let seed = 1;
  const anyOf = (values: string[]): string => values[(seed = (seed * 48_271) % 2_147_483_647) % values.length]!;
  const queries = Array.from({ length: 2 ** entries.length }, (_, subset) =>
    entries.flatMap(([name, values], bit) => (subset & (1 << bit) ? `${name}=${anyOf(values)}` : [])).join('&'),
  );
  const fewFilters = queries.filter((query) => query.split('&').length <= 2);
  return [
    ...queries.map((query) => `/api/turns?${query}`),
    ...fewFilters.map((query) => `/?${query}`),
    ...['newest', 'duration'].map((sort) => `/api/turns?sort=${sort}&before=${stock.idOf(at(0.1))}`),
    ...prefixes.flatMap((prefix) =>
      ['', '?group=group-3', '?group=nobody'].map((scope) => `/api/turns/${prefix}${scope}`),
    ),
    '/api/turns/last-failed',
    '/api/turns/last-failed?group=nobody',
    '/metrics',
    '/healthz',
  ];
}

/** Each request is timed by the median of three, which leaves out the pauses of a shared machine. */
export async function slowestOf(service: Served, paths: string[]): Promise<{ path: string; took: number }[]> {
  const results: { path: string; took: number }[] = [];
  for (const path of paths)
    results.push({ path, took: median(await repeated(3, () => service.get(path, [404, 409]))) });
  return results.sort((a, b) => b.took - a.took);
}

function usualRequests(stock: Stock): [what: string, times: number, path: (index: number) => string][] {
  const some = (index: number): number => (index * 7919 * 131) % stock.turns;
  const id = (index: number): string => stock.idOf(some(index));
  const until = (index: number): string => `until=${new Date(stock.timeOf(some(index))).toISOString()}`;
  const outcome = (index: number): string => ['timeout', 'failure', 'completed', 'crashed'][index % 4]!;
  return [
    ['Lookup by id', 1000, (index) => `/api/turns/${id(index)}`],
    ['Lookup by a prefix of a trace id', 1000, (index) => `/api/turns/${id(index).replaceAll('-', '').slice(0, 22)}`],
    ['A page of 50 by group', 500, (index) => `/api/turns?group=${stock.groupOf(some(index))}&before=${id(index)}`],
    ['A page of 50 by outcome', 500, (index) => `/api/turns?outcome=${outcome(index)}&${until(index)}`],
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
}

interface Figures {
  usual: Map<string, number[]>;
  mixes: { path: string; took: number }[];
  starts: number[];
}

export async function measure(stock: Stock, data: string): Promise<Figures> {
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: await failingBackend() };
  const starts: number[] = [];
  for (let round = 0; round < 5; round++) {
    let started: Served | undefined;
    starts.push(await timed(async () => (started = await serve([], env, data))));
    await started!.stop();
  }
  const service = await serve([], env, data);
  const usual = new Map<string, number[]>();
  await repeated(200, (index) => service.get(`/api/turns?since=${index + 1}h`));
  for (const [what, times, path] of usualRequests(stock))
    usual.set(what, await repeated(times, (index) => service.get(path(index))));
  const mixes = await slowestOf(service, everyMix(stock));
  await service.stop();
  for (const [what, args] of [
    ['show', [stock.idOf(1)]],
    ['turns', ['--outcome', 'failure']],
  ] as const) {
    const run = (): Promise<string> => output(process.execPath, [BIN, what, ...args, '--data', data]);
    usual.set(`\`turnwatch ${what}\`, as a whole process`, await repeated(10, run));
  }
  return { usual, mixes, starts };
}

async function stockAndMeasure(turns: number): Promise<Figures> {
  const [stock, data] = [new Stock(turns), folder()];
  stock.writeTo(data);
  const figures = await measure(stock, data);
  rmSync(data, { recursive: true });
  return figures;
}

export async function lookup(): Promise<Row[]> {
  const [small, large] = [await stockAndMeasure(1000), await stockAndMeasure(LARGE)];
  const row = (what: string, figure: (figures: Figures) => number, limit?: number, label: string = ''): Row => ({
    what: `${what}, at ${whole(LARGE)} turns`,
    result: label + ms(figure(large)),
    baseline: `at 1,000 turns: ${ms(figure(small))}`,
    goal: limit ? { text: `under ${limit} ms`, met: figure(large) < limit } : undefined,
  });
  return [
    ...[...large.usual.keys()].map((what) =>
      /^(Lookup|A page)/.test(what)
        ? row(what, ({ usual }) => percentile(usual.get(what)!, 0.99), 10, 'p99 ')
        : row(what, ({ usual }) => median(usual.get(what)!), what.includes('show') ? 200 : undefined),
    ),
    row(`Slowest of ${whole(large.mixes.length)} mixes of filters and prefixes`, ({ mixes }) => mixes[0]!.took, 25),
    row('Start to listening', ({ starts }) => median(starts), 700),
  ];
}
