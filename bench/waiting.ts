import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Queue } from '../test/support/nanoclaw-queue.js';
import {
  BIN,
  folder,
  median,
  ms,
  output,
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

const SESSIONS = 10_000;
const GROUPS = 10;

const sessionIn = (root: string, index: number): string =>
  join(root, `data/v2-sessions/ag-${index % GROUPS}/sess-${index}`);

/** An install in which each session has real queues, and every `stuckEvery`-th a message that NanoClaw gave up on. */
function install(stuckEvery: number): string {
  const root = folder();
  for (let group = 0; group < GROUPS; group++) {
    const config = { agentGroupId: `ag-${group}`, groupName: `group-${group}`, provider: 'claude' };
    write(join(root, `groups/${group}/container.json`), JSON.stringify(config));
  }
  const [answered, stuck] = [new Queue(folder()), new Queue(folder())];
  for (const queue of [answered, stuck])
    for (let sent = 0; sent < 5; sent++) queue.send('hello', { status: 'completed' });
  stuck.send('hello', { status: 'failed' });
  for (let index = 0; index < SESSIONS; index++)
    cpSync(((index + 1) % stuckEvery === 0 ? stuck : answered).folder, sessionIn(root, index), { recursive: true });
  return root;
}

async function untilListed(service: Served, count: number): Promise<void> {
  while ((JSON.parse(await service.get('/api/waiting')) as unknown[]).length < count) await pause(500);
}

async function repeated(times: number, work: () => unknown): Promise<number[]> {
  const durations: number[] = [];
  while (durations.length < times) durations.push(await timed(work));
  return durations;
}

export async function waiting(): Promise<Row[]> {
  const data = folder();
  const service = await serve(['--nanoclaw', install(11)], {}, data);
  const count = Math.floor(SESSIONS / 11);
  const firstRead = await timed(() => untilListed(service, count));
  const api = percentile(await repeated(200, () => service.get('/api/waiting')), 0.99);
  const command = median(await repeated(15, () => output(process.execPath, [BIN, 'waiting', '--data', data])));
  const node = median(await repeated(15, () => output(process.execPath, ['-e', ''])));
  await pause(45_000);
  const before = usageOf(service.pid);
  await pause(30_000);
  const { cpuMs, rssMb } = usageOf(service.pid);
  const share = (cpuMs - before.cpuMs) / 300;
  await service.stop();
  const among = `${whole(count)} messages in ${whole(SESSIONS)} sessions`;
  return [
    { what: `First read of the queues of ${whole(SESSIONS)} sessions`, result: `${(firstRead / 1000).toFixed(1)} s` },
    { what: `\`/api/waiting\`, with ${among}`, result: `p99 ${ms(api)}`, goal: { text: 'under 25 ms', met: api < 25 } },
    {
      what: `\`turnwatch waiting\`, as a whole process, with ${among}`,
      result: ms(command),
      baseline: `Node alone: ${ms(node)}`,
      goal: { text: 'under 200 ms', met: command < 200 },
    },
    {
      what: `Idle service, ${whole(SESSIONS)} sessions with queues`,
      result: `${share.toFixed(2)}% of a core, ${whole(rssMb)} MB`,
      goal: { text: 'under 5%, 120 MB', met: share < 5 && rssMb < 120 },
    },
  ];
}

/** The threshold is short on purpose. With the default, a message is found long before it is overdue. */
export async function queued(): Promise<Row[]> {
  const THRESHOLD_MS = 10_000;
  const root = install(Infinity);
  const toldAt = new Map<string, number>();
  const webhook = await sink((body) => {
    const { kind, group } = JSON.parse(body.toString()) as { kind: string; group: string };
    if (kind === 'not_picked_up' && !toldAt.has(group)) toldAt.set(group, Date.now());
  });
  const service = await serve([
    '--nanoclaw',
    root,
    '--webhook',
    webhook,
    '--follow-up-after',
    `${THRESHOLD_MS / 1000}`,
  ]);
  await pause(30_000);
  const sentAt = new Map<string, number>();
  for (let group = 0; group < GROUPS; group++) {
    new Queue(sessionIn(root, group * 1001)).send('hello');
    sentAt.set(`group-${group}`, Date.now());
    await pause(2300);
  }
  for (let waited = 0; toldAt.size < GROUPS && waited < 120; waited++) await pause(500);
  await service.stop();
  const delays = [...sentAt].map(([group, at]) => ((toldAt.get(group) ?? Infinity) - at - THRESHOLD_MS) / 1000);
  const slowest = Math.max(...delays);
  return [
    {
      what: `A queued message's threshold to its notice, with ${whole(SESSIONS)} sessions`,
      result: `median ${median(delays).toFixed(1)} s, slowest ${slowest.toFixed(1)} s`,
      goal: { text: 'within 20 s', met: slowest <= 20 },
    },
  ];
}
