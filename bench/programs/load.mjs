// Prints the time and memory that it takes to load one way of tracing into a client.
import 'node:child_process';
import 'node:fs';
import 'node:os';
import 'node:path';

const [rss, began] = [process.memoryUsage.rss(), performance.now()];
if (process.argv[2] === 'shim') await import('../../dist/bundles/nanoclaw-shim.js');
else {
  const { NodeSDK } = await import('@opentelemetry/sdk-node');
  const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
  const traceExporter = new OTLPTraceExporter({ url: process.argv[3] });
  new NodeSDK({ traceExporter, metricReaders: [], logRecordProcessors: [], autoDetectResources: false }).start();
}
console.log(JSON.stringify({ ms: performance.now() - began, mb: (process.memoryUsage.rss() - rss) / 1e6 }));
