import { describe, expect, test, vi } from 'vitest';
import type { Observation } from '../../../src/journal/facts.js';
import { RESCUE_KINDS, type RescueKind } from '../../../src/journal/format.js';
import { Machine } from '../../../src/shim/rescue/machine.js';
import { mailboxOf, type Mailbox } from '../../../src/shim/rescue/nanoclaw.js';
import { Redeliveries } from '../../../src/shim/rescue/rules/requeued.js';
import { isAboutCredentials } from '../../../src/shim/rescue/rules/retry-waited.js';
import { Sight } from '../../../src/shim/rescue/sight.js';
import { messagesIn } from '../../support/promise/model.js';
import type { Result } from '../../support/promise/run.js';
import type { Happening, Schedule } from '../../support/promise/schedule.js';
import { onFakeTimers, plain, runScripted, step } from '../../support/promise/scripted.js';

onFakeTimers();

const TIMEOUT = 'Error: Turn timed out after 600000ms';
const BLIP = { status: 503, after: 0 };
const followUp = (at: number): Happening => ({ at, kind: 'follow_up' });
const without = (kind: RescueKind) => RESCUE_KINDS.filter((other) => other !== kind);
const replies = (result: Result) => result.replies.map(({ at, text }) => [Math.floor(at), text]);
const secondsOf = ({ facts }: Result, what: string) =>
  facts
    .filter((fact) => (fact.type === 'rescued' ? fact.kind : fact.type) === what)
    .map(({ mono }) => Math.floor(mono / 1000));

/** For each rule, a schedule that ends better with it. */
const NEEDS: Record<RescueKind, Schedule> = {
  subagent_ignored: plain([step('spawn'), step('wait'), step('answer')]),
  retry_waited: plain([step('answer', { faults: [BLIP, BLIP, BLIP] })]),
  timer_extended: plain([...Array.from({ length: 3 }, () => step('command', { thinks: 220 })), step('answer')]),
  reconnected: plain([step('answer', { faults: ['dead', 'dead'] })]),
  requeued: plain([step('answer', { faults: [{ ackAfter: 0 }], thinks: 900 })], { happenings: [followUp(45)] }),
};

test.each(RESCUE_KINDS)('%s acts once where it is needed, and not at all if it is left out', async (kind) => {
  const [on, off] = [await runScripted(NEEDS[kind]), await runScripted(NEEDS[kind], { rules: without(kind) })];
  expect(secondsOf(on, kind)).toHaveLength(kind === 'reconnected' ? 2 : 1);
  expect(secondsOf(off, kind)).toEqual([]);
  expect(replies(on)).not.toEqual(replies(off));
});

describe.each(['0.138.0', '0.155.1'])('reconnected, on %s,', (version) => {
  const run = (steps: Schedule['steps'], rest?: Partial<Schedule>) => runScripted(plain(steps, { version, ...rest }));

  test('sends the steers that were dropped again, once, and stays in one journal', async () => {
    const result = await run([step('answer', { faults: ['dead'] })], { happenings: [followUp(45), followUp(60.01)] });
    expect(replies(result)).toEqual([[60, expect.stringContaining('seen [1,2,3]')]]);
    expect(messagesIn(result.history)).toEqual([1, 2, 3]);
    expect(result.journals()).toHaveLength(1);
    expect(secondsOf(result, 'codex')).toEqual(version === '0.138.0' ? [0, 60] : [0]);
    expect(secondsOf(result, 'exit')).toHaveLength(1);
  });

  test('waits twice as long the second time, and leaves the third attempt to Codex', async () => {
    const result = await run([step('answer', { always: 'dead' })]);
    expect(secondsOf(result, 'reconnected')).toEqual([60, 180]);
    expect(secondsOf(result, 'rescue_gave_up')[0]).toBe(240);
    expect(replies(result)).toEqual([[600, TIMEOUT]]);
  });

  test('starts afresh after a reconnect that worked, and stays patient with a model that is slow', async () => {
    const stalls = (fault: object) => run([step('command', fault), step('command', fault), step('answer', fault)]);
    expect(secondsOf(await stalls({ faults: ['dead'] }), 'reconnected')).toEqual([60, 120, 180]);
    expect(secondsOf(await stalls({ always: { ackAfter: 70 } }), 'reconnected')).toEqual([60]);
  });

  test('costs a model that then thinks none of its time', async () => {
    const result = await run([step('answer', { faults: ['dead', 'dead'], thinks: 590 })]);
    expect(replies(result)).toEqual([[770, 'seen [1] new [1]']]);
  });

  test('kills no process in which a sub-agent is at work', async () => {
    const result = await run([step('spawn'), step('answer', { faults: ['dead'] })], {
      child: step('answer', { always: 'dead' }),
    });
    expect(secondsOf(result, version === '0.138.0' ? 'rescue_gave_up' : 'reconnected')[0]).toBe(60);
    expect(secondsOf(result, 'codex')).toEqual([0]);
  });

  test('begins no new turn after an abort', async () => {
    const result = await run([step('answer', { faults: ['dead'] })], { happenings: [{ at: 60.01, kind: 'abort' }] });
    expect([secondsOf(result, 'reconnected'), secondsOf(result, 'turn_resumed'), result.replies]).toEqual([
      [60],
      [],
      [],
    ]);
  });
});

