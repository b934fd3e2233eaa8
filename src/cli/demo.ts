import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Command } from 'commander';
import { pino } from 'pino';
import { findCodex, runDrill, surprises, surprisesWithRescue } from '../drill/drill.js';
import { SCALED_TIMERS, SCENARIOS, type ScenarioName } from '../drill/scenarios.js';
import type { Lookup } from '../store/lookup.js';
import { traceOf } from '../outputs/tracing/trace.js';
import { diagnose } from '../core/explain/diagnosis.js';
import { exitOnUserError, UserError } from '../user-error.js';
import { DEFAULT_PORT, drillJournals, flagOption, valueOption } from './options.js';
import { startService, stopOnSignal } from './serve.js';
import { styled, turnReport, turnTable } from './terminal.js';
import { port } from './values.js';

const STALLED_GROUP = 'family';
const OTHER_DRILLS: [ScenarioName, group: string][] = [
  ['healthy', 'family'],
  ['stall-recovers', 'work'],
  ['silent-sse', 'work'],
  ['upgrade-refused', 'research'],
  ['usage-limit', 'research'],
];

/** Prints what the service knows about the open turn, once a second. */
function narrate(lookup: Lookup): NodeJS.Timeout {
  return setInterval(() => {
    const [open] = lookup.list({ group: STALLED_GROUP, outcome: 'open', limit: 1 });
    if (open?.turn.kind === 'turn') console.log(`  ${diagnose(open.record).findings.join(' ')}`);
  }, 1000);
}

async function demo(options: { port: number; once?: boolean }): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), 'turnwatch-demo-'));
  process.on('exit', () => rmSync(data, { recursive: true, force: true }));
  const { silentAfterSeconds, idleTimeoutSeconds, turnTimeoutSeconds, ackTimeoutSeconds } = SCALED_TIMERS;
  const settings = {
    data,
    host: '127.0.0.1',
    port: options.port,
    nanoclaw: [],
    journals: [],
    allowedHost: [],
    telegramApi: '',
    silentAfter: silentAfterSeconds,
    retentionDays: 30,
  };
  const running = await startService(settings, pino({ level: 'warn' }), { receivers: [] });
  stopOnSignal(() => running.stop());
  const { lookup } = running.service;
  const codex = findCodex();
  const run = async (name: ScenarioName, group: string, rescue = false): Promise<void> => {
    const histories = await runDrill(SCENARIOS[name], {
      codex,
      journals: drillJournals(data),
      group,
      timers: SCALED_TIMERS,
      rescue,
    });
    const [surprise] = (rescue ? surprisesWithRescue : surprises)(SCENARIOS[name], histories);
    if (surprise) throw new UserError(`the ${name} drill did not go as it should: ${surprise}`);
  };

  console.log(`turnwatch is serving ${styled('underline', running.url)}`);
  console.log(
    `Real Codex runs against a stand-in on this machine. Its 300 s is scaled to ${idleTimeoutSeconds} s, and NanoClaw's 600 s to ${turnTimeoutSeconds} s.\n`,
  );
  for (const [name] of OTHER_DRILLS) console.log(`  ${name}: ${SCENARIOS[name].description}`);
  await Promise.all(OTHER_DRILLS.map(([name, group]) => run(name, group)));

  const ended = (): ReturnType<Lookup['list']> =>
    lookup.list({ limit: 100 }).filter(({ record }) => record.outcome !== 'open');
  /** Runs the stall, and waits until the service has read `total` turns in all. */
  const stall = async (rescue: boolean, total: number): Promise<void> => {
    const narrator = narrate(lookup);
    await run('silent-socket', STALLED_GROUP, rescue).finally(() => clearInterval(narrator));
    for (let tries = 0; ended().length < total && tries < 100; tries++) await pause(100);
  };
  const report = (found: ReturnType<Lookup['find']>): void =>
    console.log(
      `\n${turnReport(found.record, traceOf(lookup.withSubagents(found)))}\n\nThis turn's page: ${running.url}/turns/${found.record.id}`,
    );

  console.log(styled('bold', `\nNow ${SCENARIOS['silent-socket'].description}:`));
  const total = OTHER_DRILLS.length + SCENARIOS['silent-socket'].expected.length;
  await stall(false, total);
  console.log(`\n${turnTable(ended().map(({ record }) => record))}`);
  report(lookup.find('last-failed'));

  console.log(styled('bold', `\nThe same stall again, with rescue. Its 60 s is scaled to ${ackTimeoutSeconds} s:`));
  await stall(true, total + 1);
  report(ended()[0]!);
  console.log(`Metrics:          ${running.url}/metrics`);
  if (options.once) await running.stop();
  else console.log('Still serving. Press Ctrl-C to stop.');
}

await exitOnUserError(() =>
  new Command('npm run demo --')
    .addOption(valueOption('--port <number>', 'the port to serve on', port, DEFAULT_PORT))
    .addOption(flagOption('--once', 'exit when the drills are done'))
    .action(demo)
    .parseAsync(),
);
if (process.exitCode) process.exit();
