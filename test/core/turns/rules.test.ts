import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { recordsOf } from '../../support/recordings.js';
import { input, THREAD, TURN, Wire } from '../../support/wire.js';

const CHILD = { threadId: 'child-thread', turnId: 'child-turn' };
const IDLE = 'stream disconnected before completion: idle timeout waiting for websocket';
const fates = (wire: Wire) => wire.records.map(({ steers }) => steers.map(({ fate }) => fate));
const started = (wire: Wire, item: object) => wire.notify('item/started', { item: { id: 'item', ...item } });
const idleTimeout = (wire: Wire, thread = THREAD) =>
  wire
    .log('sse_event', { 'event.kind': 'response.completed', 'error.message': IDLE }, thread)
    .log('websocket_request', {}, thread);

function withSubagent(waiting: boolean, wire = new Wire()) {
  const call = { type: 'collabAgentToolCall', receiverThreadIds: [CHILD.threadId] };
  wire
    .start()
    .notify('item/completed', { item: { ...call, id: 'spawn', tool: 'spawnAgent' } })
    .notify('turn/started', CHILD);
  return waiting ? started(wire, { ...call, tool: 'wait' }) : wire;
}

describe('outcome and cause', () => {
  test.each<[string, (wire: Wire) => Wire, string, string | null]>([
    ['a stop within 2 s of the timer', (wire) => wire.wait(601.9).stop(), 'timeout', 'silence'],
    ['a stop over 2 s from the timer', (wire) => wire.wait(597).stop(), 'abandoned', 'silence'],
    ['a stop while it works', (wire) => wire.wait(100).delta().wait(59).stop(), 'abandoned', 'other'],
    ['a timeout while it works', (wire) => wire.wait(590).delta().wait(10).stop(), 'timeout', 'busy'],
    [
      'a retry that progress followed',
      (wire) => idleTimeout(wire.wait(300)).wait(290).delta().wait(10).stop(),
      'timeout',
      'busy',
    ],
    ['an exit that nobody asked for', (wire) => wire.exit(1), 'crashed', 'other'],
    [
      'an interrupt that is not waited for',
      (wire) => wire.request('turn/interrupt', { threadId: THREAD, turnId: TURN }).stop(),
      'interrupted',
      null,
    ],
    [
      'an interrupt of another turn',
      (wire) => wire.request('turn/interrupt', { threadId: THREAD, turnId: 'x' }).stop(),
      'abandoned',
      'other',
    ],
    ['an abort', (wire) => wire.verdict('abort').stop(), 'interrupted', null],
    ['a stop at a retry notice', (wire) => wire.error('unexpected status 401', true).stop(), 'abandoned', 'auth'],
    [
      'two fatal errors, and then success',
      (wire) => wire.error('status 429', false).error('status 500', false).complete(),
      'failed',
      'rate_limit',
    ],
    [
      'a fatal error, and then the timer',
      (wire) => wire.error('status 500', false).wait(600).verdict('timeout').stop(),
      'failed',
      'server_error',
    ],
    ['a failed completion with no error before it', (wire) => wire.complete('failed'), 'failed', 'other'],
  ])('%s', (_, script, outcome, cause) => {
    expect(script(new Wire().start()).record).toMatchObject({ outcome, cause });
  });

  test('the NanoClaw shim takes the verdict that it sees, and infers none', () => {
    expect(new Wire('nanoclaw').start().wait(120).verdict('timeout').stop().record).toMatchObject({
      outcome: 'timeout',
      inferred: false,
      timeToFirstErrorSeconds: 120,
    });
    expect(new Wire('nanoclaw').start().wait(600).stop().record.outcome).toBe('abandoned');
    expect(new Wire('tap').start().wait(600).stop().record.inferred).toBe(true);
  });

  test("a timeout ends the oldest turn, and no other thread's", () => {
    const wire = new Wire()
      .start()
      .wait(590)
      .request('turn/start', { threadId: 'b' })
      .reply({ turn: { id: 'b1' } });
    wire.wait(10).verdict('timeout').wait(10).notify('turn/completed', { threadId: 'b', turnId: 'b1' });
    expect(wire.records.map(({ outcome }) => outcome)).toEqual(['timeout', 'completed']);
  });

  test('a turn that Codex carries on after the client gave up on it goes on under an id of its own', () => {
    const wire = new Wire().start().wait(600).verdict('timeout').wait(10);
    wire
      .request('turn/start', { threadId: THREAD, input: input('next') })
      .reply({ turn: { id: TURN } })
      .echo('next')
      .delta()
      .complete();
    expect(wire.records).toMatchObject([
      { id: TURN, outcome: 'timeout' },
      { id: expect.not.stringContaining(TURN), outcome: 'completed' },
    ]);
  });

  test('a completion that is still in the pipe at the exit counts', () => {
    const wire = new Wire().start();
    wire.observer.note({ type: 'exit', spawned: true, code: 0 });
    expect(wire.complete().exit().record).toMatchObject({ outcome: 'completed', timeToFirstErrorSeconds: null });
  });

  test('a Codex that ignores the stop does not keep the turn open', () => {
    const wire = new Wire().start().wait(10);
    wire.observer.note({ type: 'stop' });
    expect(wire.wait(11).record).toMatchObject({ outcome: 'abandoned', durationSeconds: 10 });
  });

  test('a turn/start that is refused is a failed turn whose prompt is lost', () => {
    const { record } = new Wire()
      .request('turn/start', { threadId: THREAD, input: input('x') })
      .refuse('Invalid request');
    expect(record).toMatchObject({ outcome: 'failed', cause: 'bad_request', prompt: { fate: 'lost' } });
  });
});

