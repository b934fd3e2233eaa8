import { once } from 'node:events';
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';

export type Reply =
  | { kind: 'silence' }
  | { kind: 'answer'; text: string }
  | { kind: 'command'; command: string }
  | { kind: 'error'; status: number; error: object };

export interface Script {
  /** The reply to each model request, in order. The last one repeats. */
  replies: Reply[];
  silentWarmup?: boolean;
  /** The HTTP status with which WebSocket upgrades are refused. */
  refuseUpgrade?: number;
}

export interface StandIn {
  url: string;
  /** Resolves when the first model request arrives. The warm-up is not one. */
  firstRequest: Promise<unknown>;
  close(): void;
}

function eventsFor(reply: Reply, id: string): object[] {
  if (reply.kind === 'silence') return [];
  if (reply.kind === 'error') return [{ type: 'error', status: reply.status, error: reply.error, headers: {} }];
  const usage = {
    input_tokens: 120,
    input_tokens_details: { cached_tokens: 20 },
    output_tokens: 30,
    output_tokens_details: { reasoning_tokens: 10 },
    total_tokens: 150,
  };
  const item =
    reply.kind === 'answer'
      ? { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: reply.text }] }
      : {
          type: 'function_call',
          call_id: `call_${id}`,
          name: 'exec_command',
          arguments: JSON.stringify({ cmd: reply.command, login: false }),
        };
  const streamed =
    reply.kind === 'answer'
      ? [
          { type: 'response.output_item.added', item: { ...item, content: [] } },
          { type: 'response.output_text.delta', delta: reply.text },
        ]
      : [];
  return [
    { type: 'response.created', response: { id } },
    ...streamed,
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ];
}

function rateLimits(): object {
  const window = (percent: number, minutes: number): object => ({
    used_percent: percent,
    window_minutes: minutes,
    reset_at: Math.round(Date.now() / 1000) + minutes * 60,
  });
  return {
    type: 'codex.rate_limits',
    rate_limits: { allowed: true, limit_reached: false, primary: window(42, 300), secondary: window(17, 10_080) },
  };
}

/** Stands in for OpenAI's Responses API on loopback, over WebSocket and SSE. */
export async function startStandIn(script: Script): Promise<StandIn> {
  let requests = 0;
  const nextReply = (): Reply => {
    server.emit('model-request');
    return script.replies[Math.min(requests++, script.replies.length - 1)]!;
  };

  const overHttp = (request: IncomingMessage, response: ServerResponse): void => {
    if (request.method !== 'POST' || request.url !== '/v1/responses') return void response.writeHead(404).end();
    const reply = nextReply();
    if (reply.kind === 'error')
      return void response
        .writeHead(reply.status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error: reply.error }));
    // Codex starts its idle timer only once it has the headers.
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    for (const event of eventsFor(reply, `resp_${requests}`)) response.write(`data: ${JSON.stringify(event)}\n\n`);
    if (reply.kind !== 'silence') response.end();
  };
  const server = createServer({ requestTimeout: 0 }, (request, response) =>
    request.resume().on('end', () => overHttp(request, response)),
  );

  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    const status = script.refuseUpgrade;
    if (status)
      return void socket.end(
        `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`,
      );
    sockets.handleUpgrade(request, socket, head, (webSocket) => {
      webSocket.on('error', () => {});
      webSocket.on('message', (frame: Buffer) => {
        const isWarmup = (JSON.parse(frame.toString()) as { generate?: boolean }).generate === false;
        const warmedUp = script.silentWarmup ? [] : [{ type: 'response.completed', response: { id: 'warmup' } }];
        const events = isWarmup ? warmedUp : eventsFor(nextReply(), `resp_${requests}`);
        for (const event of events.length > 1 ? [rateLimits(), ...events] : events)
          webSocket.send(JSON.stringify(event));
      });
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    firstRequest: once(server, 'model-request'),
    close() {
      for (const webSocket of sockets.clients) webSocket.terminate();
      server.close().closeAllConnections();
    },
  };
}
