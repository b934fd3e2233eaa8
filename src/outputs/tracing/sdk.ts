import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  TraceFlags,
  type SpanContext,
  type Tracer,
} from '@opentelemetry/api';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resources, tracing } from '@opentelemetry/sdk-node';
import { VERSION } from '../../package.js';
import type { Span, SpanAddress } from './spans.js';

export type SdkSpan = tracing.ReadableSpan;

function contextOf(address: SpanAddress): SpanContext {
  return { ...address, traceFlags: TraceFlags.SAMPLED };
}

/** As [seconds, nanoseconds], which the SDK takes as it is. It guesses at the meaning of a plain number. */
function timeOf(wallMs: number): [number, number] {
  return [Math.floor(wallMs / 1000), Math.round((wallMs % 1000) * 1e6)];
}

/**
 * Makes the OpenTelemetry SDK's spans from ours, with our ids and times. It collects them instead of using the
 * stock batch processor, which drops spans in a burst and never says what the backend accepted.
 */
export class SpanMaker {
  private readonly tracer: Tracer;
  private next: SpanAddress = { traceId: '', spanId: '' };
  private made: SdkSpan[] = [];

  constructor() {
    // The other detectors would export the command line and the user's name.
    const resource = resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.name': 'turnwatch', 'service.version': VERSION }))
      .merge(resources.detectResources({ detectors: [resources.envDetector] }));
    const nothing = (): Promise<void> => Promise.resolve();
    const provider = new tracing.BasicTracerProvider({
      resource,
      sampler: new tracing.AlwaysOnSampler(),
      idGenerator: { generateTraceId: () => this.next.traceId, generateSpanId: () => this.next.spanId },
      spanProcessors: [
        { onStart: () => {}, onEnd: (span) => this.made.push(span), forceFlush: nothing, shutdown: nothing },
      ],
    });
    this.tracer = provider.getTracer('turnwatch', VERSION);
  }

  make(spans: Span[]): SdkSpan[] {
    for (const span of spans) {
      const { traceId, parentSpanId, attributes } = span;
      this.next = span;
      const parent = parentSpanId
        ? trace.setSpanContext(ROOT_CONTEXT, contextOf({ traceId, spanId: parentSpanId }))
        : ROOT_CONTEXT;
      const kind = span.role === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const links = span.links.map((link) => ({ context: contextOf(link) }));
      const made = this.tracer.startSpan(span.name, { kind, attributes, links, startTime: timeOf(span.start) }, parent);
      if (span.error) made.setStatus({ code: SpanStatusCode.ERROR, message: span.error });
      made.end(timeOf(span.end));
    }
    return this.made.splice(0);
  }

  /** The body of an OTLP/HTTP JSON request for these spans. */
  toOtlpJson(spans: Span[]): Buffer {
    return Buffer.from(JsonTraceSerializer.serializeRequest(this.make(spans))!);
  }
}
