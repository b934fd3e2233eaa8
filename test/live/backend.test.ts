import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createPlainServer, type ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { OtlpBackend } from '../../src/outputs/tracing/backend.js';
import { traceOf } from '../../src/outputs/tracing/trace.js';
import { tempDir } from '../support/files.js';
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
    ['a partial success', (response) => response.end(partly), 'partial'],
    ['a 400', (response) => response.writeHead(400).end(), 'refused'],
    ['a 413', (response) => response.writeHead(413).end(), 'too_large'],
    ['a 500', (response) => response.writeHead(500).end(), 'failed'],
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

test('the general endpoint gets a path, both lists of headers are sent, and the body can be compressed', async () => {
  const server = await recordingServer();
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `${server.url}/otlp/`);
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'Authorization=Basic%20YQ==, X-Team=all');
  vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_HEADERS', 'x-team=bots');
  vi.stubEnv('OTEL_EXPORTER_OTLP_COMPRESSION', ' GZIP');
  server.reply = (response) => response.writeHead(429, { 'retry-after': '7' }).end();
  expect(await new OtlpBackend('http/protobuf').send(spans)).toMatchObject({ retryAfterMs: 7000 });
  expect(server.requests).toMatchObject([
    { url: '/otlp/v1/traces', headers: { authorization: 'Basic YQ==', 'x-team': 'bots', 'content-encoding': 'gzip' } },
  ]);
  expect(gunzipSync(server.requests[0]!.body).toString()).toContain('codex.retry');
});

test('a backend with a certificate of its own is reached only if that is given, also through a proxy', async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(tempDir(), name)) as [string, string];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
  execFileSync(
    'openssl',
    [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1,DNS:backend.invalid', '-keyout', key, '-out', cert],
    { stdio: 'ignore' },
  );
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `https://127.0.0.1:${port}`);
  expect(await new OtlpBackend('http/json').send(spans)).toMatchObject({ result: 'unavailable' });
  vi.stubEnv('OTEL_EXPORTER_OTLP_CERTIFICATE', cert);
  expect(await new OtlpBackend('http/json').send(spans)).toEqual({ result: 'acknowledged' });

  const tunnels: unknown[] = [];
  const proxy = createPlainServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  vi.stubEnv('https_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv('no_proxy', 'other.invalid');
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', 'https://backend.invalid');
  expect(await new OtlpBackend('http/json').send(spans)).toEqual({ result: 'acknowledged' });
  expect(tunnels).toEqual(['backend.invalid:443']);
});

test.each([
  ['OTEL_EXPORTER_OTLP_TIMEOUT', '10s'],
  ['OTEL_EXPORTER_OTLP_TRACES_COMPRESSION', 'zstd'],
  ['OTEL_EXPORTER_OTLP_CERTIFICATE', 'no-such-file.pem'],
])('%s=%s is refused by name', (variable, value) => {
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', 'http://127.0.0.1:4318');
  vi.stubEnv(variable, value);
  expect(() => new OtlpBackend('http/json')).toThrow(variable);
});
