import { describe, expect, test } from 'vitest';
import { rescueIsTrying, unacknowledgedFor } from '../../../src/core/turns/silence.js';
import { RESCUE_KINDS, type RescueKind } from '../../../src/journal/format.js';
import { Script } from '../../support/script.js';

const withRules = (live: readonly RescueKind[] = RESCUE_KINDS) =>
  new Script().add('rescue_rules', { live: [...live], off: [], ackTimeoutMs: 60_000 });
const interrupted = (script: Script, turn = 'A') =>
  script.add('rescued', { kind: 'reconnected', turn }).add('interrupt', { turn }).complete('interrupted', { turn });
const resumed = (script: Script, resent: number[] = [], input = 3, turn = 'B') =>
  script.add('turn_resumed', { resent }).ask(input, turn).add('echo', { input, turn }).request();
const answered = (script: Script) =>
  script
    .output({ turn: 'B' })
    .add('message', { turn: 'B', phase: 'final_answer' })
    .complete('completed', { turn: 'B' });
const dead = () => withRules().start().wait(45).steer().add('follow_up_held', { followUp: 2 }).wait(15);

describe('a reconnect', () => {
  test("is not what ends a turn that the user interrupts, before it or after another of rescue's acts", () => {
    const waited = dead().add('rescued', { kind: 'retry_waited' }).add('interrupt').complete('interrupted');
    const outcomes = [waited, interrupted(dead().add('interrupt'))].map(({ record }) => record.outcome);
    expect(outcomes).toEqual(['interrupted', 'interrupted']);
  });

  test('waits for the model, on no request, until the new process is up', () => {
    const script = interrupted(dead().command()).add('startup', { step: 'initialize', request: 3 }).wait(5);
    expect(script.records).toMatchObject([{ phase: 'model', acknowledged: null }]);
  });

  test("of a turn that had output still takes the new process's warm-up for no attempt", () => {
    const script = interrupted(withRules().start().output().wait(60)).wait(1).add('turn_resumed', { resent: [] });
    script.ask(3, 'B').request().fail().add('warmup', { done: true }).request();
    expect(script.turns[0]!.attempts.map(({ start }) => start)).toEqual([0, 61_000]);
  });

  test('is one record, with both ids and the steer that was sent again', () => {
    const script = answered(resumed(interrupted(dead()), [2]).wait(1));
    expect(script.records).toMatchObject([
      {
        id: 'A',
        aliases: ['B'],
        outcome: 'completed',
        longestSilenceSeconds: 61,
        retries: [],
        prompt: { fate: 'answered' },
        steers: [{ fate: 'answered', messages: [2] }],
        rescues: [{ kind: 'reconnected', atSeconds: 60 }],
      },
    ]);
    expect(script.types.filter((type) => /^(turn_|rescued|steer_sent)/.test(type))).toEqual([
      'turn_began',
      'steer_sent',
      'rescued',
      'turn_ended',
      'turn_settled',
    ]);
    expect(script.turns[0]!.attempts).toMatchObject([{ start: 0, end: 60_000 }, { start: 60_000 }]);
  });

  test('on a new process has no start-up record, and keeps its attempts past the warm-up', () => {
    const script = interrupted(dead()).wait(1).add('startup', { step: 'initialize', request: 3 });
    script.add('startup_done', { ok: true, request: 3 }).request().add('warmup', { done: true });
    expect(answered(resumed(script)).records).toMatchObject([{ outcome: 'completed', steers: [{ fate: 'requeued' }] }]);
    expect(script.turns[0]!.attempts).toHaveLength(2);
  });

  test('resets neither the silence nor the wait for an acknowledgement', () => {
    const script = resumed(interrupted(resumed(interrupted(dead())).wait(120), 'B'), [], 4, 'C').wait(125);
    expect(script.record).toMatchObject({
      aliases: ['B', 'C'],
      silenceSeconds: 305,
      stalls: [{ acknowledged: false }],
    });
    expect(unacknowledgedFor(script.turns[0]!, 305_000)).toBe(305_000);
  });

  test.each<[string, (script: Script) => Script, string]>([
    ['an abort', (s) => interrupted(s).add('verdict', { verdict: 'abort' }).stop(), 'interrupted'],
    ['the timer', (s) => interrupted(s).timeOut(), 'timeout'],
    ['a stop', (s) => interrupted(s).stop(), 'abandoned'],
    ['the answer', (s) => s.add('rescued', { kind: 'reconnected' }).add('interrupt').say().complete(), 'completed'],
    [
      'a refusal of the new turn',
      (s) =>
        interrupted(s)
          .add('turn_resumed', { resent: [] })
          .add('input', { input: 3, via: 'start' })
          .add('input_rejected', { input: 3, cause: 'thread_missing' }),
      'failed',
    ],
    [
      "the user's interrupt of the new turn",
      (s) => resumed(interrupted(s)).add('interrupt', { turn: 'B' }).stop(),
      'interrupted',
    ],
  ])('that meets %s ends the record', (_, script, outcome) => {
    expect(script(dead()).records).toMatchObject([{ outcome }]);
  });
});

