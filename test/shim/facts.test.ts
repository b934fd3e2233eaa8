import { describe, expect, test } from 'vitest';
import type { Fact } from '../../src/journal/facts.js';
import { factsOf, rowsOf } from '../support/recordings.js';
import { input, THREAD, TURN, Wire } from '../support/wire.js';

test("the model's output and a tool's are told apart, each with its own first and last time", () => {
  const wire = new Wire().start();
  const printed = () => wire.notify('item/commandExecution/outputDelta', { itemId: 'c', delta: 'x' });
  wire.delta();
  printed().wait(0.1).delta().wait(0.1);
  printed().wait(0.1).delta().wait(0.5);
  printed().wait(2);
  expect(wire.ofType('progress').slice(2)).toMatchObject([
    { first: 100, last: 300, model: 100 },
    { first: 200, last: 800, model: undefined },
  ]);
});

test('only a completed message with text is a message', () => {
  const wire = new Wire().start().notify('item/started', { item: { type: 'agentMessage', text: 'a' } });
  for (const item of [
    { type: 'reasoning', text: 'hm' },
    { type: 'agentMessage', text: ' \n', phase: 'final_answer' },
    { type: 'agentMessage', text: 'a', phase: 'commentary' },
    { type: 'agentMessage', text: 'a', phase: null },
    { type: 'agentMessage', text: 'a', phase: 'final_answer' },
  ])
    wire.notify('item/completed', { item });
  expect(wire.ofType('message')).toMatchObject([
    { phase: 'commentary' },
    { phase: undefined },
    { phase: 'final_answer' },
  ]);
});

test('hooks that overlap are paired by number, and one that Codex does not wait for is left out', () => {
  const wire = new Wire().start();
  const hook = (step: string, id: string, rest: object) => wire.notify(`hook/${step}`, { run: { id, ...rest } });
  hook('started', 'a', { eventName: 'preToolUse' });
  hook('started', 'b', { eventName: 'fromNextYear' });
  hook('started', 'c', { eventName: 'stop', executionMode: 'async' });
  hook('completed', 'b', { eventName: 'fromNextYear', status: 'stopped' });
  hook('completed', 'a', { eventName: 'preToolUse', status: 'blocked' });
  expect(wire.ofType('hook_started')).toMatchObject([{ hook: 1 }, { hook: 2 }]);
  expect(wire.ofType('hook_completed')).toMatchObject([
    { hook: 2, event: 'other', status: 'stopped' },
    { hook: 1, event: 'preToolUse', status: 'blocked' },
  ]);
});

test.each([
  ['approved', 'approved'],
  ['denied', 'denied'],
  ['timedOut', 'timed_out'],
  ['aborted', 'aborted'],
])('an approval review that ends %s is no progress, and has the status %s', (said, status) => {
  const wire = new Wire().start().notify('item/autoApprovalReview/started', { reviewId: 'r' });
  wire.notify('item/autoApprovalReview/completed', { reviewId: 'r', review: { status: said } });
  expect(wire.facts.slice(-2)).toMatchObject([
    { type: 'review_started', review: 1 },
    { type: 'review_completed', review: 1, status },
  ]);
});

test("a turn that the reviewer stops says so, by Codex's variant or by the reviewer's warning", () => {
  const turn = { id: TURN, status: 'interrupted', error: { codexErrorInfo: 'tooManyDenials' } };
  const wire = new Wire().start().notify('turn/completed', { turn }).start('again', 'second');
  wire.notify('guardianWarning', { message: 'Automatic approval review rejected too many approval requests' });
  wire.complete('interrupted', 'second').start('again', 'third').complete('interrupted', 'third');
  expect(wire.ofType('turn_completed').map((fact) => 'detail' in fact && fact.detail)).toEqual([
    'too_many_denials',
    'too_many_denials',
    false,
  ]);
});

