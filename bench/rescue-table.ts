import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, openSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCodex } from '../src/drill/drill.js';
import { Queue } from '../test/support/nanoclaw-queue.js';
import { playScene, SCENES, type Scene } from '../test/support/rescue-table.js';
import { BIN, BUN, folder, output, type Row } from './measure.js';

const { NANOCLAW, TEST_CODEX, RESCUE_SCENES = '' } = process.env;
const RUNNER = 'container/agent-runner';

/** A copy of the agent runner with the shim installed. Its one change is that /workspace can be any folder. */
async function installed(nanoclaw: string, options: string[]): Promise<string> {
  const root = folder();
  const source = join(root, RUNNER, 'src');
  cpSync(join(nanoclaw, RUNNER, 'src'), source, { recursive: true });
  symlinkSync(join(nanoclaw, RUNNER, 'node_modules'), join(root, RUNNER, 'node_modules'));
  for (const name of readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.ts'),
  )) {
    const code = readFileSync(join(source, name), 'utf8');
    writeFileSync(join(source, name), code.replaceAll("= '/workspace/", "= process.env.WORKSPACE + '/"));
  }
  await output(process.execPath, [BIN, 'install', root, ...options]);
  return root;
}

function newSession(): Queue {
  const queue = new Queue(folder());
  mkdirSync(join(queue.folder, 'agent'));
  writeFileSync(join(queue.folder, 'agent/container.json'), JSON.stringify({ provider: 'codex', model: 'gpt-5.5' }));
  for (const statement of [
    'CREATE TABLE destinations (name, display_name, type, channel_type, platform_id, agent_group_id)',
    "INSERT INTO destinations VALUES ('chat', 'chat', 'channel', 'telegram', 'chat-1', NULL)",
    'CREATE TABLE session_routing (id, channel_type, platform_id, thread_id)',
  ])
    queue.sql(queue.inbound, statement);
  return queue;
}

async function play(scene: Scene, root: string): Promise<string> {
  const queue = newSession();
  let runner: ChildProcess | undefined;
  const killAtExit = (): unknown => runner && process.kill(-runner.pid!, 'SIGKILL');
  process.setMaxListeners(0).on('exit', killAtExit);
  const { replies, requests, history, commands } = await playScene(scene, {
    queue,
    codex: findCodex(TEST_CODEX),
    msPerSecond: 1000,
    start(env) {
      // NanoClaw rewrites $HOME/.codex/config.toml, so HOME must not be where Codex has its offline configuration.
      const own = { HOME: queue.folder, WORKSPACE: queue.folder, TURNWATCH_JOURNALS: join(queue.folder, '.turnwatch') };
      const log = openSync(join(queue.folder, 'runner.log'), 'a');
      runner = spawn(BUN, [join(root, RUNNER, 'src/index.ts')], {
        env: { ...env, ...own },
        stdio: ['ignore', log, log],
        detached: true,
      });
    },
    async kill() {
      const gone = runner && once(runner, 'exit');
      killAtExit();
      runner = undefined;
      await gone;
    },
  });
  const told = replies.map(({ seconds, text }) => `"${text.slice(0, 50)}" at ${seconds.toFixed(1)} s`).join(', then ');
  return `${told}; ${requests} requests, ${commands.length} commands; history: ${history.join(' ')}`;
}

/** Rescue's table on the real timers, in a real NanoClaw's agent runner. All scenes run at once, for 12 minutes. */
export async function rescueTable(): Promise<Row[]> {
  if (!NANOCLAW)
    throw new Error(`Set NANOCLAW to a NanoClaw 2.2 with the Codex provider, and its ${RUNNER}/node_modules`);
  // The copy has whatever that NanoClaw's operator chose, so every choice is made anew.
  const everyRule = ['--rescue', '--ack-timeout', '60', '--leave-out', 'none'];
  const roots = [await installed(NANOCLAW, everyRule), await installed(NANOCLAW, ['--no-rescue'])];
  const scenes = Object.entries<Scene>(SCENES).filter(([name]) => new RegExp(RESCUE_SCENES).test(name));
  return Promise.all(
    scenes.map(async ([what, scene], index) => {
      // Not all at the same instant, so that one start-up does not slow another.
      await new Promise((resolve) => setTimeout(resolve, index * 5000));
      const [result, baseline] = await Promise.all(roots.map((root) => play(scene, root)));
      console.error(`${what}\n  with rescue: ${result}\n  without: ${baseline}`);
      return { what, result: result!, baseline };
    }),
  );
}
