import { Option, type Command } from 'commander';
import { RESCUE_KINDS, type RescueKind } from '../journal/format.js';
import { BadValue } from '../user-error.js';
import { flagOption } from './options.js';
import { seconds } from './values.js';

function ruleNames(typed: string, earlier: RescueKind[] = []): RescueKind[] {
  const names = typed
    .trim()
    .toLowerCase()
    .replaceAll('-', '_')
    .split(/[\s,]+/)
    .filter(Boolean);
  if (names.join() === 'none') return [];
  const known = RESCUE_KINDS.filter((kind) => names.includes(kind));
  if (known.length > 0 && known.length === new Set(names).size) return [...earlier, ...known];
  throw new BadValue(
    `--leave-out is ${JSON.stringify(typed)}, but must be none, or some of ${RESCUE_KINDS.join(', ')}`,
  );
}

export function addInstallCommands(program: Command): void {
  const command = (name: 'install' | 'uninstall', description: string): Command =>
    program
      .command(`${name} <dir>`)
      .description(description)
      .addOption(flagOption('--dry-run', 'say what would change, and change nothing'))
      .action(async (dir, options) => (await import('./install.js')).change(name, dir, options));

  // These have no variables: the choice is kept in the install, and a setting of the service must not change it.
  command('install', 'add the shim to a NanoClaw install; the choices for rescue stay until you change them')
    .option('--rescue', 'also let the shim rescue turns, which changes how they end')
    .option('--no-rescue', 'take rescue out again')
    .addOption(
      new Option(
        '--ack-timeout <seconds>',
        'how long rescue waits for an acknowledgement before it reconnects (at first: 60)',
      ).argParser((typed) => seconds('--ack-timeout', typed)),
    )
    .addOption(
      new Option(
        '--leave-out <rules>',
        `rescue's rules to do without: none, or some of ${RESCUE_KINDS.join(', ')}`,
      ).argParser(ruleNames),
    );
  command('uninstall', 'take the shim out again');
}
