import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { checkRescue } from '../../src/nanoclaw/rescue-checks.js';
import { coverageOf } from '../../src/nanoclaw/coverage.js';
import { NanoClaw } from '../../src/nanoclaw/tree.js';
import { RESCUE_KINDS } from '../../src/journal/format.js';
import { traceOf } from '../../src/outputs/tracing/trace.js';
import { Harness, NOON } from '../support/harness.js';
import type { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import type { Schedule } from '../support/promise/schedule.js';
import { onFakeTimers, plain, runScripted, step } from '../support/promise/scripted.js';

onFakeTimers();

const FOLLOW_UP = [{ at: 45, kind: 'follow_up' as const }];

/** The real service reads the journals of the real shim and rescue, each fact at its time. */
async function watch(schedule: Schedule, seconds: number) {
  // The service needs the shim's heartbeats.
  vi.restoreAllMocks();
  vi.setSystemTime(NOON);
  const journals = (await runScripted(schedule)).journals();
  vi.useRealTimers();
  const tree = new NanoClawTree().group('ag-1', 'family');
  const harness = new Harness({ nanoclaw: [tree.root] });
  for (const facts of journals) {
    const { run } = facts.find((fact) => fact.type === 'journal')!;
    await harness.pass(Math.floor((facts[0]!.wall - harness.clock.wallMs) / 1000));
    harness.play({ facts } as Journal, '', join(tree.session('ag-1'), '.turnwatch', `${run}.jsonl`));
  }
  await harness.pass(seconds);
  const notices = harness.sent.map(({ kind, at }) => [kind, Math.round(at / 10) * 10]);
  return { harness, tree, notices, facts: journals.flat(), lookup: harness.service.lookup };
}

test.each(['0.138.0', '0.155.1'])(
  'on %s, a reconnected turn is one record and one trace, and nobody is told',
  async (version) => {
    const schedule = plain([step('answer', { faults: ['dead', 'dead'] })], { happenings: FOLLOW_UP, version });
    const { harness, notices, facts, lookup } = await watch(schedule, 260);
    const ids = facts.flatMap((fact) => (fact.type === 'turn_started' ? fact.turn : []));
    expect(ids).toHaveLength(3);
    expect(ids.map((id) => lookup.find(id).record.id)).toEqual([ids[0], ids[0], ids[0]]);
    expect(lookup.list({ limit: 10 }).map(({ record }) => record)).toMatchObject([
      {
        outcome: 'completed',
        prompt: { fate: 'answered' },
        steers: [{ fate: 'answered' }],
        warnings: [],
        sendAgain: [],
      },
    ]);
    expect(JSON.stringify(traceOf(lookup.withSubagents(lookup.find(ids[2]!)))).match(/"codex\.rescue"/g)).toHaveLength(
      2,
    );
    expect(await harness.metric('rescues_total', { kind: 'reconnected' })).toBe(2);
    expect(notices).toEqual([]);
  },
);

test('when rescue gives up the operator is told, and the page comes at 300 s of silence all the same', async () => {
  const { notices } = await watch(plain([step('answer', { always: 'dead' })]), 320);
  expect(notices).toEqual([
    ['unacknowledged', 240],
    ['turn_silent', 300],
  ]);
});

test('errors that were waited out, and a timer that was extended, send no notice', async () => {
  const blips = { faults: ['drop', 'drop', 'drop'] as 'drop'[], thinks: 220 };
  const { notices, harness } = await watch(
    plain([step('command', blips), step('command', { thinks: 220 }), step('answer', { thinks: 220 })]),
    720,
  );
  expect(harness.records()[0]!).toMatchObject({
    outcome: 'completed',
    timeToFirstErrorSeconds: null,
    rescues: [{ kind: 'retry_waited' }, { kind: 'timer_extended' }],
  });
  expect(notices).toEqual([]);
});

test('the time left follows the extended timer', async () => {
  const { harness } = await watch(plain([step('command', { thinks: 250 }), step('answer', { thinks: 900 })]), 560);
  expect(harness.records()[0]!.secondsLeft).toBeCloseTo(290, -1);
});

test('a follow-up that was requeued is not counted as lost, and doctor names the live rules', async () => {
  const schedule = plain([step('answer', { faults: [{ status: 503, after: 59 }], thinks: 20 })], {
    happenings: [...FOLLOW_UP, { at: 50, kind: 'crash' }],
  });
  const { harness, tree, lookup } = await watch(schedule, 150);
  expect(lookup.find('last-failed').record).toMatchObject({
    steers: [{ fate: 'requeued' }],
    rescues: [{ kind: 'requeued' }],
  });
  expect(await harness.metric('rescues_total', { kind: 'requeued' })).toBe(1);
  expect([await harness.metric('steers_total'), await harness.metric('lost_steers_total')]).toEqual([1, 0]);
  expect(harness.records()[0]!).toMatchObject({ outcome: 'completed', prompt: { messages: [2], fate: 'answered' } });

  const [group] = await coverageOf(new NanoClaw(tree.root), harness.clock.wallMs);
  const choice = { rules: [...RESCUE_KINDS], ackTimeoutSeconds: 60 };
  const failures = (...args: Parameters<typeof checkRescue>) =>
    checkRescue(...args)
      .flatMap(({ finding, remedy }) => (remedy ? finding : []))
      .join();
  expect(checkRescue(group!, choice)).toEqual([
    { finding: `Rescue's live rules in family: ${RESCUE_KINDS.join(', ')}.` },
  ]);
  expect(failures(group!, { ...choice, ackTimeoutSeconds: 90 })).toContain('an earlier choice');
  expect(failures(group!, undefined)).toContain('which is now off');
  expect(failures({ ...group!, rescue: undefined }, choice)).toContain('without rescue');
  expect(failures({ ...group!, framesArrive: false }, choice)).toContain('cannot reconnect');
  const partly = { ...group!.rescue!, live: RESCUE_KINDS.slice(0, 4), off: RESCUE_KINDS.slice(4) };
  expect(failures({ ...group!, rescue: partly }, choice)).toContain('switched off in family: requeued.');
});
