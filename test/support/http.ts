import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  // oxlint-disable-next-line typescript/no-explicit-any
  json: any;
  at: number;
}

/** A loopback server that keeps what it is sent, until the test ends. It answers 200 unless `reply` is changed. */
export async function recordingServer() {
  const recorder = {
    url: '',
    requests: [] as Received[],
    reply: (response: ServerResponse, _request: Received): unknown => response.end(),
  };
  const server = createServer((request, response) => {
    void buffer(request).then(
      (body) => {
        const json = request.headers['content-type']?.includes('json') ? JSON.parse(body.toString()) : undefined;
        const received = {
          method: request.method!,
          url: request.url!,
          headers: request.headers,
          body,
          json,
          at: Date.now(),
        };
        recorder.requests.push(received);
        recorder.reply(response, received);
      },
      () => {},
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  recorder.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return recorder;
}
