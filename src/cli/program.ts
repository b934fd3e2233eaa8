import { Command, CommanderError } from 'commander';
import { DEFAULT_RULE_SETTINGS } from '../outputs/rules/settings.js';
import { DEFAULT_DAYS } from '../core/trends/period.js';
import { BREAKDOWNS } from '../core/trends/report.js';
import { CAUSES } from '../journal/format.js';
import { VERSION } from '../package.js';
import { DEFAULT_TURN_TIMEOUT_SECONDS } from '../shim/observer.js';
import { DEFAULT_LIMIT, OUTCOME_FILTERS } from '../store/filter.js';
import { DEFAULT_SILENT_AFTER_SECONDS } from '../core/turns/silence.js';
import { WARNINGS } from '../core/turns/vocabulary.js';
import { BadValue } from '../user-error.js';
import { addInstallCommands } from './install-command.js';
import {
  anchoredFolder,
  dataOption,
  DEFAULT_PORT,
  flagOption,
  listOption,
  loadSettings,
  valueOption,
  warnOfUnknownVariables,
} from './options.js';
import { choice, port, positive, seconds, text, url } from './values.js';

// Each command loads its own code when it runs, so that a lookup does not wait for the service's dependencies.

const SECRETS_HELP = `
Secrets have a variable only, or the same name with _FILE for a file that holds the value:
  TURNWATCH_TELEGRAM_TOKEN  the bot token for notices
  TURNWATCH_HEARTBEAT_URL   pinged every minute while the service is healthy
  TURNWATCH_PASSWORD        HTTP Basic password; required off loopback
Spans are exported when OTEL_EXPORTER_OTLP_ENDPOINT is set. Variables can stand in ~/.config/turnwatch/env.`;

function withServiceOptions(command: Command): Command {
  return command
    .addOption(listOption('--nanoclaw <dir>', 'a NanoClaw install to watch', anchoredFolder))
    .addOption(listOption('--journals <dir>', 'a folder of <group>/<run>.jsonl journals to watch', anchoredFolder))
    .addOption(dataOption())
    .addOption(valueOption('--host <address>', 'the address that the service listens on', text, '127.0.0.1'))
    .addOption(valueOption('--port <number>', 'its port', port, DEFAULT_PORT))
    .addOption(valueOption('--webhook <url>', 'where to post notices; Slack and Discord URLs work as they are', url))
    .addOption(valueOption('--telegram-chat <id>', 'the Telegram chat that gets notices', text))
    .addOption(valueOption('--telegram-api <url>', 'the Telegram Bot API', url, 'https://api.telegram.org'))
    .addHelpText('after', SECRETS_HELP)
    .hook('preAction', () => warnOfUnknownVariables(command.parent!));
}

function addServiceCommands(program: Command): void {
  withServiceOptions(
    program.command('serve').description('watch journals; serve metrics and lookup; send notices and spans'),
  )
    .addOption(silentAfterOption())
    .addOption(followUpAfterOption())
    .addOption(ackTimeoutOption())
    .addOption(flagOption('--quote-messages', 'show the sender and first 80 characters of waiting messages in notices'))
    .addOption(
      valueOption(
        '--digest <weekly|off>',
        "send last week's report as a quiet notice on Mondays",
        choice('weekly', 'off'),
      ),
    )
    .addOption(valueOption('--retention-days <days>', 'how long turns are kept', positive('days', 'd'), 30))
    .addOption(valueOption('--public-url <url>', "the service's address in the links of notices", url))
    .addOption(listOption('--allowed-host <name>', 'another name by which the service is reached', text, ','))
    .addOption(valueOption('--trace-url <url>', "a trace's address in your backend, with {traceId} in it", url))
    .addOption(
      flagOption('--exit-on-stale-mount', 'in a container that is restarted: exit when a mounted folder is replaced'),
    )
    .action(async (options) => (await import('./serve.js')).serve(options));

  withServiceOptions(
    program.command('doctor [dir]').description('check the shim, the journals, the service and export'),
  )
    .addOption(flagOption('--notify', 'also send a test notice'))
    .action(async (dir, options) => (await import('./doctor.js')).doctor(dir, options));

  program
    .command('unit <systemd|launchd>')
    .description('print a unit that runs the service on this machine')
    .action(async (kind) => (await import('./unit.js')).unit(kind));
}

