import { describe, expect, test } from 'vitest';
import { keepsFollowUpWaiting, unacknowledgedFor } from '../../../src/core/turns/silence.js';
import { Script, TOKENS } from '../../support/script.js';

const started = () => new Script().start();
const CHILD = { thread: 'S', turn: 'SA' };
const EXEC = { item: 'x', kind: 'other', name: 'exec' } as const;
const unacknowledged = (script: Script) => unacknowledgedFor(script.turns[0]!, script.add('heartbeat').run.state.mono);

describe('a silence of 301 s', () => {
  test.each<[string, (script: Script) => Script, object]>([
    ['a request', (s) => s, { phase: 'model' }],
    ['the pause before a retry', (s) => s.fail('disconnected'), { phase: 'model' }],
    ['a call that has no item', (s) => s.respond(), { phase: 'tool' }],
    ['a request after the tools returned', (s) => s.respond().add('tokens', { tokens: TOKENS }), { phase: 'model' }],
    [
      'the end of an answered turn',
      (s) => s.say('final_answer').respond().add('tokens', { tokens: TOKENS }),
      { phase: 'tool' },
    ],
    ['a hook', (s) => s.respond().add('hook_started', { hook: 1, event: 'preToolUse' }), { phase: 'hook' }],
    ['a review', (s) => s.command().respond().add('review_started', { review: 1 }), { phase: 'review' }],
    ['a safety check', (s) => s.add('safety_check').add('safety_check'), { phase: 'safety_check' }],
    ['an approval', (s) => s.command().add('client_asked', { request: 1 }), { phase: 'client' }],
    ["a sub-agent's request", (s) => s.awaitSubagent(), { phase: 'subagent', subagentPhase: 'model' }],
    ["a sub-agent's tool", (s) => s.awaitSubagent().respond('S'), { phase: 'subagent', subagentPhase: 'tool' }],
    [
      'a sub-agent that only the log shows it waiting for',
      (s) => s.respond().add('tool_called', { item: 'w', kind: 'subagent', name: 'wait_agent' }),
      { phase: 'subagent', subagentPhase: null },
    ],
  ])('waiting for %s', (_, script, wait) => {
    expect(script(started()).wait(301).record).toMatchObject({ ...wait, stalls: [{ ...wait, recovered: false }] });
  });

  test('is no stall a millisecond before the threshold, and is one at it', () => {
    expect([299.999, 300].map((seconds) => started().wait(seconds).add('frames').say().record.stalls.length)).toEqual([
      0, 1,
    ]);
  });

  test('names the event of the hook', () => {
    expect(started().add('hook_started', { hook: 1, event: 'stop' }).record.hook).toBe('stop');
  });

  test('is named for the phase in which most of it was spent', () => {
    const script = new Script().ask().wait(290).add('echo', { input: 1 }).request().wait(20);
    expect(script.record).toMatchObject({ phase: 'model', stalls: [{ phase: 'startup' }] });
    expect(script.wait(280).record.stalls).toMatchObject([{ phase: 'model', durationSeconds: 590 }]);
  });

  test('does not count the phases of an earlier silence', () => {
    const script = new Script().ask().wait(290).add('echo', { input: 1 }).request().output().wait(200);
    script.add('safety_check').wait(101);
    expect(script.record.stalls).toMatchObject([{ phase: 'model', atSeconds: 290 }]);
  });

  test.each([
    ['idle_timeout', true],
    ['server_error', false],
    ['disconnected', false],
  ] as const)('that ends in %s is confirmed: %s', (cause, confirmed) => {
    expect(started().wait(301).fail(cause).record.stalls).toMatchObject([{ confirmed }]);
  });
});

