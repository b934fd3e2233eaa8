import { expect, test } from 'vitest';
import { rescueActs, rescueHint } from '../../../src/core/explain/rescue.js';
import type { TurnRecord } from '../../../src/core/turns/record.js';
import { RESCUE_KINDS, type RescueKind } from '../../../src/journal/format.js';
import { failedWith, recordWith, retryWith, stallWith, steerWith } from '../../support/records.js';

const HINTS: Record<RescueKind, string> = {
  reconnected: 'reconnects a request that is never acknowledged',
  retry_waited: "waits for Codex's own retries",
  timer_extended: 'extends the timer of a turn that is making progress',
  subagent_ignored: "keeps a sub-agent's ending from ending the turn",
  requeued: 'has a lost follow-up delivered again',
};
const hint = (...kinds: RescueKind[]) =>
  `Rescue ("turnwatch install --rescue") ${kinds.map((kind) => HINTS[kind]).join(', and ')}.`;

const [hidden, announced] = [retryWith({ hidden: true }), retryWith()];
const stopped = { outcome: 'abandoned', cause: 'server_error', timeToFirstErrorSeconds: 10 } as const;

test.each<[Partial<TurnRecord>, ...RescueKind[]]>([
  [{}],
  [{ stalls: [stallWith(), stallWith({ acknowledged: false })] }, 'reconnected'],
  [{ stalls: [stallWith({ acknowledged: true })] }],
  [{ stalls: [stallWith({ acknowledged: false, phase: 'subagent' })] }],
  [{ cause: 'silence', acknowledged: false }, 'reconnected'],
  [{ cause: 'silence', acknowledged: true }],
  [{ cause: 'silence' }],
  [{ cause: 'auth', acknowledged: false }],
  [{ cause: 'idle_timeout', acknowledged: false }, 'reconnected'],
  [{ cause: 'idle_timeout' }, 'reconnected'],
  [{ cause: 'idle_timeout', acknowledged: true }],
  [{ cause: 'idle_timeout', timeToFirstOutputSeconds: 1 }],
  [{ ...stopped, retries: [hidden, announced] }, 'retry_waited'],
  [{ ...stopped, retries: [announced], cause: 'auth' }],
  [{ ...stopped, retries: [announced], outcome: 'failed' }],
  [{ ...stopped, retries: [hidden] }, 'subagent_ignored'],
  [{ ...stopped, outcome: 'failed' }],
  [{ ...stopped, timeToFirstErrorSeconds: null }],
  [{ outcome: 'completed', warnings: ['answer_dropped'] }, 'subagent_ignored'],
  [{ cause: 'busy' }, 'timer_extended'],
  [
    { cause: 'busy', steers: [steerWith({ fate: 'answered' }), steerWith({ fate: 'lost' })] },
    'timer_extended',
    'requeued',
  ],
  [{ steers: [steerWith({ fate: 'unanswered' })] }],
  [{ outcome: 'interrupted', failure: false, steers: [steerWith({ fate: 'lost' })] }],
  [{ cause: 'busy', client: null }],
  [{ cause: 'busy', parentId: 'P' }],
  [{ cause: 'busy', startupStep: 'thread' }],
  [{ outcome: 'open', stalls: [stallWith({ acknowledged: false })] }],
])('the hint for %j names only the rules that would have helped, and none that is live', (changes, ...kinds) => {
  expect(rescueHint(failedWith(changes))).toEqual(kinds.length > 0 ? [hint(...kinds)] : []);
  expect(rescueHint(failedWith({ ...changes, rescueRules: kinds }))).toEqual([]);
});

test('each rule that acted has one sentence, with all its times', () => {
  const rescues = [...RESCUE_KINDS, 'reconnected' as const].map((kind, index) => ({ kind, atSeconds: 10 + index }));
  expect(rescueActs(recordWith({ rescues }))).toEqual([
    "Rescue kept a sub-agent's ending from ending the turn at 10 s.",
    'Rescue let Codex retry at 11 s.',
    "Rescue extended NanoClaw's timer at 12 s.",
    'Rescue reconnected at 13 s, 15 s.',
    'Rescue gave a follow-up back to NanoClaw to deliver again at 14 s.',
  ]);
});