test("a reconnect does not push Codex's own retry past NanoClaw's timer", async () => {
  const slowBlips = Array.from({ length: 4 }, () => ({ status: 503, after: 59 }));
  const timed = await runScripted(plain([step('answer', { faults: [...slowBlips, 'dead'] })]));
  expect([secondsOf(timed, 'reconnected'), secondsOf(timed, 'rescue_gave_up')]).toEqual([[], [302]]);
});

test('retry_waited passes on the first error after 400 s without progress, and one about credentials at once', async () => {
  const rules = without('reconnected');
  const slow = await runScripted(plain([step('answer', { always: { status: 503, after: 150 } })]), { rules });
  expect([replies(slow), secondsOf(slow, 'error_passed')]).toEqual([[[451, 'Error: unexpected status 503']], [451]]);
  const badKey = plain([step('answer', { always: { status: 401, after: 0 } })]);
  expect(replies(await runScripted(badKey))).toEqual(replies(await runScripted(badKey, { rules: [] })));
  const said = (additionalDetails: string) => isAboutCredentials({ message: 'Reconnecting... 2/5', additionalDetails });
  expect(
    ['Read-only file system (os error 30)', 'token_expired', 'Please try signing in again'].map(said),
  ).not.toContain(false);
  expect(said('stream disconnected before completion')).toBe(false);
});

test('timer_extended ends a turn that falls silent 600 s later, and one that never ends within the hour', async () => {
  const work = (count: number) => Array.from({ length: count }, () => step('command', { thinks: 200 }));
  expect(replies(await runScripted(plain([...work(2), step('answer', { thinks: 900 })])))).toEqual([[1000, TIMEOUT]]);
  const [[seconds, text]] = replies(await runScripted(plain([...work(30), step('answer')]))) as [[number, string]];
  expect([seconds > 3300 && seconds <= 3600, text]).toEqual([true, TIMEOUT]);
});

describe('requeued', () => {
  const stuck = (...happenings: Happening[]) => runScripted({ ...NEEDS.requeued, happenings });

  test('delivers a follow-up once more, and no more', async () => {
    for (const also of [[], [{ at: 100, kind: 'kill' }], [{ at: 100, kind: 'crash' }]] as Happening[][]) {
      const { messages, history } = await stuck(followUp(45), ...also);
      expect(messages[1]).toMatchObject({ deliveries: ['follow_up', 'prompt'], ack: 'completed' });
      expect(messagesIn(history).filter((number) => number === 2)).toEqual([2]);
    }
  });

  test('lets go of it if the user aborts', async () => {
    const { messages } = await stuck(followUp(45), { at: 100, kind: 'abort' });
    expect(messages[1]).toMatchObject({ deliveries: ['follow_up'], ack: 'completed' });
  });

  test("shows NanoClaw's host a sign of life after the claim", async () => {
    const { beats, facts } = await stuck(followUp(45));
    const heldAt = facts.find(({ type }) => type === 'follow_up_held')!.seenAt;
    expect(beats.filter((at) => at > heldAt + 1000 && at < heldAt + 5000)).toHaveLength(1);
  });

  test('resumes the thread that NanoClaw forgot, once, and not after /clear', () => {
    const redeliveries = new Redeliveries();
    const stored = (thread?: string) => ({ storedThread: () => thread }) as Mailbox;
    redeliveries.thread = 'first';
    expect([redeliveries.threadToResume(stored('first')), redeliveries.threadToResume(stored('first'))]).toEqual([
      'first',
      undefined,
    ]);
    redeliveries.thread = 'first';
    expect(redeliveries.threadToResume(stored())).toBeUndefined();
  });
});

