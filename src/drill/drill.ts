import { accessSync, constants, mkdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { History } from '../core/turns/history.js';
import { isMissing } from '../core/turns/turn.js';
import { packagePath } from '../package.js';
import { BadValue } from '../user-error.js';
import { makeOfflineHome } from './offline-home.js';
import type { Query } from './provider.js';
import { runQuery, unfinished, type DrillOptions } from './query.js';
import type { Scenario, Timers } from './scenarios.js';
import { startStandIn, type StandIn } from './stand-in.js';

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

async function steerOnceStuck(query: Query, standIn: StandIn, timers: Timers): Promise<void> {
  // Any sooner, and Codex would send the follow-up along with the prompt.
  await Promise.all([standIn.firstRequest, pause(timers.steerAtSeconds * 1000, undefined, { ref: false })]);
  query.push('Are you still there?');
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
    const first = await runQuery(options, home, undefined, (query) => {
      options.started?.();
      if (scenario.steers) void steerOnceStuck(query, standIn, options.timers);
    });
    if (!scenario.resumes || options.rescue) return [first.history];
    return [first.history, (await runQuery(options, home, first.thread)).history];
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
    ...(scenario.acknowledged === undefined || records[0]?.stalls[0]?.acknowledged === scenario.acknowledged
      ? []
      : [`expected a stall on a request that was ${scenario.acknowledged ? '' : 'never '}acknowledged`]),
    ...(!scenario.steers || records[0]?.steers.some(isMissing)
      ? []
      : ['expected the follow-up to be lost or unanswered']),
  ];
}

/** How the record differs from what the scenario should leave with rescue. */
export function surprisesWithRescue({ rescued, expected, steers }: Scenario, histories: History[]): string[] {
  const records = histories.flatMap((history) => history.records);
  const { outcome, by } = rescued ?? { outcome: expected[0]!.outcome };
  const [record] = records;
  const actual = records.map((each) => each.outcome).join('; then ');
  return [
    ...(actual === outcome ? [] : [`expected ${outcome}, but saw ${actual}`]),
    ...(!by || record?.rescues.some(({ kind }) => kind === by) ? [] : [`expected the rescue ${by}`]),
    ...(!steers || outcome !== 'completed' || record?.steers[0]?.fate === 'answered'
      ? []
      : ['expected the follow-up to be answered']),
  ];
}
