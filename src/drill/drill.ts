import { spawn } from 'node:child_process';
import { accessSync, constants, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { parseFact } from '../journal/parse.js';
import { packagePath } from '../package.js';
import { observeChild } from '../shim/child.js';
import { codexFrameLogEnv } from '../shim/log-env.js';
import { Session } from '../shim/session.js';
import { History } from '../core/turns/history.js';
import { isMissing } from '../core/turns/turn.js';
import { BadValue, UserError } from '../user-error.js';
import { Client } from './client.js';
import { makeOfflineHome, type OfflineHome } from './offline-home.js';
import { ANSWER, type Scenario, type Timers } from './scenarios.js';
import { startStandIn, type StandIn } from './stand-in.js';

export interface DrillOptions {
  codex: string;
  journals: string;
  group: string;
  timers: Timers;
  /** Called as the scenario's first turn starts. */
  started?(): void;
}

/** The Codex that was asked for, or the one on PATH, or in a checkout the one that the tests use. */
export function findCodex(given: string = 'codex'): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), packagePath('node_modules/.bin')];
  for (const candidate of given.includes('/') ? [given] : folders.map((folder) => join(folder, given))) {
    try {
      accessSync(candidate, constants.X_OK);
      return resolve(candidate);
    } catch {
      // The next folder may have it.
    }
  }
  throw new BadValue(
    `a drill needs Codex, and ${given} was not found. Run "npm install -g @openai/codex", or give --codex`,
  );
}

/** What must be done if the process is told to exit in the middle of a drill. */
const unfinished = new Set<() => void>();
process.on('exit', () => [...unfinished].reverse().forEach((finish) => finish()));

/** One process, one turn, as NanoClaw would run it. Returns the thread and what the journal says. */
async function query(
  options: DrillOptions,
  home: OfflineHome,
  resume: string | undefined,
  meanwhile?: (client: Client) => Promise<void>,
): Promise<{ thread: string; history: History }> {
  const { turnTimeoutSeconds, silentAfterSeconds } = options.timers;
  const child = spawn(options.codex, ['app-server', '--listen', 'stdio://'], {
    cwd: home.path,
    env: { ...home.env, ...codexFrameLogEnv },
  });
  const session = new Session({ folder: join(options.journals, options.group), shim: 'library', turnTimeoutSeconds });
  observeChild(child, session);
  const client = new Client(child);
  const abort = (): void => {
    session.observe((observer) => observer.note({ type: 'verdict', verdict: 'abort' }));
    child.kill();
  };
  unfinished.add(abort);
  let thread: string;
  try {
    thread = await client.open(home.path, resume);
    const turn = client.turn('This is a drill.', turnTimeoutSeconds * 1000);
    // If the turn ends first, the follow-up fails, and the check of the record says so.
    meanwhile?.(client).catch(() => {});
    if ((await turn) === 'timeout')
      session.observe((observer) => observer.note({ type: 'verdict', verdict: 'timeout' }));
  } catch (error) {
    throw new UserError(`the drill could not run: ${(error as Error).message}`);
  } finally {
    unfinished.delete(abort);
    await client.stop();
  }
  const history = new History(options.group, silentAfterSeconds * 1000);
  for (const fact of readFileSync(session.file.path, 'utf8')
    .split('\n')
    .flatMap((line) => parseFact(line) ?? []))
    history.add(fact);
  return { thread, history };
}

async function steerOnceStuck(client: Client, standIn: StandIn, timers: Timers): Promise<void> {
  // Any sooner, and Codex would send the follow-up along with the prompt.
  await Promise.all([standIn.firstRequest, pause(timers.steerAtSeconds * 1000, undefined, { ref: false })]);
  await client.steer('Are you still there?');
}

/** Runs real Codex against the stand-in, and returns the history of each process. */
export async function runDrill(scenario: Scenario, options: DrillOptions): Promise<History[]> {
  const { idleTimeoutSeconds } = options.timers;
  try {
    mkdirSync(join(options.journals, options.group), { recursive: true });
  } catch (error) {
    throw new BadValue(`cannot write journals in ${options.journals} (${(error as NodeJS.ErrnoException).code})`);
  }
  // Codex waits 15 s for its warm-up whatever the idle timeout, so that wait does not scale.
  const script = { ...scenario.script, silentWarmup: scenario.script.silentWarmup && idleTimeoutSeconds === undefined };
  const standIn = await startStandIn(script);
  const home = makeOfflineHome({
    standInUrl: standIn.url,
    idleTimeoutMs: idleTimeoutSeconds && idleTimeoutSeconds * 1000,
    websockets: scenario.websockets,
  });
  const removeHome = (): void => home.remove();
  unfinished.add(removeHome);
  try {
    const first = await query(options, home, undefined, async (client) => {
      options.started?.();
      if (scenario.steers) await steerOnceStuck(client, standIn, options.timers);
    });
    if (!scenario.resumes) return [first.history];
    Object.assign(script, { replies: [ANSWER], silentWarmup: false });
    return [first.history, (await query(options, home, first.thread)).history];
  } finally {
    standIn.close();
    unfinished.delete(removeHome);
    removeHome();
  }
}

/** How the record differs from what the scenario should leave. */
export function surprises(scenario: Scenario, histories: History[]): string[] {
  const records = histories.flatMap((history) => history.records);
  const describe = ({ outcome, cause, hiddenRetries }: Scenario['expected'][number]): string =>
    `${outcome}, cause ${cause}, ${hiddenRetries} hidden retries`;
  const actual = records
    .map((record) => describe({ ...record, hiddenRetries: record.retries.filter(({ hidden }) => hidden).length }))
    .join('; then ');
  const expected = scenario.expected.map(describe).join('; then ');
  return [
    ...(actual === expected ? [] : [`expected ${expected}, but saw ${actual}`]),
    ...(!scenario.steers || records[0]?.steers.some(isMissing)
      ? []
      : ['expected the follow-up to be lost or unanswered']),
  ];
}