describe('where NanoClaw has changed,', () => {
  const rulesOf = ({ facts }: Result) => facts.findLast(({ type }) => type === 'rescue_rules');
  const both = plain([step('answer', { faults: ['dead'] })], { happenings: [followUp(45)] });

  test('a mailbox that throws switches requeued off alone', async () => {
    const result = await runScripted(both, {
      alter(_, mailbox) {
        mailbox.claim = () => {
          throw new Error('database is locked');
        };
      },
    });
    expect(rulesOf(result)).toMatchObject({ live: without('requeued'), off: ['requeued'] });
    expect(replies(result)).toEqual([[60, 'seen [1,2] new [1,2]']]);
    expect(
      mailboxOf({ markProcessing() {}, markCompleted() {}, getMessageIn() {}, getContinuation() {} }),
    ).toBeUndefined();
  });

  test('a timer that cannot be told from another switches timer_extended off alone', async () => {
    const timer = globalThis.setTimeout;
    const result = await runScripted(both, {
      alter: (provider) =>
        Object.defineProperty(provider, 'turnTimeoutMs', {
          value: { [Symbol.toPrimitive]: () => (setTimeout(() => {}, 1), 600_000) },
        }),
    });
    expect(rulesOf(result)).toMatchObject({ live: without('timer_extended'), off: ['timer_extended'] });
    expect([replies(result), globalThis.setTimeout]).toEqual([[[60, 'seen [1,2] new [1,2]']], timer]);
  });

  test('a runtime that lacks a call leaves the turn as it is without rescue', async () => {
    const alter = (provider: { runtime: object }) => Object.assign(provider.runtime, { interruptCodexTurn: undefined });
    const result = await runScripted(both, { alter });
    expect(rulesOf(result)).toMatchObject({ live: [], off: RESCUE_KINDS });
    expect(result.replies).toEqual((await runScripted(both, { rules: [] })).replies);
  });

  test('a new process that cannot be started fails the turn, and its follow-up comes again', async () => {
    const result = await runScripted(
      { ...both, version: '0.138.0' },
      {
        alter({ runtime }) {
          const initialize = runtime.initializeCodexAppServer.bind(runtime);
          let calls = 0;
          runtime.initializeCodexAppServer = (server) =>
            ++calls === 2 ? Promise.reject(new Error('no')) : initialize(server);
        },
      },
    );
    expect(result.replies.map(({ text }) => text)).toEqual(['Error: no', 'seen [1,2] new [1,2]']);
  });
});

describe('rescue sees', () => {
  const own = { thread: 'own', turn: 'turn' };
  const request: Observation = { type: 'request', thread: 'own', transport: 'websocket', sent: 0 };
  function after(...observations: Observation[]) {
    const sight = new Sight(Object.assign(new Machine(() => {}), own));
    vi.advanceTimersByTime(1);
    for (const observation of observations) sight.read({ ...observation, n: 0, wall: 0, mono: 0 });
    return sight;
  }

  test('a request as dead only if the log would show a frame, and no frame of any thread came', () => {
    const isDead = (...observations: Observation[]) => after(...observations).unacknowledgedSince !== undefined;
    const overHttp: Observation = { type: 'request_left', thread: 'own', transport: 'http' };
    const started = (thread: string): Observation => ({ type: 'turn_started', thread, turn: thread });
    expect([isDead({ type: 'frames' }, request), isDead(started('own'), overHttp)]).toEqual([true, true]);
    expect([
      isDead({ type: 'log' }, request),
      isDead({ type: 'frames' }, request, { type: 'frame', at: 0 }),
      isDead({ type: 'frames' }, { type: 'warmup', thread: 'own', done: false }, request),
      isDead({ type: 'frames' }, { ...request, thread: 'child' }),
    ]).not.toContain(true);
    expect(after(started('own'), overHttp).requestMayBeAnothers).toBe(false);
    expect(after(started('own'), started('child'), overHttp).requestMayBeAnothers).toBe(true);
  });

  test("a command's or a sub-agent's output as progress only while the model is not awaited", () => {
    const output: Observation = { type: 'progress', ...own, first: 0, last: 0 };
    const childs: Observation = { ...output, thread: 'child', model: 0 };
    const counts = (...observations: Observation[]) => after(...observations).progressAt > 0;
    expect([
      counts({ type: 'log' }, output),
      counts({ type: 'log' }, childs),
      counts(request, { ...output, model: 0 }),
    ]).not.toContain(false);
    expect([counts({ type: 'log' }, request, output), counts(request, childs), counts(output)]).not.toContain(true);
  });
});
