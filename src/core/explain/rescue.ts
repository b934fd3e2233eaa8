import type { Cause, RescueKind } from '../../journal/format.js';
import type { TurnRecord } from '../turns/record.js';
import { duration, listed } from './wording.js';

const DID: Record<RescueKind, string> = {
  subagent_ignored: "kept a sub-agent's ending from ending the turn",
  retry_waited: 'let Codex retry',
  timer_extended: "extended NanoClaw's timer",
  reconnected: 'reconnected',
  requeued: 'gave a follow-up back to NanoClaw to deliver again',
};

/** What a retry can mend. */
const PASSING: (Cause | null)[] = [
  'idle_timeout',
  'disconnected',
  'connect_failed',
  'upgrade_refused',
  'server_error',
  'overloaded',
  'rate_limit',
];

/** For each rule: whether it addresses what happened to a turn, and what it would do. */
const WOULD: Record<RescueKind, [(record: TurnRecord) => boolean, string]> = {
  reconnected: [
    ({ stalls, acknowledged, cause, timeToFirstOutputSeconds }) =>
      stalls.some((stall) => stall.acknowledged === false && stall.phase === 'model') ||
      (cause === 'silence' && acknowledged === false) ||
      (cause === 'idle_timeout' &&
        (acknowledged === false || (acknowledged === null && timeToFirstOutputSeconds === null))),
    'reconnects a request that is never acknowledged',
  ],
  retry_waited: [
    ({ outcome, cause, retries }) =>
      outcome === 'abandoned' && PASSING.includes(cause) && retries.some(({ hidden }) => !hidden),
    "waits for Codex's own retries",
  ],
  timer_extended: [({ cause }) => cause === 'busy', 'extends the timer of a turn that is making progress'],
  subagent_ignored: [
    ({ outcome, warnings, retries, timeToFirstErrorSeconds }) =>
      warnings.includes('answer_dropped') ||
      (outcome === 'abandoned' && timeToFirstErrorSeconds !== null && retries.every(({ hidden }) => hidden)),
    "keeps a sub-agent's ending from ending the turn",
  ],
  requeued: [
    ({ steers, failure }) => failure && steers.some(({ fate }) => fate === 'lost'),
    'has a lost follow-up delivered again',
  ],
};

/** What rescue did to the turn, a sentence for each rule. */
export function rescueActs({ rescues }: TurnRecord): string[] {
  return [...new Set(rescues.map(({ kind }) => kind))].map((kind) => {
    const times = rescues.filter((rescue) => rescue.kind === kind).map(({ atSeconds }) => duration(atSeconds));
    return `Rescue ${DID[kind]} at ${listed(times)}.`;
  });
}

/** One line, if a rule that is not live addresses what happened. Rescue is for NanoClaw alone. */
export function rescueHint(record: TurnRecord): string[] {
  if (record.client !== 'NanoClaw' || record.parentId || record.startupStep || record.outcome === 'open') return [];
  const would = Object.entries(WOULD).flatMap(([kind, [addresses, words]]) =>
    !record.rescueRules.includes(kind as RescueKind) && addresses(record) ? words : [],
  );
  return would.length > 0 ? [`Rescue ("turnwatch install --rescue") ${would.join(', and ')}.`] : [];
}
