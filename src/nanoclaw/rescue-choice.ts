import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RESCUE_KINDS, type RescueKind } from '../journal/format.js';
import { fields, list } from '../json.js';
import { BadValue } from '../user-error.js';
import type { NanoClaw } from './tree.js';

export const CHOICE_FILE = 'rescue.json';
const DEFAULT_CHOICE: RescueChoice = { rules: [...RESCUE_KINDS], ackTimeoutSeconds: 60 };
/** Codex gives up on a silent request by itself at 300 s, so a longer wait would never end. */
const CODEX_IDLE_TIMEOUT_SECONDS = 300;

/** What the operator chose for rescue. It is kept beside the shim, which reads it too. */
export interface RescueChoice {
  rules: RescueKind[];
  ackTimeoutSeconds: number;
}

/** The options of `turnwatch install`. Whatever is not given stays as it is. */
export interface RescueOptions {
  rescue?: boolean;
  ackTimeout?: number;
  leaveOut?: RescueKind[];
}

function parseChoice(source: string): RescueChoice | undefined {
  try {
    const { rules, ackTimeoutSeconds } = fields(JSON.parse(source.trim()));
    const known = RESCUE_KINDS.filter((kind) => list(rules).includes(kind));
    const isValid = Array.isArray(rules) && known.length === rules.length && typeof ackTimeoutSeconds === 'number';
    return isValid && ackTimeoutSeconds > 0 ? { rules: known, ackTimeoutSeconds } : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if rescue is off. */
export function installedChoice(nanoclaw: NanoClaw): RescueChoice | undefined {
  const path = join(nanoclaw.shim, CHOICE_FILE);
  if (!existsSync(path)) return undefined;
  const choice = parseChoice(readFileSync(path, 'utf8'));
  if (!choice)
    throw new BadValue(`${path} is damaged. Run "turnwatch install" with --no-rescue, and then with --rescue`);
  return choice;
}

export function chooseRescue(
  nanoclaw: NanoClaw,
  { rescue, ackTimeout, leaveOut }: RescueOptions,
): RescueChoice | undefined {
  const before = rescue === false ? undefined : (installedChoice(nanoclaw) ?? (rescue && DEFAULT_CHOICE));
  if (!before) {
    if (ackTimeout === undefined && !leaveOut) return undefined;
    throw new BadValue(`${leaveOut ? '--leave-out' : '--ack-timeout'} is a setting of rescue, so it needs --rescue`);
  }
  if (ackTimeout !== undefined && ackTimeout >= CODEX_IDLE_TIMEOUT_SECONDS)
    throw new BadValue(`--ack-timeout must be under ${CODEX_IDLE_TIMEOUT_SECONDS} s, when Codex tries again by itself`);
  const rules = leaveOut ? RESCUE_KINDS.filter((kind) => !leaveOut.includes(kind)) : before.rules;
  if (rules.length === 0) throw new BadValue('--leave-out names every rule. To turn rescue off, give --no-rescue');
  return { rules, ackTimeoutSeconds: ackTimeout ?? before.ackTimeoutSeconds };
}

export function describeChoice({ rules, ackTimeoutSeconds }: RescueChoice): string {
  const leftOut = RESCUE_KINDS.filter((kind) => !rules.includes(kind));
  return [
    `Rescue is on: ${rules.join(', ')}.`,
    ...(rules.includes('reconnected') ? [`It reconnects after ${ackTimeoutSeconds} s with no acknowledgement.`] : []),
    ...(leftOut.length > 0 ? [`Left out: ${leftOut.join(', ')}.`] : []),
  ].join(' ');
}
