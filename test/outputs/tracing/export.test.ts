import { expect, test } from 'vitest';
import type { Reply } from '../../../src/outputs/tracing/backend.js';
import { exportProtocol } from '../../../src/outputs/tracing/settings.js';
import type { Span } from '../../../src/outputs/tracing/spans.js';
import { Harness } from '../../support/harness.js';
import type { Journal } from '../../support/journal.js';

function exporting() {
  const backend = {
    fingerprint: 1,
    accepted: [] as Span[],
    requests: [] as number[],
    objection: (_spans: Span[]): Reply | undefined => undefined,
    send(spans: Span[]) {
      const reply = backend.objection(spans) ?? { result: 'acknowledged' as const };
      backend.requests.push(spans.length);
      if (reply.result === 'acknowledged') backend.accepted.push(...spans);
      return Promise.resolve(reply);
    },
    turns: () => backend.accepted.filter(({ role }) => role === 'turn'),
  };
  return { backend, harness: new Harness({ backend }) };
}

const goodTurns = (count: number) => (journal: Journal) => {
  for (let turn = 0; turn < count; turn++) journal.at(turn).start().complete();
};

test('an open turn is not exported, and an ended one is, once', async () => {
  const { backend, harness } = exporting();
  harness.play(harness.journal().start().until(20).complete().at(30).stop());
  await harness.pass(19);
  expect(backend.requests).toEqual([]);
  await harness.pass(20);
  harness.restart();
  await harness.pass(5);
  expect(backend.turns()).toHaveLength(1);
});

test('an outage and a restart lose nothing, and the backlog shows and drains', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => ({ result: 'unavailable', why: 'ECONNREFUSED' });
  await harness.load(goodTurns(300));
  await harness.pass(600);
  expect(await harness.metric('export_backlog_turns')).toBe(300);
  expect(harness.service.health().warnings).toMatchObject([{ message: expect.stringContaining('ECONNREFUSED') }]);
  expect(backend.requests.length).toBeLessThan(30);

  harness.restart();
  backend.objection = () => undefined;
  await harness.pass(2);
  expect(new Set(backend.turns().map(({ traceId }) => traceId)).size).toBe(300);
  expect(backend.turns()).toHaveLength(300);
  expect([await harness.metric('export_backlog_turns'), await harness.metric('exported_turns_total')]).toEqual([
    0, 300,
  ]);
});

test('a backend that answers 500 to everything is asked ever less often, and loses nothing', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => ({ result: 'failed', why: 'HTTP 500' });
  await harness.load(goodTurns(300));
  await harness.pass(300);
  expect(backend.requests.length).toBeLessThan(20);
  backend.objection = () => undefined;
  await harness.pass(60);
  expect([backend.turns().length, await harness.metric('export_backlog_turns')]).toEqual([300, 0]);
});

test('a turn that breaks the backend holds up no other, and goes when the backend is mended', async () => {
  const { backend, harness } = exporting();
  let poison = '';
  backend.objection = (spans) =>
    spans.some(({ traceId }) => traceId === poison) ? { result: 'failed', why: 'HTTP 500' } : undefined;
  await harness.load(goodTurns(20));
  poison = harness.records()[7]!.traceId;
  await harness.pass(60);
  expect([backend.turns().length, await harness.metric('export_backlog_turns')]).toEqual([19, 1]);
  poison = '';
  await harness.pass(120);
  expect([backend.turns().length, await harness.metric('export_backlog_turns')]).toEqual([20, 0]);
});

test('what got a 400 is never sent again, until the export settings change', async () => {
  const { backend, harness } = exporting();
  const offered: string[] = [];
  backend.objection = (spans) => {
    offered.push(...spans.map(({ spanId }) => spanId));
    return { result: 'refused', why: 'HTTP 400' };
  };
  await harness.load(goodTurns(3));
  await harness.pass(20);
  harness.restart();
  await harness.pass(20);
  expect(backend.requests).toHaveLength(3);
  expect(new Set(offered).size).toBe(offered.length);
  const figures = ['export_backlog_turns', 'export_refused_turns', 'exported_turns_total'];
  const read = async () => Promise.all(figures.map((name) => harness.metric(name)));
  expect(await read()).toEqual([0, 3, 0]);
  expect(await harness.metric('export_rejected_spans_total')).toBe(offered.length);

  Object.assign(backend, { fingerprint: 2, objection: () => undefined });
  harness.restart();
  await harness.pass(2);
  expect(await read()).toEqual([0, 0, 3]);
});

