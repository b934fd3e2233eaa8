import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { HttpClient, proxyFor } from '../../src/outputs/http.js';
import { recordingServer } from '../support/http.js';

const post = (url: string, timeoutMs = 20_000) => new HttpClient().send(url, { body: 'hello', timeoutMs });

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'])
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, '');
  return () => void vi.unstubAllEnvs();
});

test('HTTP_PROXY gets a plain request, also when it is typed without a scheme', async () => {
  const [proxy, warn] = [await recordingServer(), vi.spyOn(process, 'emitWarning')];
  vi.stubEnv('HTTP_PROXY', proxy.url.replace('http://', ' '));
  expect(await post('http://hooks.invalid/a?b')).toMatchObject({ status: 200 });
  expect(proxy.requests.map(({ url, body }) => `${url} ${body.toString()}`)).toEqual([
    'http://hooks.invalid/a?b hello',
  ]);
  // A warning would go to stderr, among the log's JSON lines.
  expect(warn).not.toHaveBeenCalled();
});

test('HTTPS_PROXY is asked for a tunnel, and never sees the path', async () => {
  const asked: string[] = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url!);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  vi.stubEnv('https_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  expect(await post('https://chat.invalid/botSECRET/sendMessage')).toMatchObject({ timedOut: false });
  expect(asked).toEqual(['chat.invalid:443']);
});

test('loopback and the hosts in NO_PROXY are reached directly', async () => {
  const [proxy, target] = [await recordingServer(), await recordingServer()];
  vi.stubEnv('HTTP_PROXY', proxy.url);
  await post(target.url);
  expect([proxy.requests.length, target.requests.length]).toEqual([0, 1]);
  // The same server, by an address that is not recognised as loopback.
  const mapped = target.url.replace('127.0.0.1', '[::ffff:7f00:1]');
  await post(mapped);
  expect(proxy.requests).toHaveLength(1);
  vi.stubEnv('NO_PROXY', 'other.invalid, [::ffff:7f00:1]');
  await post(mapped);
  expect(proxy.requests).toHaveLength(1);
});

test.each([
  ['example.com', true],
  ['other.org, .Example.com', true],
  ['*.example.com', true],
  ['hooks.example.com:443', true],
  ['*', true],
  ['example.com:8443', false],
  ['ample.com,', false],
  ['', false],
])('NO_PROXY=%s exempts https://hooks.example.com: %s', (list, exempt) => {
  vi.stubEnv('HTTPS_PROXY', 'proxy.invalid');
  vi.stubEnv('NO_PROXY', list);
  expect(proxyFor(new URL('https://hooks.example.com/'))).toBe(exempt ? '' : 'http://proxy.invalid');
});

test('a proxy that is no HTTP URL is named as the fault', async () => {
  vi.stubEnv('HTTPS_PROXY', 'socks5://127.0.0.1:1');
  expect(await post('https://chat.invalid/')).toHaveProperty('why', expect.stringContaining('HTTPS_PROXY'));
});

test('the deadline covers a reply that trickles, and an endless reply is cut short', async () => {
  const server = await recordingServer();
  server.reply = (response) => response.write('.');
  expect(await post(server.url, 200)).toEqual({ why: 'no answer in 0.2 s', timedOut: true });
  server.reply = (response) => response.write(Buffer.alloc(1_000_000));
  expect(await post(server.url)).toHaveProperty('body.length', 65_536);
});
