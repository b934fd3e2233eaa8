import { UserError } from '../user-error.js';
import { coverageOf, type Coverage } from './coverage.js';
import { planInstall } from './install.js';
import { checkRescue } from './rescue-checks.js';
import { describeChoice, installedChoice, type RescueChoice } from './rescue-choice.js';
import type { NanoClaw } from './tree.js';

/** One finding of `turnwatch doctor`. It has failed if it has a remedy. */
export interface Check {
  finding: string;
  remedy?: string;
  /** There was nothing to check, which is no fault. */
  skipped?: boolean;
}

function checkShim(nanoclaw: NanoClaw): Check & { choice?: RescueChoice } {
  const remedy = `Run "turnwatch install ${nanoclaw.root}", and follow the steps that it prints.`;
  try {
    const choice = installedChoice(nanoclaw);
    const actions = planInstall(nanoclaw, choice).map(({ action }) => action);
    if (actions.length === 0)
      return {
        finding: `The shim is installed and current. ${choice ? describeChoice(choice) : 'Rescue is off.'}`,
        choice,
      };
    return {
      finding: actions.every((action) => action === 'update')
        ? 'The shim is not the one that this turnwatch installs.'
        : 'The shim is not installed.',
      remedy,
      choice,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      finding: `${error.message}.`,
      remedy: 'Give the folder of a NanoClaw install that has the Codex provider.',
    };
  }
}

function checkGroup({ id, name, state, logArrives }: Coverage): Check[] {
  const restart = `Restart it with "ncl groups restart --id ${id}", and send it a message.`;
  switch (state) {
    case 'idle':
      return [
        { finding: `${name} has run no Codex turn in the last day, or since the shim was installed.`, skipped: true },
      ];
    case 'unwatched':
      return [
        {
          finding: `${name} is active, but writes no journal.`,
          remedy: `${restart} If that does not help, look for "turnwatch:" in its container's log.`,
        },
      ];
    case 'switched_off':
      return [
        {
          finding: `The shim has switched itself off in ${name}: NanoClaw's Codex provider has changed shape.`,
          remedy: 'Upgrade turnwatch and run "turnwatch install" again.',
        },
      ];
    case 'watched': {
      const remedy =
        "Take LOG_FORMAT and RUST_LOG out of the group's .codex-shared/.env, and check that the container may run programs from its temporary folder.";
      const log: Check =
        logArrives === undefined
          ? { finding: `No turn of ${name} has yet shown whether Codex's log arrives.`, skipped: true }
          : logArrives
            ? { finding: `Codex's log is arriving from ${name}.` }
            : { finding: `Codex's log is not arriving from ${name}, so hidden retries cannot be seen.`, remedy };
      return [{ finding: `${name} is writing journals.` }, log];
    }
  }
}

export async function checkNanoClaw(nanoclaw: NanoClaw, now: number): Promise<Check[]> {
  const groups = await coverageOf(nanoclaw, now);
  const none: Check = { finding: 'No group has run on Codex yet.', skipped: true };
  const { choice, ...shim } = checkShim(nanoclaw);
  const checksOf = (group: Coverage): Check[] => [
    ...checkGroup(group),
    ...(group.state === 'watched' ? checkRescue(group, choice) : []),
  ];
  return [shim, ...(groups.length > 0 ? groups.flatMap(checksOf) : [none])];
}
