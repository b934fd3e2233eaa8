import { delimiter, join } from 'node:path';
import { parseArgs } from 'node:util';
import { GROUP_NAME_RULE, isGroupName } from '../journal/format.js';
import { DEFAULT_TURN_TIMEOUT_SECONDS } from '../shim/observer.js';
import { runTapped } from '../shim/tap.js';
import { BadValue } from '../user-error.js';
import { folder, seconds, variableFor, type Parser } from './values.js';

const USAGE = `Usage: turnwatch tap [options] -- codex app-server

Runs Codex unchanged and writes a journal of its turns. Any other Codex subcommand is handed straight on.

Options:
  --journals <dir>          the folder that "turnwatch serve --journals" watches (env: TURNWATCH_JOURNALS)
  --group <name>            the name to show these turns under (env: TURNWATCH_GROUP, default: default)
  --turn-timeout <seconds>  the client's own timer (env: TURNWATCH_TURN_TIMEOUT, default: ${DEFAULT_TURN_TIMEOUT_SECONDS})`;

const OPTIONS = {
  journals: { type: 'string' },
  group: { type: 'string' },
  'turn-timeout': { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

const groupName: Parser<string> = (label, typed) => {
  if (isGroupName(typed.trim())) return typed.trim();
  throw new BadValue(`${label} is ${JSON.stringify(typed)}, but ${GROUP_NAME_RULE}`);
};

/** The variable can list several for the service. */
const firstFolder: Parser<string> = (label, typed) =>
  folder(label, label === '--journals' ? typed : typed.split(delimiter)[0]!);

function parseOptions(args: string[]): ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'] {
  try {
    return parseArgs({ args, options: OPTIONS }).values;
  } catch (error) {
    throw new BadValue(
      `${(error as Error).message.split(/\.\s/)[0]}. Usage: turnwatch tap [options] -- codex app-server`,
    );
  }
}

export function tap(args: string[]): void {
  const split = args.includes('--') ? args.indexOf('--') : args.length;
  const values = parseOptions(args.slice(0, split));
  if (values.help) return console.log(USAGE);
  const read = <T>(option: 'journals' | 'group' | 'turn-timeout', parse: Parser<T>): T | undefined => {
    if (values[option] !== undefined) return parse(`--${option}`, values[option]);
    const variable = process.env[variableFor(option)];
    return variable?.trim() ? parse(variableFor(option), variable) : undefined;
  };
  const [command, ...commandArgs] = args.slice(split + 1);
  if (!command)
    throw new BadValue('name the command to run after --, as in: turnwatch tap --journals DIR -- codex app-server');
  const journals = read('journals', firstFolder);
  const group = read('group', groupName) ?? 'default';
  const turnTimeoutSeconds = read('turn-timeout', seconds);
  runTapped(
    command,
    commandArgs,
    journals ? { folder: join(journals, group), shim: 'tap', turnTimeoutSeconds } : undefined,
  );
}