function silentAfterOption(): ReturnType<typeof valueOption> {
  return valueOption(
    '--silent-after <seconds>',
    'the silence that counts as a stall',
    seconds,
    DEFAULT_SILENT_AFTER_SECONDS,
  );
}

function followUpAfterOption(): ReturnType<typeof valueOption> {
  return valueOption(
    '--follow-up-after <seconds>',
    'how long a follow-up may wait on a silent turn, or a message in the queue (default: 0.4 of --silent-after)',
    seconds,
  );
}

function ackTimeoutOption(): ReturnType<typeof valueOption> {
  return valueOption(
    '--ack-timeout <seconds>',
    'how long a request may go unacknowledged before it warns (default: 0.2 of --silent-after)',
    seconds,
  );
}

function addRulesCommand(program: Command): void {
  const { failuresInARow, hiddenRetriesPerDay, headroomPercent, holdSeconds, job, publicUrl } = DEFAULT_RULE_SETTINGS;
  const command = program
    .command('rules')
    .description('print the Prometheus alerting rules')
    .addOption(silentAfterOption())
    .addOption(followUpAfterOption())
    .addOption(ackTimeoutOption())
    .action(async (options) => (await import('./rules.js')).rules(options));
  for (const option of [
    valueOption('--failures-in-a-row <n>', 'the run of failures that pages', positive('turns', ''), failuresInARow),
    valueOption('--hidden-retries <n>', 'how many in a day warn', positive('retries', ''), hiddenRetriesPerDay),
    valueOption('--headroom <percent>', 'the rate limit left that warns', positive('percent', '%'), headroomPercent),
    valueOption('--hold <seconds>', 'how long an alert about a single event fires', seconds, holdSeconds),
    valueOption('--job <name>', 'the scrape job', text, job),
    valueOption('--public-url <url>', "the service's address in links; {instance} is the scraped one", url, publicUrl),
    valueOption('--runbook-url <url>', "where docs/runbooks.md is published (default: the service's /runbooks)", url),
  ])
    command.addOption(option);
}