describe('start-up', () => {
  test.each<[string, (wire: Wire) => Wire, string]>([
    ['Codex is not installed', (wire) => wire.request('initialize').exit(-2, false), 'failed'],
    ['Codex exits at once', (wire) => wire.exit(1), 'crashed'],
    ['initialize hangs', (wire) => wire.request('initialize').wait(30).stop(), 'abandoned'],
    [
      'a resume is refused',
      (wire) => wire.request('initialize').reply({}).request('thread/resume').refuse().stop(),
      'failed',
    ],
    ['a resume is refused, and the client stays', (wire) => wire.request('thread/resume').refuse().wait(6), 'failed'],
  ])('%s', (_, script, outcome) => {
    expect(script(new Wire()).records).toMatchObject([
      { outcome, cause: 'startup', threadId: null, traceId: expect.stringMatching(/^[0-9a-f]{32}$/) },
    ]);
  });

  test('a step that hangs is not erased by another that succeeds', () => {
    const wire = new Wire()
      .request('thread/resume')
      .wait(30)
      .request('thread/start')
      .reply({ thread: { id: THREAD } });
    expect(wire.start().complete().wait(400).records).toMatchObject([
      { outcome: 'open', startupStep: 'thread', stalls: [{ phase: 'startup' }], sendAgain: [] },
      { outcome: 'completed' },
    ]);
  });

  test('a hang is an open record while it lasts', () => {
    expect(new Wire().request('initialize').wait(20).records).toMatchObject([
      { outcome: 'open', phase: 'startup', silenceSeconds: 20 },
    ]);
  });

  test('a stale thread that is replaced, and a client that never starts a turn, leave no record', () => {
    const wire = new Wire().request('initialize').reply({}).request('thread/resume').refuse('thread not found');
    expect(
      wire
        .request('thread/start')
        .reply({ thread: { id: THREAD } })
        .wait(700)
        .stop().records,
    ).toEqual([]);
  });
});

