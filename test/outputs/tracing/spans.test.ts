import { expect, test } from 'vitest';
import { SpanMaker } from '../../../src/outputs/tracing/sdk.js';
import { traceOf } from '../../../src/outputs/tracing/trace.js';
import { waterfallOf } from '../../../src/outputs/tracing/waterfall.js';
import { factsOf, rowsOf, turnsOf } from '../../support/recordings.js';
import { rescuedAndRerouted, withFrames } from '../../support/signals.js';

const spansFor = (name: string) => traceOf(turnsOf(factsOf(rowsOf(name))));
const tree = (name: string) =>
  waterfallOf(spansFor(name)).rows.map(({ span, depth }) => '  '.repeat(depth) + span.name);

test('the headline stall is this tree, with these times and attributes', () => {
  const spans = spansFor('0.155.1/full-timeout');
  const seconds = (time: number) => Math.round((time - spans[0]!.start) / 1000) + 0;
  const rows = waterfallOf(spans).rows.map(({ span, depth }) => [
    depth,
    span.name,
    seconds(span.start),
    seconds(span.end),
    span.error,
  ]);
  expect(rows).toEqual([
    [0, 'invoke_agent family', 0, 600, 'idle_timeout'],
    [1, 'codex.startup', 0, 15, null],
    [1, 'codex.stall', 0, 600, null],
    [1, 'chat gpt-5.4', 15, 600, 'idle_timeout'],
    [2, 'codex.attempt', 15, 315, 'idle_timeout'],
    [2, 'codex.retry', 315, 600, 'idle_timeout'],
    [1, 'codex.steer', 45, 600, 'lost'],
    [1, 'codex.timeout', 0, 600, 'idle_timeout'],
  ]);
  expect(Object.fromEntries(spans.map(({ role, attributes }) => [role, attributes]))).toMatchObject({
    turn: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': 'family',
      'gen_ai.conversation.id': '01a2d67c-ad10-7621-b4b4-c732f7e0a235',
      'error.type': 'idle_timeout',
    },
    retry: { 'turnwatch.retry.number': 1, 'turnwatch.retry.cause': 'idle_timeout', 'turnwatch.retry.hidden': true },
    stall: { 'turnwatch.stall.phase': 'model', 'turnwatch.stall.confirmed': true, 'turnwatch.stall.recovered': false },
    steer: { 'turnwatch.steer.fate': 'lost' },
  });
  expect(new Set(spans.map(({ traceId }) => traceId))).toEqual(new Set(['01a2d67cad417cb19d06dbec01f52225']));
});

test('span ids are distinct, and the same each time', () => {
  const ids = () => spansFor('0.155.1/silent').map(({ spanId }) => spanId);
  expect(new Set(ids()).size).toBe(ids().length);
  expect(ids()).toEqual(ids());
});

test('each model call has its own usage, and a tool stands between them', () => {
  const call = ['  chat gpt-5.5', '    codex.attempt'];
  expect(tree('0.155.1/healthy-tool')).toEqual([
    'invoke_agent family',
    '  codex.startup',
    ...call,
    '  execute_tool commandExecution',
    ...call,
  ]);
  const usage = spansFor('0.155.1/healthy-tool').flatMap(
    ({ attributes }) => attributes['gen_ai.usage.input_tokens'] ?? [],
  );
  expect(usage).toEqual([240, 120, 120]);
});

test.each([
  ['0.177.4/subagent', '  invoke_agent family'],
  ['0.177.4/subagent', '      codex.retry'],
  ['0.155.1/compaction-auto', '  codex.compaction'],
  ['0.155.1/approval-unanswered', '  codex.approval'],
  ['0.155.1/mcp-required-crash', '  codex.startup'],
])('%s has the row "%s"', (name, row) => {
  expect(tree(name)).toContain(row);
});

test('OTLP has our ids and times, an error status, and nothing about the host', () => {
  const spans = spansFor('0.155.1/full-timeout');
  const [{ resource, scopeSpans }] = JSON.parse(new SpanMaker().toOtlpJson(spans).toString()).resourceSpans;
  expect(scopeSpans[0].spans).toMatchObject(
    spans.map(({ traceId, spanId, name, start, end, error }) => ({
      traceId,
      spanId,
      name,
      startTimeUnixNano: `${start}000000`,
      endTimeUnixNano: `${end}000000`,
      status: { code: error ? 2 : 0 },
    })),
  );
  expect(scopeSpans[0].spans[1].parentSpanId).toBe(spans[0]!.spanId);
  expect(resource.attributes.filter(({ key }: { key: string }) => !/^(service|telemetry)\./.test(key))).toEqual([]);
});

test('an acknowledgement, a hook, a rescue and a warning each reach the trace', () => {
  const spans = traceOf(turnsOf(rescuedAndRerouted().facts));
  expect(Object.fromEntries(spans.map(({ name, attributes }) => [name, attributes]))).toMatchObject({
    'invoke_agent family': {
      'turnwatch.turn.warnings': ['rerouted'],
      'turnwatch.turn.started_by': 'client',
      'turnwatch.turn.time_to_ack_seconds': 65,
      'turnwatch.transport': 'websocket',
    },
    'codex.attempt': { 'turnwatch.request.acknowledged': true, 'turnwatch.request.time_to_ack_seconds': 65 },
    'codex.hook': { 'turnwatch.hook.event': 'stop' },
    'codex.rescue': { 'turnwatch.rescue.kind': 'subagent_ignored' },
  });
  expect(spans.filter(({ role }) => role === 'tool')).toEqual([]);
});

test('a plain turn, sent alone, is under 4,500 bytes', () => {
  const journal = withFrames().start();
  journal.at(0.456).add({ type: 'acknowledged', thread: journal.thread });
  const { facts } = journal.at(2.345).complete();
  expect(new SpanMaker().toOtlpJson(traceOf(turnsOf(facts))).length).toBeLessThan(4500);
});