describe('progress', () => {
  const chatter = (script: Script) => script.toolOutput();

  test('a command that prints in the background does not hide a silent model', () => {
    const { record } = started().command().respond().request().wait(600, chatter).timeOut();
    expect(record).toMatchObject({ cause: 'silence', silenceSeconds: 600, stalls: [{ phase: 'model' }] });
  });

  test.each<[string, (script: Script) => Script]>([
    ['a hook', (s) => s.add('hook_started', { hook: 1, event: 'stop' })],
    ['a sub-agent', (s) => s.request().awaitSubagent()],
    ['a turn that never closes', (s) => s.request().say('final_answer').respond()],
  ])('nor %s', (_, script) => {
    expect(script(started().command().respond()).wait(100, chatter).record.silenceSeconds).toBe(100);
  });

  test('a command that prints while the turn waits for it is progress', () => {
    const { record } = started().command().respond().wait(600, chatter).timeOut();
    expect(record).toMatchObject({ cause: 'busy', stalls: [] });
  });

  test('a quiet command that is polled is never a silent model', () => {
    const script = started();
    for (let poll = 0; poll < 3; poll++) script.wait(20).respond().wait(290).request();
    expect(script.record).toMatchObject({ stalls: [], longestSilenceSeconds: 290 });
  });

  test.each<[string, (script: Script) => Script, (script: Script) => Script]>([
    ['a response', (s) => s, (s) => s.respond()],
    ['a call that returns', (s) => s.respond(), (s) => s.add('tool_returned', { ...EXEC, began: 0, failed: false })],
    ['the usage of a response', (s) => s.respond(), (s) => s.add('tokens', { tokens: TOKENS })],
    [
      'the end of a hook',
      (s) => s.add('hook_started', { hook: 1, event: 'stop' }),
      (s) => s.add('hook_completed', { hook: 1, event: 'stop', status: 'completed' }),
    ],
    [
      'the end of a review',
      (s) => s.add('review_started', { review: 1 }),
      (s) => s.add('review_completed', { review: 1, status: 'approved' }),
    ],
    ['an approval', (s) => s.add('client_asked', { request: 1 }), (s) => s.add('client_replied', { request: 1 })],
    ['the end of a wait', (s) => s.awaitSubagent(), (s) => s.add('item_completed', { item: 'w', failed: false })],
    [
      'the end of a compaction',
      (s) => s.add('item_started', { item: 'k', kind: 'compaction', name: 'k' }),
      (s) => s.add('item_completed', { item: 'k', failed: false }),
    ],
  ])('%s ends a stall', (_, before, output) => {
    const { record } = output(before(started()).wait(310)).wait(1);
    expect(record).toMatchObject({ silenceSeconds: 1, stalls: [{ durationSeconds: 310, recovered: true }] });
  });

  test.each<[string, (script: Script) => Script]>([
    ['a retry', (s) => s.fail().request()],
    ['a frame', (s) => s.add('acknowledged').add('frame', { at: 100_000 })],
    ['late usage', (s) => s.add('tokens', { tokens: TOKENS })],
    ['empty usage', (s) => s.fail().add('tokens', { tokens: { ...TOKENS, output: 0 } })],
    ['the end of a background command', (s) => s.add('item_completed', { item: 'c1', failed: false })],
    ['a call that returns late', (s) => s.add('tool_returned', { ...EXEC, began: 0, failed: false })],
    [
      'the reply to another request',
      (s) => s.add('client_asked', { request: 1 }).add('client_replied', { request: 2 }),
    ],
    ["another turn's output", (s) => s.output({ turn: 'B' })],
  ])('%s is none', (_, script) => {
    expect(script(started().command().respond().request().wait(100)).record.silenceSeconds).toBe(100);
  });

  test.each<[string, (script: Script) => Script]>([
    ['output', (s) => s.output()],
    ['a failure', (s) => s.fail()],
    ['a response', (s) => s.respond().request()],
  ])('a safety check lasts until %s', (_, script) => {
    expect(script(started().add('safety_check').wait(5)).record.phase).toBe('model');
  });

  test('a hook that never completes does not hide the next request, unless that is only logged late', () => {
    const phaseAfter = (seconds: number) =>
      started().respond().add('hook_started', { hook: 1, event: 'stop' }).wait(seconds).request().record.phase;
    expect([phaseAfter(2), phaseAfter(0.2)]).toEqual(['model', 'hook']);
  });

  test('a follow-up is kept waiting by the model, and not by a tool, also in a sub-agent', () => {
    const scripts = [started(), started().respond(), started().awaitSubagent().respond('S')];
    expect(scripts.map((script) => keepsFollowUpWaiting(script.steer().turns[0]!))).toEqual([true, false, false]);
    expect(keepsFollowUpWaiting(started().turns[0]!)).toBe(false);
  });

  test('format 1 keeps its own rules', () => {
    const old = () => new Script({ version: 1, frames: false }).start();
    expect(old().command().respond().request().wait(600, chatter).timeOut().record.cause).toBe('busy');
    expect(old().wait(10).respond().wait(300).record).toMatchObject({ phase: 'model', silenceSeconds: 310 });
    expect(old().complete().record).toMatchObject({ prompt: { fate: 'answered' }, warnings: [] });
  });
});

