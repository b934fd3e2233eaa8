import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCodex } from '../src/drill/drill.js';
import { makeOfflineHome } from '../src/drill/offline-home.js';
import { startStandIn, type Reply } from '../src/drill/stand-in.js';
import { fields, list } from '../src/json.js';
import { codexFrameLogEnv } from '../src/shim/log-env.js';
import { answered, broken } from '../test/support/promise/judge.js';
import { CHILD_PROMPT, type Model, type Plan } from '../test/support/promise/model.js';
import { runSchedule, type World } from '../test/support/promise/run.js';
import { IDLE_TIMEOUT, scheduleOf } from '../test/support/promise/schedule.js';
import { entriesOf, storedHistory, type Entry } from '../test/support/stored-history.js';
import { folder, whole, type Row } from './measure.js';

const { PROMISE_SEEDS = '1-1000', PROMISE_AT_ONCE = '8', PROMISE_CODEX = '' } = process.env;
/** NanoClaw's 600 s become 6 s. */
const MS_PER_SECOND = 10;
const RECONNECT_MS = 60;
/** On a busy machine, a frame can take this long to reach the shim through Codex's log. */
const CROSSING_MS = 250;

function replyFor({ thinkMs: afterMs, next }: Plan, commandLog: string, child: string): Reply {
  if (next === 'drop') return { kind: 'drop' };
  if ('status' in next) return { kind: 'error', status: next.status, error: { message: 'scheduled fault' } };
  if ('answer' in next) return { kind: 'answer', text: next.answer, afterMs };
  const call = { kind: 'call', callId: next.call, afterMs } as const;
  if (next.does === 'command')
    return { ...call, tool: 'exec_command', arguments: { cmd: `echo ${next.call} >>${commandLog}`, login: false } };
  const args = next.does === 'spawn' ? { message: CHILD_PROMPT } : { targets: [child] };
  return { ...call, namespace: 'multi_agent_v1', tool: `${next.does}_agent`, arguments: args };
}

async function realWorld(model: Model, codex: string): Promise<World> {
  /** A request on a WebSocket has only what is new since the response that it names. */
  const historyAfter = new Map<unknown, Entry[]>();
  let child = '';
  const choose = (body: string, id: string): Reply => {
    const request = fields(JSON.parse(body));
    const before = historyAfter.get(request.previous_response_id) ?? [];
    const history = [...before, ...list(request.input).flatMap((item) => entriesOf(fields(item)))];
    child = /agent_id\\":\\"([\w-]+)/.exec(body)?.[1] ?? child;
    const plan = model.plan(history);
    if (!plan) return { kind: 'silence' };
    const { next } = plan;
    historyAfter.set(id, next === 'drop' || 'status' in next ? history : [...history, next]);
    return { kind: 'late', ms: plan.ackMs, reply: replyFor(plan, commandLog, child) };
  };
  const standIn = await startStandIn({ replies: [], choose });
  const home = makeOfflineHome({ standInUrl: standIn.url, idleTimeoutMs: IDLE_TIMEOUT * MS_PER_SECOND });
  const commandLog = join(home.path, 'commands');
  const children: ChildProcess[] = [];
  return {
    cwd: home.path,
    spawn() {
      const env = { ...home.env, ...codexFrameLogEnv };
      children.push(spawn(codex, ['app-server', '--listen', 'stdio://'], { cwd: home.path, env }));
      return children.at(-1)!;
    },
    async finish() {
      const running = children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
      const late = setTimeout(() => running.forEach((process) => process.kill('SIGKILL')), 5000);
      await Promise.all(running.map((process) => once(process, 'exit')));
      clearTimeout(late);
      const commands = existsSync(commandLog) ? readFileSync(commandLog, 'utf8').trim().split('\n') : [];
      const history = storedHistory(home.env.CODEX_HOME!);
      standIn.close();
      home.remove();
      return { history, commands };
    },
  };
}

/** A SIGKILL must reach Codex itself, and not only its npm launcher. */
function binaryBehind(launcher: string): string {
  const packages = join(launcher, '../../@openai');
  const found = (existsSync(packages) ? readdirSync(packages, { recursive: true, encoding: 'utf8' }) : []).find(
    (path) => /vendor\/[^/]+\/(bin|codex)\/codex$/.test(path),
  );
  return found ? join(packages, found) : launcher;
}

/** Rescue's promise against real Codex. PROMISE_CODEX lists versions' paths, parted by colons, which take turns. */
export async function rescuePromise(): Promise<Row[]> {
  const codices = PROMISE_CODEX.split(':').map((given) => binaryBehind(findCodex(given || undefined)));
  const seeds = PROMISE_SEEDS.split(',').flatMap((range) => {
    const [from = 1, to = from] = range.split('-').map(Number);
    return Array.from({ length: to - from + 1 }, (_, index) => from + index);
  });
  const totals = { schedules: 0, broken: 0, on: 0, off: 0, messages: 0, reconnects: 0, requeued: 0 };

  async function runSeed(seed: number): Promise<void> {
    process.env.TURNWATCH_JOURNALS = folder();
    const schedule = scheduleOf(seed, RECONNECT_MS / MS_PER_SECOND);
    const world = (model: Model): Promise<World> => realWorld(model, codices[seed % codices.length]!);
    const [on, off] = await Promise.all([
      runSchedule(schedule, world, { msPerSecond: MS_PER_SECOND }),
      runSchedule(schedule, world, { msPerSecond: MS_PER_SECOND, rules: [] }),
    ]);
    const breaches = broken(on, off, CROSSING_MS);
    const acts = (kind: string): number =>
      on.facts.filter((fact) => fact.type === 'rescued' && fact.kind === kind).length;
    totals.schedules++;
    totals.messages += on.messages.length;
    totals.on += answered(on).size;
    totals.off += answered(off).size;
    totals.reconnects += acts('reconnected');
    totals.requeued += acts('requeued');
    totals.broken += Number(breaches.length > 0);
    if (breaches.length > 0) console.error(JSON.stringify({ seed, breaches, schedule, on, off }));
    if (totals.schedules % 25 === 0) console.error(JSON.stringify(totals));
  }

  await Promise.all(
    Array.from({ length: Number(PROMISE_AT_ONCE) }, async () => {
      for (let seed; (seed = seeds.shift());) await runSeed(seed);
    }),
  );
  return [
    {
      what: `Rescue's promise on real Codex: schedules that broke it, of ${whole(totals.schedules)}`,
      result: `${totals.broken}, with ${whole(totals.reconnects)} reconnects and ${whole(totals.requeued)} follow-ups requeued`,
      goal: { text: 'none', met: totals.broken === 0 },
    },
    {
      what: `Messages answered in them, of ${whole(totals.messages)}`,
      result: whole(totals.on),
      baseline: `${whole(totals.off)} without rescue`,
    },
  ];
}
