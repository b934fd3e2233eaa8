import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { planInstall, planUninstall } from '../nanoclaw/install.js';
import { chooseRescue, describeChoice, type RescueOptions } from '../nanoclaw/rescue-choice.js';
import { NanoClaw } from '../nanoclaw/tree.js';
import { singleQuoted } from '../shell.js';
import { UserError } from '../user-error.js';
import { inert } from './terminal.js';
import { folder } from './values.js';

/** For a command that the operator will paste into a shell. */
export function quoted(word: string): string {
  return /^[\w./@-]+$/.test(word) ? word : singleQuoted(inert(word));
}

function remainingSteps(verb: 'Add' | 'Update' | 'Remove', nanoclaw: NanoClaw): string[] {
  const providers = relative(nanoclaw.root, nanoclaw.providers);
  const groups = nanoclaw.groups().filter(({ usesCodex }) => usesCodex);
  const hasMarker = existsSync(join(nanoclaw.root, 'scripts', 'upgrade-state.ts'));
  return [
    `Steps that remain, in ${inert(nanoclaw.root)}:`,
    '  1. Commit, because /update-nanoclaw refuses a tree with changes:',
    `       git add -A ${providers}`,
    `       git commit -m "${verb} the turnwatch shim"`,
    `  2. Set the upgrade marker, or NanoClaw will refuse to start after that commit${hasMarker ? '' : ' (skip this if your version has no such script)'}:`,
    '       pnpm exec tsx scripts/upgrade-state.ts set',
    '  3. Restart each Codex group, so that running containers load the change:',
    ...(groups.length > 0 ? groups.map(({ id }) => quoted(id)) : ['<group id>']).map(
      (id) => `       ncl groups restart --id ${id}`,
    ),
    ...(verb !== 'Remove'
      ? [
          '  4. Run the service, then check it all:',
          `       turnwatch serve --nanoclaw ${quoted(nanoclaw.root)}`,
          `       turnwatch doctor ${quoted(nanoclaw.root)}`,
        ]
      : []),
  ];
}

export function change(
  command: 'install' | 'uninstall',
  dir: string,
  { dryRun, ...options }: RescueOptions & { dryRun?: boolean },
): void {
  const nanoclaw = new NanoClaw(folder('the folder', dir));
  try {
    const rescue = command === 'install' ? chooseRescue(nanoclaw, options) : undefined;
    const changes = command === 'install' ? planInstall(nanoclaw, rescue) : planUninstall(nanoclaw);
    const isUpdate = command === 'install' && !changes.some(({ action }) => action === 'add one import to');
    if (changes.length === 0)
      console.log(
        `Nothing to change: the shim is ${command === 'install' ? 'installed and current' : 'not installed'}.`,
      );
    for (const step of changes) {
      if (!dryRun) step.apply();
      console.log(`${dryRun ? 'Would' : 'Done:'} ${step.action} ${relative(nanoclaw.root, step.path)}`);
    }
    if (rescue)
      console.log(dryRun && changes.length > 0 ? `After that: ${describeChoice(rescue)}` : describeChoice(rescue));
    const verb = isUpdate ? 'Update' : command === 'install' ? 'Add' : 'Remove';
    if (changes.length > 0) console.log(`\n${remainingSteps(verb, nanoclaw).join('\n')}`);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`cannot ${command}: ${(error as Error).message}`);
  }
}
