import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { sample } from '../test/support/exposition.js';
import { Journal } from '../test/support/journal.js';
import {
  folder,
  median,
  ms,
  percentile,
  serve,
  sink,
  timed,
  usageOf,
  whole,
  write,
  type Row,
  type Served,
} from './measure.js';

const DAY = 86_400_000;

/** A day-old process with `turns` turns, a third of them with tools, and a stall at the end of some. */
export function ordinaryJournal(turns: number, stalls: boolean): Journal {
  const journal = new Journal(Date.now() - DAY);
  for (let turn = 0; turn < turns; turn++) {
    journal.at(turn * 60).start();
    for (let call = 0; call < (turn % 3 === 0 ? 2 : 0); call++) journal.tool(`call_${call}`).toolDone(`call_${call}`);
    journal
      .at(turn * 60 + 3)
      .output()
      .at(turn * 60 + 4)
      .complete();
  }
  return stalls ? journal.stall() : journal;
}

export async function untilRead(service: Served, facts: number): Promise<number[]> {
  const scrapes: number[] = [];
  for (let read = 0; read < facts; await pause(50)) {
    let page = '';
    scrapes.push(await timed(async () => (page = await service.get('/metrics'))));
    read = sample(page, 'turnwatch_facts_total');
  }
  return scrapes;
}

export async function catchUp(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [files, turns] of [
    [500, 150],
    [10_000, 2],
  ] as const) {
    const journals = folder();
    let facts = 0;
    const paths = Array.from({ length: files }, (_, index) => {
      const journal = ordinaryJournal(turns, index % 20 === 0);
      facts += journal.facts.length - 1;
      return write(join(journals, `group-${index % 10}`, `${journal.run}.jsonl`), journal.text());
    });
    const parsing = await timed(() => {
      for (const path of paths) for (const line of readFileSync(path, 'utf8').split('\n')) if (line) JSON.parse(line);
    });
    const service = await serve(['--journals', journals]);
    let scrapes: number[] = [];
    const rate = facts / ((await timed(async () => (scrapes = await untilRead(service, facts)))) / 1000);
    await service.stop();
    const slowest = Math.max(...scrapes);
    rows.push({
      what: `Catching up on ${whole(facts)} facts in ${whole(files)} journals`,
      result: `${whole(rate)} facts a second; slowest scrape ${ms(slowest)}`,
      baseline: `reading and parsing them: ${whole(facts / (parsing / 1000))} a second`,
      goal: { text: 'a quarter of that; 100 ms', met: rate >= facts / (parsing / 1000) / 4 && slowest <= 100 },
    });
  }
  return rows;
}

export async function notice(): Promise<Row[]> {
  const [TURNS, SILENT_AFTER] = [1000, 12];
  const journals = folder();
  const arrivals: number[] = [];
  const webhook = await sink((body) =>
    arrivals.push(
      ...Array.from({ length: (JSON.parse(body.toString()) as { count?: number }).count ?? 1 }, () =>
        performance.now(),
      ),
    ),
  );
  const service = await serve(['--journals', journals, '--silent-after', String(SILENT_AFTER), '--webhook', webhook]);
  const thresholds: number[] = [];
  const heartbeats: NodeJS.Timeout[] = [];
  for (let index = 0; index < TURNS; index++, await pause(8)) {
    const [journal, began] = [new Journal().start(), performance.now()];
    const path = write(join(journals, `group-${index % 50}`, `${journal.run}.jsonl`), journal.text());
    thresholds.push(began + SILENT_AFTER * 1000);
    const beat = (): void =>
      appendFileSync(
        path,
        `${JSON.stringify(
          journal
            .at((performance.now() - began) / 1000)
            .add({ type: 'heartbeat' })
            .facts.at(-1),
        )}\n`,
      );
    heartbeats.push(setInterval(beat, 5000));
  }
  while (arrivals.length < TURNS) await pause(100);
  const home = await repeated(20, () => service.get('/'));
  for (const timer of heartbeats) clearInterval(timer);
  await service.stop();
  const lags = arrivals.map((arrival, index) => arrival - thresholds[index]!);
  const slowest = Math.max(...lags);
  return [
    {
      what: 'Threshold to notice, with 1,000 open turns',
      result: `median ${ms(median(lags))}, slowest ${ms(slowest)}`,
      goal: { text: 'within 2 s', met: slowest <= 2000 },
    },
    { what: 'Home page, with 1,000 open turns', result: ms(median(home)) },
  ];
}

