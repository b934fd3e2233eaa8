import { REFUSALS, type Refusal } from '../ingest/refusals.js';
import type { Tailer } from '../ingest/tailer.js';
import type { Coverage } from '../nanoclaw/coverage.js';

/** A group whose turns cannot be seen. */
export interface BlindGroup {
  groupId: string;
  /** Its name. */
  group: string;
  /** One word, for a label. */
  reason: string;
  /** A clause. */
  why: string;
  /** A sentence. */
  remedy: string;
}

const MEND_THE_FOLDER = "The service's log names the folder. Remove what does not belong there.";
const REMEDIES: Partial<Record<Refusal, string>> = {
  unreadable: "The service's log names the folder. Run turnwatch as the user who owns it, or let its user read it.",
  too_large: 'Install the current shim, which keeps its files small, and restart the client.',
  too_many_files: "The service's log names the folder. Delete the old journals or sessions in it.",
  newer_format: 'Upgrade turnwatch, and restart its service.',
  set_aside:
    "Report the error in the service's log as a bug. The group's next journal is read as usual, and this one is tried again when the service starts.",
};

export function blindedByRefusals(tailer: Tailer): BlindGroup[] {
  return tailer.groups().flatMap((group) => {
    const reason = group.root.drills ? undefined : group.blindedBy();
    if (!reason) return [];
    const [why] = REFUSALS[reason].split(';');
    return {
      groupId: group.scope,
      group: group.name(),
      reason,
      why: why!,
      remedy: REMEDIES[reason] ?? MEND_THE_FOLDER,
    };
  });
}

export function isWithoutShim(reason: string): boolean {
  return reason === 'no_journal' || reason === 'switched_off';
}

export function blindedByShim({ id, name, state }: Coverage): BlindGroup[] {
  const group = { groupId: id, group: name };
  if (state === 'switched_off') {
    const why = "its shim has switched itself off, because NanoClaw's Codex provider has changed shape";
    return [{ ...group, reason: 'switched_off', why, remedy: 'Upgrade turnwatch, and run "turnwatch install" again.' }];
  }
  const remedy = 'Run "turnwatch doctor", which says whether to install the shim or to restart the group.';
  return state === 'unwatched'
    ? [{ ...group, reason: 'no_journal', why: 'it uses Codex but writes no journal', remedy }]
    : [];
}