describe('acknowledgement', () => {
  test('a request has none until a frame comes, and then has the age of the last', () => {
    const script = started().wait(61);
    expect([unacknowledged(script), script.record.acknowledged, script.record.lastFrameSeconds]).toEqual([
      61_000,
      false,
      null,
    ]);
    script.add('acknowledged').wait(30).add('acknowledged').add('frame', { at: 91_000 }).wait(240);
    expect(unacknowledged(script)).toBe(0);
    expect(script.record).toMatchObject({
      acknowledged: true,
      timeToAckSeconds: 61,
      lastFrameSeconds: 240,
      transport: 'websocket',
      stalls: [{ acknowledged: true }],
    });
    expect(script.eventsOf('request_acknowledged')).toHaveLength(1);
  });

  test.each<[string, Script]>([
    ['frames cannot be seen', new Script({ frames: false }).start()],
    ["the frame may have been another thread's", started().add('acknowledged', { ambiguous: true })],
    ['output came, though the log showed no frame', started().wait(2).output()],
  ])('nothing is claimed where %s', (_, script) => {
    expect(script.wait(301).record).toMatchObject({
      acknowledged: null,
      timeToAckSeconds: null,
      stalls: [{ acknowledged: null }],
    });
    expect([unacknowledged(script), script.eventsOf('request_acknowledged')]).toEqual([0, []]);
  });

  test('an HTTP request is one attempt, from its departure until its headers', () => {
    const script = new Script().ask().add('request_left', { transport: 'http' }).wait(70);
    expect(unacknowledged(script)).toBe(70_000);
    script.add('request', { transport: 'http', sent: 0 }).add('acknowledged').wait(5).add('frame', { at: 75_000 });
    expect(script.turns[0]!.attempts).toHaveLength(1);
    expect(script.record).toMatchObject({ timeToAckSeconds: 70, transport: 'http', lastFrameSeconds: 5 });
  });

  test("a departure that proves to be another thread's is taken back, and a logged request is not", () => {
    const script = started().respond().add('request_left', { transport: 'http' }).add('request_withdrawn');
    expect([script.record.phase, script.turns[0]!.attempts.length]).toEqual(['tool', 1]);
    expect(unacknowledged(started().add('request_withdrawn').wait(5))).toBe(5000);
  });

  test('the wait goes on through an idle timeout, and begins again after any other failure', () => {
    const after = (cause: 'idle_timeout' | 'server_error') =>
      unacknowledged(started().wait(40).fail(cause).request().wait(30));
    expect([after('idle_timeout'), after('server_error')]).toEqual([70_000, 30_000]);
  });

  test("a parent waits on its sub-agent's request, and on the deadest of several", () => {
    const script = started().awaitSubagent().respond('S');
    script.add('item_started', { item: 'all', kind: 'subagent', name: 'wait', waitsFor: [] });
    script.add('turn_started', { thread: 'S2', turn: 'SB' }).request('S2').wait(61);
    expect([unacknowledged(script), script.record.subagentPhase]).toEqual([61_000, 'model']);
  });
});

test("a parent has the faults of the sub-agent that it waits for, once, and no other's", () => {
  const retried = (script: Script) => script.wait(315).fail('idle_timeout', 'S').request('S');
  for (const later of [0, 100])
    expect(retried(started().awaitSubagent()).wait(later).timeOut().record).toMatchObject({
      cause: 'idle_timeout',
      timeToFirstFaultSeconds: 315,
      retries: [],
      subagentRetries: [{ atSeconds: 315, hidden: true }],
    });
  const unawaited = started().awaitSubagent().add('item_completed', { item: 'w', failed: false });
  expect(retried(unawaited).wait(10).timeOut().record).toMatchObject({
    subagentRetries: [],
    timeToFirstFaultSeconds: 325,
  });
});

test('a parent that is left waiting for a sub-agent that has failed takes its cause', () => {
  const script = started()
    .awaitSubagent()
    .wait(5)
    .add('error', { ...CHILD, cause: 'usage_limit', willRetry: false });
  expect(script.complete('failed', CHILD).wait(500).timeOut().record).toMatchObject({
    cause: 'usage_limit',
    timeToFirstFaultSeconds: 5,
  });
});
