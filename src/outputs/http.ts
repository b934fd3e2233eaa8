import type { Dispatcher } from 'undici';

const MAX_REPLY_BYTES = 64 * 1024;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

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

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

function variable(name: string): string {
  return process.env[name.toLowerCase()]?.trim() || process.env[name]?.trim() || '';
}

/** People leave the scheme out, which curl allows and undici does not. */
function proxyIn(name: string): string {
  return variable(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
}

function hasBadProxy(): boolean {
  return ['HTTP_PROXY', 'HTTPS_PROXY']
    .map(proxyIn)
    .some((proxy) => proxy && !/^https?:$/.test(URL.parse(proxy)?.protocol ?? ''));
}

/** To curl, "example.com" and ".example.com" both mean the domain and all under it. undici needs to be told both. */
function exemptHosts(): string {
  return variable('NO_PROXY').replace(/(?<![^\s,])(?:\*?\.)?(\w[^\s,]*)/g, '$1,.$1');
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
 * All that the service sends goes through here. It honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, but never for
 * loopback, which to a proxy would mean the proxy's own machine. It follows no redirect, since that would turn a POST
 * into a GET whose 200 passes for delivery.
 */
export class HttpClient {
  private direct: Dispatcher | undefined;
  private proxied: Dispatcher | undefined;

  constructor(private readonly tls: Tls = {}) {}

  async send(target: string, { headers, body, timeoutMs }: HttpRequest): Promise<HttpReply | NoReply> {
    // undici takes time and memory to load, and many a service never sends anything.
    const undici = await import('undici');
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const url = new URL(target);
      if (!isLoopback(url) && hasBadProxy())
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
        dispatcher: this.dispatcherFor(url, undici),
      });
      return { status: reply.statusCode, headers: reply.headers, body: await firstBytes(reply.body) };
    } catch (error) {
      if (signal.aborted) return { why: `no answer in ${timeoutMs / 1000} s`, timedOut: true };
      const { code } = error as { code?: unknown };
      return { why: typeof code === 'string' ? code : 'the request could not be made', timedOut: false };
    }
  }

  private dispatcherFor(url: URL, undici: Pick<typeof import('undici'), 'Agent' | 'EnvHttpProxyAgent'>): Dispatcher {
    const [httpProxy, httpsProxy] = [proxyIn('HTTP_PROXY'), proxyIn('HTTPS_PROXY')];
    if (isLoopback(url) || !(httpProxy || httpsProxy)) return (this.direct ??= new undici.Agent({ connect: this.tls }));
    // Many proxies open tunnels only to port 443, so plain HTTP is handed to the proxy as a request.
    const options = { httpProxy, httpsProxy, noProxy: exemptHosts(), proxyTunnel: false, connect: this.tls };
    return (this.proxied ??= new undici.EnvHttpProxyAgent(options));
  }
}