test('rescue is trying until it gives up, and again once the upstream is back', () => {
  const trying = (script: Script) => rescueIsTrying(script.turns[0]!);
  const gaveUp = () => dead().add('rescue_gave_up');
  const scripts = [dead(), gaveUp(), gaveUp().add('acknowledged'), gaveUp().output()];
  expect(scripts.map(trying)).toEqual([true, false, true, true]);
  const never = [new Script().start(), withRules(['requeued']).start(), withRules().start().awaitSubagent()];
  expect([...never, dead().add('rescue_rules', { live: [] })].map(trying)).toEqual([false, false, false, false]);
});

test('the time left follows the extended timer', () => {
  expect(withRules().start().wait(500).add('deadline', { inMs: 600_000 }).wait(200).record.secondsLeft).toBe(400);
});

test('an error that rescue withholds is no first error, unless it is passed on or is fatal', () => {
  const blip = (willRetry = true) =>
    withRules().start().wait(3).add('error', { cause: 'server_error', willRetry }).wait(1);
  const times = [blip(), blip().add('error_passed'), blip(false)].map(({ record }) => record.timeToFirstErrorSeconds);
  expect(times).toEqual([null, 3, 3]);
});

test("a sub-agent's error that rescue withholds is not why its parent was stopped", () => {
  const script = withRules().start().respond().add('turn_started', { thread: 'S', turn: 'SA' });
  script.add('error', { thread: 'S', turn: 'SA', cause: 'auth', willRetry: false });
  expect(script.stop().record).toMatchObject({ cause: 'other', timeToFirstErrorSeconds: null });
});

test.each<[string, (script: Script) => Script, string]>([
  ['the timer', (s) => s.timeOut().add('rescued', { kind: 'requeued' }), 'requeued'],
  [
    "a stop, and then rescue's interrupt",
    (s) => s.add('stop').add('interrupt').complete('interrupted').stop(),
    'requeued',
  ],
  ['a kill', (s) => s.clock('vanished'), 'requeued'],
  ['its echo', (s) => s.add('echo', { input: 2 }).timeOut(), 'unanswered'],
  ['an abort', (s) => s.add('verdict', { verdict: 'abort' }).stop(), 'lost'],
])('a held follow-up, after %s', (_, script, fate) => {
  const { turns } = script(dead());
  expect(turns[0]!.steers).toMatchObject([{ fate }]);
  expect(turns[0]!.rescues).toHaveLength(fate === 'requeued' ? 1 : 0);
});

test('a held follow-up that has become the next prompt is requeued too', () => {
  const script = withRules()
    .start()
    .add('follow_up', { followUp: 2, messages: [2] })
    .add('follow_up_held', { followUp: 2 });
  script.say().complete().ask(2, 'B', { followUp: 2 }).timeOut();
  expect(script.records[1]).toMatchObject({
    prompt: { fate: 'requeued' },
    rescues: [{ kind: 'requeued' }],
    sendAgain: [],
  });
});