describe('phase', () => {
  test.each<[string, (wire: Wire) => Wire]>([
    ['model', (wire) => wire.log('websocket_request')],
    ['tool', (wire) => started(wire, { type: 'mcpToolCall' })],
    ['compaction', (wire) => started(wire, { type: 'contextCompaction' }).log('websocket_request')],
    ['model', (wire) => started(wire, { type: 'commandExecution' }).log('websocket_request')],
    ['model', (wire) => started(wire, { type: 'commandExecution' }).notify('thread/tokenUsage/updated')],
  ])('%s (%#)', (phase, script) => {
    expect(script(new Wire().start()).wait(301).record).toMatchObject({
      phase,
      stalls: [{ phase, confirmed: false, recovered: false }],
    });
  });

  test('is startup until the prompt is echoed', () => {
    const wire = new Wire().request('turn/start', { threadId: THREAD }).reply({ turn: { id: TURN } });
    expect(
      wire.log('startup_phase', { 'startup.phase': 'startup_prewarm_build_prompt' }).log('websocket_request').record
        .phase,
    ).toBe('startup');
  });
});

test('a stall is suspected, confirmed by the idle timeout, and can recover', () => {
  const wire = idleTimeout(new Wire().start().log('websocket_request').wait(2).delta().wait(300.1))
    .wait(1)
    .delta()
    .complete();
  expect(wire.record).toMatchObject({
    outcome: 'completed',
    longestSilenceSeconds: 301.1,
    timeToFirstErrorSeconds: null,
    timeToFirstFaultSeconds: 302.1,
    stalls: [{ atSeconds: 2, durationSeconds: 301.1, confirmed: true, recovered: true }],
  });
});

test("the HTTP client's inner repeats are neither retries nor faults", () => {
  const wire = new Wire()
    .start()
    .log('api_request', { attempt: 0, 'error.message': 'http 500' })
    .wait(1)
    .log('api_request', { attempt: 1 });
  expect(wire.delta().complete().record).toMatchObject({ retries: [], timeToFirstFaultSeconds: null });
});

describe('sub-agents', () => {
  test('progress counts for the parent only while it waits', () => {
    const silences = (waiting: boolean) =>
      withSubagent(waiting)
        .wait(50)
        .delta(CHILD)
        .wait(5)
        .records.map(({ silenceSeconds }) => silenceSeconds);
    expect([silences(true), silences(false)]).toEqual([
      [5, 5],
      [55, 5],
    ]);
  });

  test('a completion does not end the parent, and the two share a trace', () => {
    const [parent, child] = withSubagent(true).notify('turn/completed', {
      ...CHILD,
      turn: { status: 'completed' },
    }).records;
    expect(parent).toMatchObject({ outcome: 'open', phase: 'subagent', parentId: null });
    expect(child).toMatchObject({ outcome: 'completed', parentId: TURN, traceId: parent!.traceId });
  });

  test('a parent that is stopped over its error takes the error and its cause', () => {
    const { record } = withSubagent(false).wait(7).error('unexpected status 401', true, CHILD).stop();
    expect(record).toMatchObject({ outcome: 'abandoned', cause: 'auth', timeToFirstErrorSeconds: 7, retries: [] });
  });

  test("its stall is the waiting parent's, and explains the parent's timeout", () => {
    const { record } = idleTimeout(withSubagent(true).wait(315), CHILD.threadId).wait(285).stop();
    expect(record).toMatchObject({
      outcome: 'timeout',
      cause: 'idle_timeout',
      stalls: [{ phase: 'subagent', confirmed: true }],
    });
  });
});