test('a partial success is counted, and not sent again', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => ({ result: 'partial', why: 'only some', rejectedSpans: 2 });
  await harness.load(goodTurns(1));
  await harness.pass(60);
  expect(backend.requests).toHaveLength(1);
  expect(await harness.metric('export_rejected_spans_total')).toBe(2);
  expect(await harness.metric('export_backlog_turns')).toBe(0);
});

test('after a 413 the same spans go in smaller requests, each span once', async () => {
  const { backend, harness } = exporting();
  backend.objection = (spans) => (spans.length > 2 ? { result: 'too_large', why: 'HTTP 413' } : undefined);
  await harness.load(goodTurns(20));
  await harness.pass(3);
  expect(backend.turns()).toHaveLength(20);
  expect(new Set(backend.accepted.map(({ spanId }) => spanId)).size).toBe(backend.accepted.length);
  const tooLarge = backend.requests.filter((size) => size > 2);
  expect(new Set(tooLarge).size).toBe(tooLarge.length);
});

test('Retry-After is honoured', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => ({ result: 'unavailable', why: 'HTTP 429', retryAfterMs: 100_000 });
  await harness.load(goodTurns(1));
  await harness.pass(99);
  expect(backend.requests).toHaveLength(1);
  await harness.pass(5);
  expect(backend.requests).toHaveLength(2);
});

test('the backlog drains after a restart whose monotonic clock begins again', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => ({ result: 'unavailable', why: 'ECONNREFUSED' });
  await harness.pass(60);
  await harness.load(goodTurns(5));
  harness.clock.monotonicMs = 0;
  harness.restart();
  backend.objection = () => undefined;
  await harness.pass(1);
  expect(backend.turns()).toHaveLength(5);
});

test('a turn of thousands of spans goes in several requests, and an outage repeats only the one that it hit', async () => {
  const { backend, harness } = exporting();
  backend.objection = () => (backend.requests.length === 2 ? { result: 'unavailable', why: 'HTTP 503' } : undefined);
  await harness.load((journal) => {
    journal.start();
    for (let call = 0; call < 1000; call++) journal.tool().toolDone();
    journal.complete();
  });
  await harness.pass(4);
  expect(backend.requests).toEqual([1000, 1000, 1000, 1000, 3]);
});

test('a turn links to the failed turn before it on its thread, across processes', async () => {
  const { backend, harness } = exporting();
  const { thread } = await harness.load((journal) => journal.stall());
  await harness.load((journal) => Object.assign(journal, { thread }).start().complete().at(0.1).start().complete());
  await harness.pass(2);
  const [failed, next, last] = backend.turns();
  expect([next!.links, last!.links]).toEqual([[{ traceId: failed!.traceId, spanId: failed!.spanId }], []]);
});

test('a turn that was presumed vanished and then ended is not exported again', async () => {
  const { backend, harness } = exporting();
  harness.play(harness.journal().start().at(100).complete());
  await harness.pass(110);
  expect(harness.records()[0]!.outcome).toBe('completed');
  expect(backend.turns().map(({ note }) => note)).toEqual(['vanished, other']);
});

test('the standard variables decide whether and how to export', () => {
  const on = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
  expect(exportProtocol({})).toBeUndefined();
  expect(exportProtocol(on)).toBe('http/json');
  expect(exportProtocol({ ...on, OTEL_SDK_DISABLED: 'TRUE' })).toBeUndefined();
  expect(
    exportProtocol({
      ...on,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: ' HTTP/protobuf',
    }),
  ).toBe('http/protobuf');
  expect(() => exportProtocol({ ...on, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' })).toThrow(
    'OTEL_EXPORTER_OTLP_PROTOCOL is "grpc"',
  );
  expect(() => exportProtocol({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'jaeger:4318' })).toThrow(
    'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT is not',
  );
});
