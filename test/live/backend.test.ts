import type { ServerResponse } from 'node:http';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { OtlpBackend } from '../../src/outputs/tracing/backend.js';
import { traceOf } from '../../src/outputs/tracing/trace.js';
import { recordingServer } from '../support/http.js';
import { freePort } from '../support/processes.js';
import { factsOf, rowsOf, turnsOf } from '../support/recordings.js';

const spans = traceOf(turnsOf(factsOf(rowsOf('0.155.1/full-timeout'))));

afterEach(() => vi.unstubAllEnvs());

function backendAt(url: string, protocol: 'http/json' | 'http/protobuf') {
  vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', `${url}/v1/traces`);
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-team=bots');
  vi.stubEnv('OTEL_EXPORTER_OTLP_TIMEOUT', '500');
  vi.stubEnv('OTEL_SERVICE_NAME', 'my-bot');
  return new OtlpBackend(protocol);
}

function trickle(response: ServerResponse) {
  const timer = setInterval(() => response.write(' '), 50);
  response.on('close', () => clearInterval(timer));
}

describe.each([
  [
    'http/json',
    'application/json',
    '{"partialSuccess":{"rejectedSpans":"2","errorMessage":"no"}}',
    '{"partialSuccess":{"errorMessage":"a warning"}}',
  ],
  ['http/protobuf', 'application/x-protobuf', Buffer.from([0x0a, 2, 0x08, 2]), Buffer.from([0x0a, 3, 0x12, 1, 0x77])],
] as const)('over %s', (protocol, contentType, partly, warning) => {
  test('the standard variables shape the request', async () => {
    const server = await recordingServer();
    expect(await backendAt(server.url, protocol).send(spans)).toEqual({ result: 'acknowledged' });
    expect(server.requests).toMatchObject([
      { url: '/v1/traces', headers: { 'content-type': contentType, 'x-team': 'bots' } },
    ]);
    expect(server.requests[0]!.body.toString()).toMatch(/my-bot[^]*codex\.retry/);
  });

  test.each<[string, (response: ServerResponse) => unknown, string]>([
    ['a warning with nothing rejected', (response) => response.end(warning), 'acknowledged'],
    ['a partial success', (response) => response.end(partly), 'refused'],
    ['a 400', (response) => response.writeHead(400).end(), 'refused'],
    ['a 401', (response) => response.writeHead(401).end(), 'unavailable'],
    ['a 503', (response) => response.writeHead(503).end(), 'unavailable'],
    ['a redirect', (response) => response.writeHead(302, { location: '/login' }).end(), 'unavailable'],
    [
      'a page of HTML',
      (response) =>
        response
          .writeHead(200, { 'content-type': 'text/html' })
          .end('<!doctype html><html><body>Sign in</body></html>'),
      'unavailable',
    ],
    ['no reply', () => {}, 'unavailable'],
    ['a reply that trickles', trickle, 'unavailable'],
  ])('%s', async (_, reply, result) => {
    const server = await recordingServer();
    const backend = backendAt(server.url, protocol);
    server.reply = reply;
    expect(await backend.send(spans)).toMatchObject({ result });
    server.reply = (response) => response.end();
    expect(await backend.send(spans)).toEqual({ result: 'acknowledged' });
  });

  test('a backend that is down', async () => {
    expect(await backendAt(`http://127.0.0.1:${await freePort()}`, protocol).send(spans)).toMatchObject({
      result: 'unavailable',
    });
  });
});
