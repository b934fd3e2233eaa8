import { setTimeout as pause } from 'node:timers/promises';

const PING_EVERY_MS = 250;

export interface Timing {
  /** How long the model thinks between its acknowledgement and its output. */
  afterMs?: number;
}

/** What the stand-in does with one model request. */
export type Reply =
  /** Nothing at all on a WebSocket. Over HTTP, the headers and then nothing. */
  | { kind: 'silence' }
  /** Like `silence`, but over HTTP not even the headers. */
  | { kind: 'no_headers' }
  /** Like `silence`, on a connection that shows that it is alive. */
  | { kind: 'pings' }
  /** `response.created`, and then nothing, or nothing but keepalive events. */
  | { kind: 'acknowledged'; keepaliveMs?: number }
  /** The text is streamed `deltas` times over. */
  | ({ kind: 'answer'; text: string; deltas?: number } & Timing)
  /** After `yieldMs` the command goes on in the background. */
  | ({ kind: 'command'; command: string; yieldMs?: number } & Timing)
  | ({ kind: 'call'; tool: string; arguments: object; namespace?: string; callId?: string } & Timing)
  | { kind: 'error'; status: number; error: object }
  /** `response.created`, and then the connection is closed. */
  | { kind: 'drop' }
  /** Nothing for `ms`, and then the other reply. */
  | { kind: 'late'; ms: number; reply: Reply };

type Output = Extract<Reply, { kind: 'answer' | 'command' | 'call' }>;

export interface Connection {
  isOpen(): boolean;
  send(event: object): void;
  ping(): void;
  end(): void;
  drop(): void;
}

const USAGE = {
  input_tokens: 120,
  input_tokens_details: { cached_tokens: 20 },
  output_tokens: 30,
  output_tokens_details: { reasoning_tokens: 10 },
  total_tokens: 150,
};

function outputEvents(reply: Output, id: string): object[] {
  if (reply.kind === 'command') {
    const args = { cmd: reply.command, login: false, yield_time_ms: reply.yieldMs };
    return outputEvents({ kind: 'call', tool: 'exec_command', arguments: args }, id);
  }
  if (reply.kind === 'call') {
    const { tool, namespace, callId = `call_${id}` } = reply;
    const call = { call_id: callId, name: tool, namespace, arguments: JSON.stringify(reply.arguments) };
    return [{ type: 'response.output_item.done', item: { type: 'function_call', ...call } }];
  }
  const { text, deltas = 1 } = reply;
  const item = { type: 'message', id: `msg_${id}`, role: 'assistant' };
  return [
    { type: 'response.output_item.added', item: { ...item, content: [] } },
    ...Array.from({ length: deltas }, () => ({ type: 'response.output_text.delta', delta: text })),
    {
      type: 'response.output_item.done',
      item: { ...item, content: [{ type: 'output_text', text: text.repeat(deltas) }] },
    },
  ];
}

async function repeat(connection: Connection, everyMs: number, act: () => void): Promise<void> {
  for (; connection.isOpen(); await pause(everyMs, undefined, { ref: false })) act();
}

export async function play(reply: Exclude<Reply, { kind: 'late' }>, id: string, connection: Connection): Promise<void> {
  if (reply.kind === 'silence' || reply.kind === 'no_headers') return;
  if (reply.kind === 'pings') return repeat(connection, PING_EVERY_MS, () => connection.ping());
  if (reply.kind === 'error')
    return connection.send({ type: 'error', status: reply.status, error: reply.error, headers: {} });
  connection.send({ type: 'response.created', response: { id } });
  if (reply.kind === 'drop') return connection.drop();
  if (reply.kind === 'acknowledged') {
    if (reply.keepaliveMs) await repeat(connection, reply.keepaliveMs, () => connection.send({ type: 'keepalive' }));
    return;
  }
  if (reply.afterMs) await pause(reply.afterMs, undefined, { ref: false });
  if (!connection.isOpen()) return;
  for (const event of outputEvents(reply, id)) connection.send(event);
  connection.send({ type: 'response.completed', response: { id, usage: USAGE } });
  connection.end();
}

export function rateLimits(): object {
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