describe('steers', () => {
  const accepted = (wire = new Wire()) => wire.start().steer('more').reply({ turnId: TURN });

  test('one is waiting until model output follows its echo', () => {
    const wire = accepted().delta();
    expect(wire.record.steers[0]).toMatchObject({ fate: 'pending', waiting: true });
    expect(wire.echo('more').wait(2).record.steers[0]!.waiting).toBe(true);
    expect(wire.delta().record.steers[0]!.waiting).toBe(false);
  });

  test('output before the echo is no answer, even within the same millisecond', () => {
    expect(fates(accepted().delta().delta().echo('more').complete())).toEqual([['unanswered']]);
  });

  test('an echo after a fatal error and the stop still counts', () => {
    const wire = accepted().error('quota exceeded', false);
    wire.observer.note({ type: 'stop' });
    expect(fates(wire.echo('more').exit())).toEqual([['unanswered']]);
  });

  test('a refusal that crosses the end of the turn is not a loss', () => {
    expect(fates(new Wire().start().steer('more').complete().refuse())).toEqual([['rejected']]);
  });

  test('one that Codex accepts for a turn that has ended is lost', () => {
    expect(fates(new Wire().start().complete().steer('more').reply({ turnId: TURN }))).toEqual([['lost']]);
  });

  test('a turn/start that crosses the end of the turn is the next turn', () => {
    const wire = new Wire()
      .start()
      .wait(1)
      .request('turn/start', { threadId: THREAD, input: input('next') })
      .complete();
    wire
      .reply({ turn: { id: 'second' } })
      .notify('turn/started', { turnId: 'second' })
      .echo('next', 'second')
      .wait(2)
      .stop();
    expect(wire.records).toMatchObject([
      { steers: [] },
      { id: 'second', durationSeconds: 2, prompt: { fate: 'unanswered' } },
    ]);
  });

  test('a gap in the journal makes the fate unknown', () => {
    const { facts } = accepted().echo('more').stop();
    const [record] = recordsOf(facts.filter((fact) => !(fact.type === 'echo' && fact.input === 2)));
    expect(record).toMatchObject({ incomplete: true, steers: [{ fate: 'unknown' }] });
  });
});

describe("follow-ups in NanoClaw's memory", () => {
  const queued = () => {
    const wire = new Wire('nanoclaw').start();
    wire.observer.followUp('more', [7, 9]);
    return wire;
  };

  test('one that was never sent is lost with the query, under its message numbers', () => {
    const { record } = queued().verdict('timeout').stop();
    expect(record.steers).toMatchObject([{ fate: 'lost', messages: [7, 9] }]);
    expect(diagnose(record).findings).toContain('2 messages (#7, #9) never reached the agent: send them again.');
  });

  test('one that was rejected and queued again is lost with the query, once', () => {
    expect(fates(queued().steer('more').refuse().verdict('timeout').stop())).toEqual([['lost']]);
  });

  test('one that outlives a good turn becomes the prompt of the next', () => {
    const wire = queued()
      .steer('more')
      .refuse()
      .complete()
      .start('more', 'second')
      .complete('completed', 'second')
      .stop();
    expect(wire.records).toMatchObject([
      { steers: [{ fate: 'rejected' }] },
      { steers: [], prompt: { messages: [7, 9] } },
    ]);
  });

  test('one whose refusal crosses the end of the turn is the next prompt, and is not lost', () => {
    const wire = queued().steer('more').complete().refuse().start('more', 'second').complete('completed', 'second');
    expect(wire.wait(20).stop().records).toMatchObject([
      { steers: [{ fate: 'rejected' }] },
      { steers: [], prompt: { messages: [7, 9] } },
    ]);
  });

  test('one that is sent to a Codex that died between turns is the lost prompt of a crash', () => {
    const wire = new Wire('nanoclaw').start().complete().exit(137);
    wire.observer.followUp('more', [7]);
    expect(wire.request('turn/start', { threadId: THREAD, input: input('more') }).records).toMatchObject([
      { outcome: 'completed', steers: [] },
      { outcome: 'crashed', prompt: { fate: 'lost', messages: [7] } },
    ]);
  });

  test('one that is pushed into a dead query is lost', () => {
    const wire = new Wire('nanoclaw').start().verdict('timeout').stop();
    wire.observer.followUp('late', [4]);
    expect(wire.record.steers).toMatchObject([{ fate: 'lost', messages: [4] }]);
  });

  test('one that is queued during a start-up that fails is lost', () => {
    const wire = new Wire('nanoclaw');
    wire.observer.followUp('early', [4]);
    expect(fates(wire.request('initialize').reply({}).request('thread/start').refuse().stop())).toEqual([['lost']]);
  });
});
