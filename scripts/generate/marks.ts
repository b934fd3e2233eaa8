import { DEFAULT_RULE_SETTINGS } from '../../src/outputs/rules/settings.js';
import { DEFAULT_TURN_TIMEOUT_SECONDS } from '../../src/shim/observer.js';
import { page } from './dashboard.js';
import type { Link, PanelSpec } from './panels.js';

// The threshold lines, sentences and links that the overview's rows share.

const { silentAfterSeconds } = DEFAULT_RULE_SETTINGS;
export const DEADLINES: PanelSpec['steps'] = [
  [silentAfterSeconds, 'orange'],
  [DEFAULT_TURN_TIMEOUT_SECONDS, 'red'],
];
export const PAST_BOTH_DEADLINES = DEFAULT_TURN_TIMEOUT_SECONDS * 1.1;
export const LINES = `The lines are the stall threshold (${silentAfterSeconds} s) and NanoClaw's timer (${DEFAULT_TURN_TIMEOUT_SECONDS} s).`;
export const EXEMPLARS = 'Each dot is a turn, and links to its trace.';
export const ALL_TURNS = page('Open the turns', '/');

export function turnsBy(label: 'group' | 'outcome' | 'cause' | 'warning', from: string = label): Link {
  return page(`Open the turns of this ${label}`, `/?${label}=\${__field.labels.${from}:percentencode}`);
}