test('a tool call has the id of its item, and returns once', () => {
  const call = { call_id: 'c', tool_name: 'exec_command' };
  const wire = new Wire().start().log('tool_call_received', call).wait(2);
  wire.notify('item/started', { item: { type: 'commandExecution', id: 'c' } });
  wire.log('tool_result', { ...call, success: 'false' }).log('tool_result_ready', call);
  wire.log('tool_result', { call_id: 'd', tool_name: 'write_stdin', duration_ms: '500', success: 'true' });
  expect(wire.ofType('item_started')).toMatchObject([{ item: 'item-1' }]);
  expect(wire.ofType('tool_returned')).toMatchObject([
    { item: 'item-1', name: 'exec_command', began: 0, failed: true },
    { item: 'item-2', name: 'write_stdin', kind: 'command', began: 1500, failed: false },
  ]);
});

test('the fullest bucket gives the rate limit, until it empties or resets', () => {
  const wire = new Wire().start();
  const resetsAt = Math.round(wire.clock.wall() / 1000) + 60;
  const limit = (limitId: string, primary: object) =>
    wire.notify('account/rateLimits/updated', { rateLimits: { limitId, primary } });
  limit('codex', { usedPercent: 96 });
  limit('side', { usedPercent: 0 });
  limit('side', { usedPercent: 50 });
  limit('codex', { usedPercent: 1 });
  limit('codex', { usedPercent: 99, resetsAt }).wait(61);
  limit('side', { usedPercent: 51 });
  expect(wire.ofType('rate_limit')).toMatchObject([96, 50, 99, 51].map((usedPercent) => ({ usedPercent })));
});

describe('a start-up', () => {
  test('has a number for each request, and the reason when one is refused', () => {
    const wire = new Wire().request('thread/start').request('thread/resume').refuse('no rollout found for thread id x');
    expect(wire.facts.slice(1)).toMatchObject([
      { type: 'startup', request: 1, resume: undefined },
      { type: 'startup', request: 2, resume: true },
      { type: 'startup_done', request: 2, ok: false, cause: 'thread_missing' },
    ]);
  });

  test.each([
    ['failed to initialize sqlite state runtime under /x: (code: 5) database is locked', 'database_locked'],
    ['failed to initialize sqlite state runtime under /x: unable to open database file', 'database'],
    ['invalid type: unit variant, expected string only', 'config'],
    ['error loading default config after config error: /x', 'config'],
  ])('that ends in "Error: %s" has the detail %s', (words, detail) => {
    const wire = new Wire();
    wire.observer.read('stderr', Buffer.from(`Error: ${words}\n`));
    expect(wire.ofType('startup_error')).toMatchObject([{ detail }]);
  });
});

test.each(['0.138.0', '0.177.4'])(
  "on %s, a review's hidden turn and thread take the ids that the client has",
  (version) => {
    const facts = factsOf(rowsOf(`frames/review-${version}`));
    const review = facts.slice(facts.findIndex((fact) => fact.type === 'input' && fact.promptless === 'review'));
    const distinct = (key: 'thread' | 'turn') =>
      new Set(review.flatMap((fact) => (key in fact ? Reflect.get(fact, key) : [])));
    expect(review.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['turn_started', 'response', 'turn_completed']),
    );
    expect([distinct('thread').size, distinct('turn').size]).toEqual([1, 1]);
  },
);

test.each([
  ['nanoclaw', true],
  ['another', undefined],
])('a <task> prompt from the client %s has task: %s', (name, task) => {
  const wire = new Wire().request('initialize', { clientInfo: { name } }).reply({});
  wire.request('turn/start', { threadId: THREAD, input: input('<task time="9:00">x</task>') });
  expect(wire.ofType('input')).toMatchObject([{ task }]);
});

test('listeners hear every fact in order, also if one of them throws or notes facts of its own', () => {
  const wire = new Wire();
  const heard: Fact[] = [];
  wire.observer.subscribe((fact) => {
    if (fact.type === 'turn_started') wire.observer.note({ type: 'heartbeat' });
    throw new Error('a bug');
  });
  wire.observer.subscribe((fact) => heard.push(fact));
  expect(heard).toEqual([]);
  wire.start().complete();
  expect(wire.ofType('heartbeat')).toHaveLength(1);
  expect(heard).toEqual(wire.facts.slice(1));
});
