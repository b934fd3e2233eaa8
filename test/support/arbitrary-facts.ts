import fc from 'fast-check';
import type { Fact, Observation } from '../../src/journal/facts.js';
import { CAUSES } from '../../src/journal/format.js';

const thread = fc.constantFrom('a', 'a', 'a', 'b', 'c');
const turn = fc.constantFrom('t1', 't1', 't1', 't2', 't3');
const small = fc.integer({ min: 1, max: 4 });
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const reason = { cause: fc.constantFrom(...CAUSES) };
const tokens = fc.constant({ input: 5, output: 2, cached: 1, reasoning: 0 });
const time = fc.nat(2_000_000);
const one = fc.constantFrom;

const call = { thread, item: one('i', 'j'), kind: one('other'), name: one('exec') };
const hook = { thread, hook: small, event: one('stop', 'userPromptSubmit') };

const FIELDS: Record<string, Record<string, fc.Arbitrary<unknown>>> = {
  heartbeat: {},
  startup: { step: one('initialize', 'thread'), request: small, resume: fc.boolean() },
  startup_done: { ok: fc.boolean(), request: small, thread: maybe(thread) },
  input: {
    input: small,
    thread,
    via: one('start', 'start', 'steer'),
    followUp: maybe(small),
    promptless: one(undefined, undefined, undefined, 'review'),
  },
  input_accepted: { input: small, turn },
  input_rejected: { input: small, ...reason },
  follow_up: { followUp: small, messages: fc.array(small, { maxLength: 2 }) },
  echo: { thread, turn, input: maybe(small) },
  turn_started: { thread, turn },
  turn_completed: { thread, turn, result: one('completed', 'interrupted', 'failed'), ...reason },
  progress: { thread, turn, first: time, last: time, model: maybe(time) },
  item_started: {
    thread,
    turn,
    item: one('i', 'j'),
    kind: one('command', 'subagent', 'compaction'),
    name: one('n'),
    waitsFor: maybe(fc.array(thread, { maxLength: 2 })),
  },
  item_completed: { thread, turn, item: one('i', 'j'), failed: fc.boolean() },
  subagent: { thread, turn, child: thread },
  client_asked: { thread, request: small },
  client_replied: { request: small },
  interrupt: { thread, turn },
  error: { thread, turn, ...reason, willRetry: fc.boolean(), number: maybe(small) },
  fallback_warning: { thread, ...reason },
  tokens: { thread, turn, tokens },
  warmup: { thread, done: fc.boolean() },
  request: { thread, transport: one('http'), sent: time, inner: maybe(fc.boolean()) },
  response: { thread, tokens },
  request_failed: { thread, ...reason },
  retry_logged: { number: maybe(small), fallback: fc.boolean() },
  frames: {},
  request_left: { thread, transport: one('http') },
  request_withdrawn: { thread },
  acknowledged: { thread },
  frame: { at: time },
  message: { thread, turn, phase: one(undefined, 'final_answer') },
  tool_called: call,
  tool_returned: { ...call, began: time, failed: maybe(fc.boolean()) },
  hook_started: hook,
  hook_completed: { ...hook, status: one('completed', 'blocked') },
  review_started: { thread, turn, review: small },
  review_completed: { thread, turn, review: small, status: one('denied', 'timed_out') },
  safety_check: { thread, turn },
  rerouted: { thread, turn, model: maybe(one('m')) },
  mcp_server: { thread: maybe(thread), status: one('starting', 'ready', 'failed') },
  client_result: {},
  rescued: { thread, turn, kind: one('reconnected') },
  turn_resumed: { thread, turn, resent: fc.array(small, { maxLength: 2 }) },
  follow_up_held: { followUp: small },
};

const observation = fc.oneof(
  ...Object.entries(FIELDS).map(([type, fields]) => ({
    weight: /^(input|turn_started)$/.test(type) ? 24 : 4,
    arbitrary: fc.record({ type: one(type), ...fields }),
  })),
  {
    weight: 1,
    arbitrary: one(
      { type: 'stop' },
      { type: 'exit', spawned: true },
      { type: 'verdict', verdict: 'timeout' },
      { type: 'verdict', verdict: 'abort' },
    ),
  },
) as fc.Arbitrary<Observation>;

/** A closed journal of well-formed facts in any order, as an agent could forge one. Few ids, so that they collide. */
export function arbitraryJournal(began: number): fc.Arbitrary<Fact[]> {
  const step = fc.tuple(observation, one(0, 0, 0, 100, 2000, 301_000));
  return fc.array(step, { minLength: 10, maxLength: 120, size: 'max' }).map((steps) => {
    const header: Observation = { type: 'journal', version: 2, run: 'forged', shim: 'tap', turnTimeoutMs: 600_000 };
    let mono = 0;
    return [[header, 0] as const, ...steps, [{ type: 'closed' }, 0] as const].map(([fact, pause], n) => ({
      ...fact,
      n,
      mono: (mono += pause),
      wall: began + mono,
    }));
  });
}
