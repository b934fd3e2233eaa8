import { constants } from 'node:os';
import { findCodex, runDrill, surprises, surprisesWithRescue } from '../drill/drill.js';
import { FULL_TIMERS, SCALED_TIMERS, SCENARIOS, type Scenario, type Timers } from '../drill/scenarios.js';
import { GROUP_NAME_RULE, isGroupName } from '../journal/format.js';
import { isServed } from '../store/lock.js';
import type { TurnRecord } from '../core/turns/record.js';
import { BadValue, UserError } from '../user-error.js';
import { drillJournals } from './options.js';
import { printHistory } from './replay.js';
import { printJson } from './terminal.js';

interface Options {
  data: string;
  journals: string[];
  group: string;
  codex?: string;
  full?: boolean;
  rescue?: boolean;
  json?: boolean;
}

/** Counts down to the client's timer on stderr. Returns the function that stops it. */
function countdown({ turnTimeoutSeconds }: Timers): () => void {
  const began = performance.now();
  const inPlace = process.stderr.isTTY;
  const timer = setInterval(
    () => {
      const elapsed = (performance.now() - began) / 1000;
      const left = Math.ceil(turnTimeoutSeconds - elapsed);
      if (left > 0)
        process.stderr.write(
          `  ${Math.round(elapsed)} s in, ${left} s left on the client's timer${inPlace ? ' \r' : '\n'}`,
        );
    },
    inPlace || turnTimeoutSeconds < 60 ? 1000 : 30_000,
  );
  return () => {
    clearInterval(timer);
    if (inPlace) process.stderr.clearLine(0);
  };
}

export async function drill(typed: string | undefined, options: Options): Promise<void> {
  const wanted = typed?.trim().toLowerCase().replace(/[ _]/g, '-') ?? 'silent-socket';
  const all = Object.entries<Scenario>(SCENARIOS);
  if (wanted === 'list')
    return console.log(all.map(([name, { description }]) => `${name.padEnd(17)}${description}`).join('\n'));
  const chosen = all.filter(([name]) => name === wanted || wanted === 'all');
  if (chosen.length === 0)
    throw new BadValue(
      `there is no scenario ${JSON.stringify(typed)}: choose all, ${Object.keys(SCENARIOS).join(', ')}`,
    );
  const { group } = options;
  if (!isGroupName(group)) throw new BadValue(`--group is ${JSON.stringify(group)}, but ${GROUP_NAME_RULE}`);
  const timers = options.full ? FULL_TIMERS : SCALED_TIMERS;
  const settings = {
    codex: findCodex(options.codex),
    journals: options.journals[0] ?? drillJournals(options.data),
    group,
    timers,
    rescue: options.rescue,
  };

  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const records: TurnRecord[] = [];
  const problems: string[] = [];
  for (const [name, scenario] of chosen) {
    console.error(`Drill ${name}: ${scenario.description}.`);
    let stopCountdown: (() => void) | undefined;
    const histories = await runDrill(scenario, {
      ...settings,
      started: () => (stopCountdown = countdown(timers)),
    }).finally(() => stopCountdown?.());
    problems.push(
      ...(options.rescue ? surprisesWithRescue : surprises)(scenario, histories).map(
        (surprise) => `${name}: ${surprise}`,
      ),
    );
    for (const history of histories) {
      records.push(...history.records);
      if (options.json) continue;
      printHistory(history);
      console.log();
    }
  }
  if (options.json) printJson(records);
  const unseen = options.journals.length === 0 && !isServed(options.data);
  console.error(
    unseen
      ? `No service is running on ${options.data}, so nobody was paged.`
      : `The journals are in ${settings.journals}.`,
  );
  if (problems.length > 0) throw new UserError(`the drill did not go as it should. ${problems.join('. ')}`);
}
