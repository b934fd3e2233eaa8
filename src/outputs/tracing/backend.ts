import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  type IExportTraceServiceResponse,
} from '@opentelemetry/otlp-transformer';
import { HttpClient, retryAfterMs, type HttpReply } from '../http.js';
import { endpointFrom, type Endpoint } from './endpoint.js';
import { SpanMaker } from './sdk.js';
import type { Protocol } from './settings.js';
import type { Span } from './spans.js';

const ENCODINGS = {
  'http/json': { contentType: 'application/json', serializer: JsonTraceSerializer },
  'http/protobuf': { contentType: 'application/x-protobuf', serializer: ProtobufTraceSerializer },
};

/** What the backend made of one request. `why` never quotes the backend, nor names its URL. */
export type Reply =
  | { result: 'acknowledged' }
  /** It kept the others, and does not say which. OTLP forbids sending any of them again. */
  | { result: 'partial'; why: string; rejectedSpans: number }
  /** The request is bad, and OTLP forbids sending it again. */
  | { result: 'refused'; why: string }
  | { result: 'too_large'; why: string }
  /** The backend broke over the request. The fault may be its own, or lie in these spans. */
  | { result: 'failed'; why: string }
  | { result: 'unavailable'; why: string; retryAfterMs?: number };

export interface Backend {
  /** Changes with the address, the headers or the encoding, and gives none of them away. */
  readonly fingerprint: number;
  send(spans: Span[]): Promise<Reply>;
}

/** Undefined if it is no OTLP response, as when a proxy answers with its sign-in page. */
function responseIn({ headers, body }: HttpReply, protocol: Protocol): IExportTraceServiceResponse | undefined {
  const type = String(headers['content-type']);
  if (body.length === 0) return {};
  if (/html/i.test(type)) return undefined;
  try {
    // The library's reader of JSON takes anything that it cannot parse for an empty response.
    if (protocol === 'http/json' || /json/i.test(type))
      return JSON.parse(body.toString()) as IExportTraceServiceResponse;
    return ProtobufTraceSerializer.deserializeResponse(body);
  } catch {
    return undefined;
  }
}

function replyFor(http: HttpReply, protocol: Protocol): Reply {
  const { status, headers } = http;
  const why = `HTTP ${status}`;
  if (status === 400 || status === 422) return { result: 'refused', why };
  if (status === 413) return { result: 'too_large', why };
  if (status === 500) return { result: 'failed', why };
  // A wrong key or path says nothing about the spans, which are kept for when it is mended.
  if (status >= 300) return { result: 'unavailable', why, retryAfterMs: retryAfterMs(headers) };
  const response = responseIn(http, protocol);
  if (!response) return { result: 'unavailable', why: 'the reply was not OTLP' };
  const rejectedSpans = Number(response.partialSuccess?.rejectedSpans);
  return rejectedSpans > 0
    ? { result: 'partial', why: 'only some of the spans were accepted', rejectedSpans }
    : { result: 'acknowledged' };
}

/** An OTLP/HTTP backend. The SDK's exporters are not used: they hide a partial success, and know of no proxy. */
export class OtlpBackend implements Backend {
  readonly fingerprint: number;
  private readonly maker = new SpanMaker();
  private readonly endpoint: Endpoint;
  private readonly client: HttpClient;

  constructor(private readonly protocol: Protocol) {
    const { url, headers, gzip: compressed, tls } = (this.endpoint = endpointFrom(process.env));
    this.client = new HttpClient(tls);
    const settings = JSON.stringify([url, headers, compressed, protocol]);
    this.fingerprint = createHash('sha256').update(settings).digest().readUInt32BE();
  }

  async send(spans: Span[]): Promise<Reply> {
    const { url, headers, timeoutMs, gzip: compressed } = this.endpoint;
    const { contentType, serializer } = ENCODINGS[this.protocol];
    const body = serializer.serializeRequest(this.maker.make(spans))!;
    const reply = await this.client.send(url, {
      headers: { ...headers, 'content-type': contentType, ...(compressed && { 'content-encoding': 'gzip' }) },
      body: compressed ? await promisify(gzip)(body) : body,
      timeoutMs,
    });
    return 'status' in reply ? replyFor(reply, this.protocol) : { result: 'unavailable', why: reply.why };
  }
}