export async function repeated(times: number, work: (index: number) => Promise<unknown>): Promise<number[]> {
  const durations: number[] = [];
  for (let index = 0; index < times; index++) durations.push(await timed(() => work(index)));
  return durations;
}

export async function scrape(): Promise<Row[]> {
  const journals = folder();
  const add = (group: number): number => {
    const journal = ordinaryJournal(5, true);
    write(join(journals, `group-${group}`, `${journal.run}.jsonl`), journal.text());
    return journal.facts.length - 1;
  };
  const facts = Array.from({ length: 50 }, (_, group) => add(group)).reduce((sum, count) => sum + count);
  const service = await serve(['--journals', journals]);
  await untilRead(service, facts);
  const series = (await service.get('/metrics')).split('\n').filter((line) => /^\w/.test(line)).length;
  const quiet = await repeated(200, () => service.get('/metrics'));
  const changed: number[] = [];
  for (let group = 0; group < 20; group++) {
    add(group);
    await pause(700);
    changed.push(await timed(() => service.get('/metrics')));
  }
  await service.stop();
  const worst = Math.max(percentile(quiet, 0.99), median(changed));
  return [
    {
      what: `Scrape, with 50 groups (${whole(series)} series)`,
      result: `${ms(median(quiet))}, p99 ${ms(percentile(quiet, 0.99))}; ${ms(median(changed))} after new turns`,
      goal: { text: 'under 20 ms', met: worst < 20 },
    },
  ];
}

export async function idle(): Promise<Row[]> {
  const SECONDS = 60;
  const endpoint = await sink(() => {});
  const cases = [
    [1000, 1, false],
    [1000, 1, true],
    [10_000, 5, false],
    [10_000, 5, true],
  ] as const;
  const services: Served[] = [];
  for (const [sessions, , exporting] of cases) {
    const root = folder();
    let facts = 0;
    for (let group = 0; group < 10; group++)
      write(
        join(root, `groups/${group}/container.json`),
        JSON.stringify({ agentGroupId: `ag-${group}`, groupName: `group-${group}`, provider: 'codex' }),
      );
    for (let session = 0; session < sessions; session++) {
      // Containers are killed when idle, so their journals are never closed, and each must be checked for ever.
      const journal = ordinaryJournal(1, false);
      write(
        join(root, `data/v2-sessions/ag-${session % 10}/sess-${session}/.turnwatch/${journal.run}.jsonl`),
        journal.text(),
      );
      facts += journal.facts.length - 1;
    }
    const service = await serve(['--nanoclaw', root], exporting ? { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint } : {});
    await untilRead(service, facts);
    services.push(service);
  }
  await pause(45_000);
  const before = services.map(({ pid }) => usageOf(pid));
  await pause(SECONDS * 1000);
  const rows = cases.map(([sessions, percent, exporting], index): Row => {
    const { cpuMs, rssMb } = usageOf(services[index]!.pid);
    const share = (cpuMs - before[index]!.cpuMs) / SECONDS / 10;
    return {
      what: `Idle service, ${whole(sessions)} session folders, export ${exporting ? 'on' : 'off'}`,
      result: `${share.toFixed(2)}% of a core, ${whole(rssMb)} MB`,
      goal: { text: `under ${percent}%, 120 MB`, met: share < percent && rssMb < 120 },
    };
  });
  await Promise.all(services.map((service) => service.stop()));
  return rows;
}
