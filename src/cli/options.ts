import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Option, type Command } from 'commander';
import { BadValue } from '../user-error.js';
import { parseSettings } from './settings-file.js';
import { folder, variableFor, yesOrNo, type Parser } from './values.js';

export const DEFAULT_PORT = 13338;
const SECRETS = ['telegram-token', 'webhook', 'heartbeat-url', 'password'] as const;
const fromSettings = new Set<string>();

function read(label: string, file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new BadValue(`${label} names ${file}, which cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** Fills in the variables that are not set from the settings file, which the service and `doctor` thereby share. */
export function loadSettings(env: NodeJS.ProcessEnv): void {
  for (const [variable, value] of Object.entries(env))
    if (variable.startsWith('TURNWATCH_') && !value?.trim()) delete env[variable];
  const file = env.TURNWATCH_SETTINGS ?? join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'turnwatch', 'env');
  if (!env.TURNWATCH_SETTINGS && !existsSync(file)) return;
  for (const [name, value] of parseSettings(read('TURNWATCH_SETTINGS', file), file, env)) {
    if (!value || name in env) continue;
    env[name] = value;
    fromSettings.add(name);
  }
}

/** A secret is in its variable, or in the file that the variable with `_FILE` on the end names. */
export function secret(option: (typeof SECRETS)[number]): { label: string; value: string } | undefined {
  const label = variableFor(option);
  const file = process.env[`${label}_FILE`]?.trim();
  if (file && process.env[label]) throw new BadValue(`set ${label} or ${label}_FILE, not both`);
  const value = (file ? read(`${label}_FILE`, file) : process.env[label])?.trim();
  if (file && !value) throw new BadValue(`${label}_FILE names ${file}, which is empty`);
  return value ? { label, value } : undefined;
}

/** A relative path in the settings file would mean another folder to each command. */
export const anchoredFolder: Parser<string> = (label, typed) => {
  if (fromSettings.has(label) && !/^\s*(\/|~|\$)/.test(typed))
    throw new BadValue(`${label} in the settings file must be an absolute path, or begin with ~`);
  return folder(label, typed);
};

/** A misspelt name would otherwise pass for a setting that has taken effect. */
export function warnOfUnknownVariables(program: Command): void {
  const options = program.commands.flatMap((command) => command.options.map((option) => option.name()));
  const known = new Set(
    [...options, 'settings', ...SECRETS, ...SECRETS.map((name) => `${name}-file`)].map(variableFor),
  );
  for (const variable of Object.keys(process.env)) {
    if (variable.startsWith('TURNWATCH_') && !known.has(variable))
      console.error(`turnwatch: ${variable} is no setting of turnwatch, and is ignored`);
  }
}

function withVariable(flags: string, description: string): { option: Option; labelOf: (typed: string) => string } {
  const option = new Option(flags, description);
  const variable = variableFor(option.name());
  return {
    option: option.env(variable),
    labelOf: (typed) => (typed === process.env[variable] ? variable : option.long!),
  };
}

export function valueOption<T>(flags: string, description: string, parse: Parser<T>, fallback?: T): Option {
  const { option, labelOf } = withVariable(flags, description);
  return option.argParser((typed) => parse(labelOf(typed), typed)).default(fallback);
}

/** Repeatable. Its variable holds a list, parted by `separator`. */
export function listOption<T>(
  flags: string,
  description: string,
  parse: Parser<T>,
  separator: string = delimiter,
): Option {
  const { option, labelOf } = withVariable(flags, `${description}; repeatable`);
  return option.default([], 'none').argParser((typed, earlier: T[]) => {
    const label = labelOf(typed);
    const parts = label === option.long ? [typed] : typed.split(separator).filter((part) => part.trim());
    return [...new Set([...earlier, ...parts.map((part) => parse(label, part))])];
  });
}

/** Commander would take TURNWATCH_JSON=false for true, so a flag reads its variable itself. */
export function flagOption(flags: string, description: string): Option {
  const variable = variableFor(new Option(flags).name());
  const typed = process.env[variable];
  return new Option(flags, `${description} (env: ${variable})`).default(
    typed === undefined ? undefined : yesOrNo(variable, typed),
  );
}

export function dataOption(): Option {
  const fallback = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'turnwatch');
  return valueOption('--data <dir>', "the service's own folder", anchoredFolder, fallback);
}

/** Drills write here unless told otherwise, and the service always watches it. */
export function drillJournals(data: string): string {
  return join(data, 'drills');
}
