import type { Dispatcher } from 'undici';
import { isLoopback } from '../loopback.js';

const MAX_REPLY_BYTES = 64 * 1024;

export interface Tls {
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
}

export interface HttpRequest {
  headers?: Record<string, string>;
  /** With a body it is a POST, and without one a GET. */
  body?: string | Uint8Array;
  /** For the whole exchange, so that a reply which trickles in cannot outlast it. */
  timeoutMs: number;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** At most its first 64 kB. */
  body: Buffer;
}

/** `why` is safe to log: it holds neither the URL, which can be a secret, nor anything that the other side said. */
export interface NoReply {
  why: string;
  timedOut: boolean;
}

function variable(name: string): string {
  return process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || '';
}

/** People leave the scheme out, which curl allows and undici does not. */
function proxyIn(name: string): string {
  return variable(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
}

/** As with curl, "example.com" and ".example.com" both mean the domain and all under it. An entry may have a port. */
function isExempt({ hostname, port, protocol }: URL): boolean {
  const names = [`.${hostname}`, `.${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const entries =
    variable('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => entry === '*' || names.some((name) => name.endsWith(entry.replace(/^(\*?\.)?/, '.'))));
}

/** The proxy's URL, or an empty string to connect directly. To a proxy, loopback would mean its own machine. */
export function proxyFor(url: URL): string {
  if (isLoopback(url.hostname) || isExempt(url)) return '';
  return (url.protocol === 'https:' && proxyIn('HTTPS_PROXY')) || proxyIn('HTTP_PROXY');
}

async function firstBytes(body: AsyncIterable<Buffer>): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_REPLY_BYTES) break;
  }
  return bytes.subarray(0, MAX_REPLY_BYTES);
}

/** The pause that a `Retry-After` header asks for, in seconds or as a date. */
export function retryAfterMs({ 'retry-after': given }: HttpReply['headers']): number | undefined {
  const ms = /[a-z]/i.test(String(given)) ? Date.parse(String(given)) - Date.now() : Number(given) * 1000;
  return ms > 0 ? ms : undefined;
}

/**
 * All that the service sends goes through here. It honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY. It follows no
 * redirect, since that would turn a POST into a GET whose 200 passes for delivery.
 */
export class HttpClient {
  private readonly dispatchers = new Map<string, Dispatcher>();

  constructor(private readonly tls: Tls = {}) {}

  async send(target: string, { headers, body, timeoutMs }: HttpRequest): Promise<HttpReply | NoReply> {
    // undici takes time and memory to load, and many a service never sends anything.
    const undici = await import('undici');
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const url = new URL(target);
      const proxy = proxyFor(url);
      if (proxy && !/^https?:$/.test(URL.parse(proxy)?.protocol ?? ''))
        return { why: 'HTTPS_PROXY or HTTP_PROXY is not an http or https URL', timedOut: false };
      const login = url.username || url.password ? decodeURIComponent(`${url.username}:${url.password}`) : undefined;
      const reply = await undici.request(url, {
        method: body === undefined ? 'GET' : 'POST',
        headers: {
          'user-agent': 'turnwatch',
          ...(login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
          ...headers,
        },
        body,
        signal,
        dispatcher: this.dispatcherFor(proxy, undici),
      });
      return { status: reply.statusCode, headers: reply.headers, body: await firstBytes(reply.body) };
    } catch (error) {
      if (signal.aborted) return { why: `no answer in ${timeoutMs / 1000} s`, timedOut: true };
      const { code } = error as { code?: unknown };
      return { why: typeof code === 'string' ? code : 'the request could not be made', timedOut: false };
    }
  }

  // undici's EnvHttpProxyAgent would choose the proxy too, but it prints a warning among the log's lines.
  private dispatcherFor(proxy: string, undici: Pick<typeof import('undici'), 'Agent' | 'ProxyAgent'>): Dispatcher {
    // Many proxies open tunnels only to port 443, so plain HTTP is handed to the proxy as a request.
    const dispatcher =
      this.dispatchers.get(proxy) ??
      (proxy
        ? new undici.ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: this.tls })
        : new undici.Agent({ connect: this.tls }));
    this.dispatchers.set(proxy, dispatcher);
    return dispatcher;
  }
}