function addLookupCommands(program: Command): void {
  const json = (): ReturnType<typeof flagOption> => flagOption('--json', 'print JSON');
  const asTyped = (flags: string, description: string): ReturnType<typeof valueOption> =>
    valueOption(flags, description, text);
  program
    .command('turns [id]')
    .description('list turns, newest first; with an id or prefix, those of that turn, trace or thread')
    .addOption(dataOption())
    .addOption(asTyped('--group <name>', 'only this group'))
    .addOption(asTyped('--outcome <outcome>', OUTCOME_FILTERS.join(', ')))
    .addOption(asTyped('--cause <cause>', CAUSES.join(', ')))
    .addOption(asTyped('--model <name>', 'only those that this model answered'))
    // It has no variable: TURNWATCH_VERSION would be taken for turnwatch's own.
    .option('--version <version>', 'only those of this version of Codex')
    .addOption(asTyped('--transport <transport>', 'websocket or http'))
    .addOption(asTyped('--warning <warning>', WARNINGS.join(', ')))
    .addOption(asTyped('--task <id>', 'only those of this scheduled task'))
    .addOption(asTyped('--since <time>', 'running since: 30min, 7d, 15:00, yesterday, Jan 3 or 2027-01-02T15:00'))
    .addOption(asTyped('--until <time>', 'running up to this time, or to the end of this day'))
    .addOption(asTyped('--match <part>', 'what must lie between the two: overlap (any moment of a turn), or start'))
    .addOption(asTyped('--sort <order>', 'newest, or duration for the longest first'))
    .addOption(asTyped('--limit <number>', `turns per page (default: ${DEFAULT_LIMIT})`))
    .addOption(asTyped('--before <id>', 'the page after this turn'))
    .addOption(json())
    .action(async (id, options) => (await import('./lookup.js')).turns(id, options));

  program
    .command('waiting')
    .description('list the messages that are still owed an answer, oldest first, and what to do about each')
    .addOption(dataOption())
    .addOption(asTyped('--group <name>', 'only this group'))
    .addOption(json())
    .action(async (options) => (await import('./waiting.js')).waiting(options));

  program
    .command('report')
    .description('say how reliable, quick and costly the bot has been, against the period before')
    .addOption(dataOption())
    .addOption(asTyped('--since <time>', `an age such as 7d, or a date (default: ${DEFAULT_DAYS}d)`))
    .addOption(asTyped('--until <time>', 'where the period ends (default: now)'))
    .addOption(asTyped('--group <name>', 'only this group'))
    .addOption(asTyped('--by <what>', `the rows: ${BREAKDOWNS.join(', ')} (default: day)`))
    .addOption(json())
    .action(async (options) => (await import('./report.js')).report(options));

  program
    .command('show [id]')
    .description('explain one turn, by turn, trace or thread id or a unique prefix (default: last-failed)')
    .addOption(dataOption())
    .addOption(asTyped('--group <name>', 'look in this group only'))
    .addOption(flagOption('--messages', "print its messages that are owed an answer, from NanoClaw's database"))
    .addOption(
      listOption('--nanoclaw <dir>', 'where NanoClaw is, if the service sees it under another path', anchoredFolder),
    )
    .addOption(json())
    .action(async (id, options) => (await import('./lookup.js')).show(id, options));

  program
    .command('replay <file>')
    .description('explain a wire recording')
    .addOption(silentAfterOption())
    .addOption(valueOption('--turn-timeout <seconds>', "the client's own timer", seconds, DEFAULT_TURN_TIMEOUT_SECONDS))
    .addOption(json())
    .action(async (file, options) => (await import('./replay.js')).replay(file, options));
}

function addSetupCommands(program: Command): void {
  program.command('tap').description('run "codex app-server" unchanged, and write its journal');
  addInstallCommands(program);
  program
    .command('drill [scenario]')
    .description('run real Codex against a local stand-in, to prove that the chain pages; "list" names the scenarios')
    .addOption(dataOption())
    .addOption(
      listOption(
        '--journals <dir>',
        'where to write the journal (default: a folder under --data that the service watches)',
        anchoredFolder,
      ),
    )
    .addOption(valueOption('--group <name>', 'the name to show its turns under', text, 'drill'))
    .addOption(valueOption('--codex <path>', 'the Codex to run (default: the one on PATH)', text))
    .addOption(flagOption('--full', 'use the real 300 s and 600 s timers'))
    .addOption(flagOption('--rescue', 'run it with rescue, as "install --rescue" would'))
    .addOption(flagOption('--json', 'print its turns as JSON'))
    .action(async (scenario, options) => (await import('./drill.js')).drill(scenario, options));
}

export async function run(argv: string[]): Promise<void> {
  // A pager or `head` may stop reading.
  process.stdout.on('error', () => {});
  loadSettings(process.env);
  const program = new Command('turnwatch')
    .description('Traces, metrics and alerts for Codex turns that go silent')
    .version(VERSION)
    // Leaves --version after a command to that command.
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  addServiceCommands(program);
  addLookupCommands(program);
  addSetupCommands(program);
  addRulesCommand(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    throw new BadValue(
      error.code === 'commander.help' ? 'name a command' : error.message.replace(/^error: /, '').replace(/=\S+'/, "'"),
    );
  }
}
