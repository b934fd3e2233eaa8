import { once } from 'node:events';
import { createServer, STATUS_CODES, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { WebSocketServer, type WebSocket } from 'ws';
import { play, rateLimits, type Reply } from './replies.js';

export type { Reply };

export interface Script {
  /** The reply to each model request, in order. The last one repeats. */
  replies: Reply[];
  /** Chooses a reply by the request, where the order will not do. `id` is that of the response. */
  choose?(body: string, id: string): Reply;
  /** Every request of the first turn meets silence, on whichever connection. Later turns get the replies. */
  silentFirstTurn?: boolean;
  /** The first warm-up meets silence. On 0.138, the first turn's requests then wait behind it and never arrive. */
  silentWarmup?: boolean;
  /** The HTTP status with which WebSocket upgrades are refused. */
  refuseUpgrade?: number;
}

export interface StandIn {
  url: string;
  /** Resolves when the first model request arrives. The warm-up is not one. */
  firstRequest: Promise<unknown>;
  /** The body of each model request so far. */
  requests: string[];
  /** Each host that Codex tried to reach with the stand-in as its proxy. All were refused. */
  refusedHosts: string[];
  close(): void;
}

function overHttp(reply: Reply, id: string, response: ServerResponse): void {
  if (reply.kind === 'no_headers') return;
  if (reply.kind === 'late') return void setTimeout(overHttp, reply.ms, reply.reply, id, response).unref();
  if (reply.kind === 'error')
    return void response
      .writeHead(reply.status, { 'content-type': 'application/json' })
      .end(JSON.stringify({ error: reply.error }));
  // Codex starts its idle timer only once it has the headers.
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  void play(reply, id, {
    isOpen: () => !response.destroyed,
    send: (event) => response.write(`data: ${JSON.stringify(event)}\n\n`),
    ping: () => response.write(': ping\n\n'),
    end: () => response.end(),
    drop: () => response.end(),
  });
}

function overWebSocket(reply: Reply, id: string, webSocket: WebSocket): void {
  if (reply.kind === 'late') return void setTimeout(overWebSocket, reply.ms, reply.reply, id, webSocket).unref();
  const send = (event: object): void => webSocket.send(JSON.stringify(event));
  if (reply.kind === 'answer' || reply.kind === 'command' || reply.kind === 'call') send(rateLimits());
  void play(reply, id, {
    isOpen: () => webSocket.readyState === webSocket.OPEN,
    send,
    ping: () => webSocket.ping(),
    end: () => {},
    drop: () => webSocket.close(),
  });
}

/** Every Codex names the turn in a request's metadata, which is JSON inside a string. */
function turnOf(body: string): string | undefined {
  return /\\"turn_id\\":\\"([\w-]+)/.exec(body)?.[1];
}

function refuse(socket: Duplex, status: number): void {
  socket.on('error', () => {});
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
}

/** Stands in for OpenAI's Responses API on loopback, over WebSocket and SSE. */
export async function startStandIn(script: Script): Promise<StandIn> {
  const requests: string[] = [];
  const refusedHosts: string[] = [];
  let warmups = 0;
  let silentTurn: string | undefined;
  const replyTo = (body: string): [Reply, string] => {
    const id = `resp_${requests.length + 1}`;
    // A second warm-up is a second process's, so the first turn is over, even if none of its requests arrived.
    const isSilent = script.silentFirstTurn && turnOf(body) === (silentTurn ??= warmups > 1 ? 'none' : turnOf(body));
    const reply: Reply = isSilent
      ? { kind: 'silence' }
      : (script.choose?.(body, id) ?? script.replies[Math.min(requests.length, script.replies.length - 1)]!);
    requests.push(body);
    server.emit('model-request');
    return [reply, id];
  };

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const isModelRequest = request.method === 'POST' && request.url === '/v1/responses';
    text(request).then(
      (body) => (isModelRequest ? overHttp(...replyTo(body), response) : void response.writeHead(404).end()),
      () => response.destroy(),
    );
  });
  server.on('connect', (request, socket) => {
    refusedHosts.push(request.url!);
    refuse(socket, 403);
  });

  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (request, socket, head) => {
    if (script.refuseUpgrade) return refuse(socket, script.refuseUpgrade);
    sockets.handleUpgrade(request, socket, head, (webSocket) => {
      webSocket.on('error', () => {});
      webSocket.on('message', (frame: Buffer) => {
        const body = frame.toString();
        const isWarmup = (JSON.parse(body) as { generate?: boolean }).generate === false;
        if (!isWarmup) overWebSocket(...replyTo(body), webSocket);
        else if (++warmups > 1 || !script.silentWarmup)
          webSocket.send(JSON.stringify({ type: 'response.completed', response: { id: 'warmup' } }));
      });
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    firstRequest: once(server, 'model-request'),
    requests,
    refusedHosts,
    close() {
      for (const webSocket of sockets.clients) webSocket.terminate();
      server.close().closeAllConnections();
    },
  };
}
