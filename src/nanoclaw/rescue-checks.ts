import type { RescueKind } from '../journal/format.js';
import type { Coverage } from './coverage.js';
import type { RescueChoice } from './rescue-choice.js';

type Check = { finding: string; remedy?: string };

/** Whether the rules that a group's newest journal names are those that the operator chose. */
export function checkRescue(
  { id, name, rescue, logArrives, framesArrive }: Coverage,
  choice: RescueChoice | undefined,
): Check[] {
  const restart = `Restart it with "ncl groups restart --id ${id}", and send it a message.`;
  if (!choice) return rescue ? [{ finding: `${name} last ran with rescue, which is now off.`, remedy: restart }] : [];
  if (!rescue) return [{ finding: `${name} last ran without rescue.`, remedy: restart }];

  const { live, off, ackTimeoutMs } = rescue;
  const isChosen = (kind: RescueKind): boolean => choice.rules.includes(kind);
  const loaded = [...live, ...off];
  const isCurrent =
    loaded.length === choice.rules.length &&
    loaded.every(isChosen) &&
    ackTimeoutMs === Math.round(choice.ackTimeoutSeconds * 1000);
  const findings: [boolean, Check][] = [
    [live.length > 0, { finding: `Rescue's live rules in ${name}: ${live.join(', ')}.` }],
    [!isCurrent, { finding: `${name} last ran with an earlier choice for rescue.`, remedy: restart }],
    [
      isCurrent && off.length > 0,
      {
        finding: `Rescue has switched off in ${name}: ${off.join(', ')}. This NanoClaw lacks what that needs, or the rule met an error.`,
        remedy: `Upgrade turnwatch, or do without: run "turnwatch install" with ${live.length > 0 ? '--leave-out and the rules to leave out' : '--no-rescue'}.`,
      },
    ],
    [
      live.includes('reconnected') && logArrives !== undefined && !framesArrive,
      {
        finding: `Rescue cannot reconnect in ${name}, because Codex's log does not show acknowledgements.`,
        remedy: "Take RUST_LOG out of the group's .codex-shared/.env.",
      },
    ],
  ];
  return findings.flatMap(([applies, check]) => (applies ? check : []));
}
