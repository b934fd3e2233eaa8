import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Command } from 'commander';
import { pino } from 'pino';
import { findCodex, runDrill, surprises } from '../drill/drill.js';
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
  const { silentAfterSeconds, idleTimeoutSeconds, turnTimeoutSeconds } = SCALED_TIMERS;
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
  const run = async (name: ScenarioName, group: string): Promise<void> => {
    const histories = await runDrill(SCENARIOS[name], {
      codex,
      journals: drillJournals(data),
      group,
      timers: SCALED_TIMERS,
    });
    const [surprise] = surprises(SCENARIOS[name], histories);
    if (surprise) throw new UserError(`the ${name} drill did not go as it should: ${surprise}`);
  };

  console.log(`turnwatch is serving ${styled('underline', running.url)}`);
  console.log(
    `Real Codex runs against a stand-in on this machine. Its 300 s is scaled to ${idleTimeoutSeconds} s, and NanoClaw's 600 s to ${turnTimeoutSeconds} s.\n`,
  );
  for (const [name] of OTHER_DRILLS) console.log(`  ${name}: ${SCENARIOS[name].description}`);
  await Promise.all(OTHER_DRILLS.map(([name, group]) => run(name, group)));

  console.log(styled('bold', `\nNow ${SCENARIOS['silent-socket'].description}:`));
  const narrator = narrate(lookup);
  await run('silent-socket', STALLED_GROUP).finally(() => clearInterval(narrator));
  const total = OTHER_DRILLS.length + SCENARIOS['silent-socket'].expected.length;
  const ended = (): ReturnType<Lookup['list']> =>
    lookup.list({ limit: 100 }).filter(({ record }) => record.outcome !== 'open');
  for (let tries = 0; ended().length < total && tries < 100; tries++) await pause(100);

  const failed = lookup.find('last-failed');
  console.log(
    `\n${turnTable(ended().map(({ record }) => record))}\n\n${turnReport(failed.record, traceOf(lookup.withSubagents(failed)))}\n`,
  );
  console.log(`This turn's page: ${running.url}/turns/${failed.record.id}\nMetrics:          ${running.url}/metrics`);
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
