import { setTimeout as delay } from 'node:timers/promises';
import { diag, DiagLogLevel } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { core } from '@opentelemetry/sdk-node';
import { SpanMaker } from './sdk.js';
import type { Protocol } from './settings.js';
import type { Span } from './spans.js';

/** These can be about what was sent, so the other turns may still get through. */
const ABOUT_THE_SPANS = new Set<unknown>([400, 413, 422, 500]);

/** `refused` blames the spans and `unavailable` the backend. `why` never quotes the backend, nor names its URL. */
export type Reply = { result: 'acknowledged' } | { result: 'refused' | 'unavailable'; why: string };

export interface Backend {
  send(spans: Span[]): Promise<Reply>;
}

/** An OTLP/HTTP backend, set up by the standard `OTEL_` variables. Send one request at a time. */
export class OtlpBackend implements Backend {
  private readonly maker = new SpanMaker();
  private readonly exporter: JsonExporter | ProtobufExporter;
  /** The exporter's own timeout is only for silence, so a reply that trickles in would outlast it. */
  private readonly deadlineMs: number;
  private objection: Reply | undefined;

  constructor(protocol: Protocol) {
    this.exporter = protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter();
    const timeout =
      core.getNumberFromEnv('OTEL_EXPORTER_OTLP_TRACES_TIMEOUT') ?? core.getNumberFromEnv('OTEL_EXPORTER_OTLP_TIMEOUT');
    this.deadlineMs = 2 * (timeout ?? 10_000);
  }

  async send(spans: Span[]): Promise<Reply> {
    // The exporter reports success for a partial success and for a page of HTML, and only warns of them here.
    const ignore = (): void => {};
    const warn = (...words: unknown[]): void => this.hear(words.filter((word) => typeof word === 'string').join(' '));
    diag.setLogger(
      { warn, error: ignore, info: ignore, debug: ignore, verbose: ignore },
      { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true },
    );
    this.objection = undefined;
    const finished = new AbortController();
    const tooSlow: Reply = { result: 'unavailable', why: 'the reply took too long' };
    const deadline = delay(this.deadlineMs, tooSlow, { signal: finished.signal, ref: false }).catch(() => tooSlow);
    const reply = new Promise<Reply>((resolve) =>
      this.exporter.export(this.maker.make(spans), (result) => resolve(this.replyFor(result))),
    );
    return Promise.race([reply, deadline]).finally(() => finished.abort());
  }

  private hear(warning: string): void {
    if (/could not deserialize|failed to parse/i.test(warning))
      this.objection = { result: 'unavailable', why: 'the reply was not OTLP' };
    else if (/"rejectedSpans":"?[1-9]/.test(warning))
      this.objection = { result: 'refused', why: 'only some of the spans were accepted' };
  }

  private replyFor({ code, error }: core.ExportResult): Reply {
    if (code === core.ExportResultCode.SUCCESS) return this.objection ?? { result: 'acknowledged' };
    const status = (error as { code?: number | string } | undefined)?.code;
    const why =
      typeof status === 'number' ? `HTTP ${status}` : (status ?? 'it is overloaded or did not answer in time');
    return { result: ABOUT_THE_SPANS.has(status) ? 'refused' : 'unavailable', why };
  }
}
