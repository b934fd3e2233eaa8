import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sample } from '../support/exposition.js';
import { tempDir } from '../support/files.js';
import { drill, freePort, launch, serve, until } from '../support/processes.js';

interface StoredSpan {
  name: string;
  span_id: string;
  parent_span_id?: string;
  status: { code: string };
  attributes: { key: string; value: Record<string, unknown> }[];
}

test('a stall of real Codex, recorded while the backend was down, is read back from MLflow', async ({
  onTestFinished,
}) => {
  const [port, folder] = [await freePort(), tempDir()];
  const backend = `http://127.0.0.1:${port}`;
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: backend,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-mlflow-experiment-id=0',
  };
  const first = await serve(['--silent-after', '4'], env);
  const [stalled] = await drill('silent-socket', first.data);
  await until(async () => sample(await first.metrics(), 'turnwatch_export_backlog_turns') === 2);
  await first.stop('SIGKILL');

  const args = [
    'server',
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    '--workers',
    '1',
    '--backend-store-uri',
    `sqlite:///${join(folder, 'mlflow.db')}`,
  ];
  const mlflow = launch('mlflow', args, {
    cwd: folder,
    detached: true,
    env: { HOME: folder, MLFLOW_DISABLE_TELEMETRY: 'true', MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false' },
  });
  onTestFinished(async () => {
    process.kill(-mlflow.child.pid!, 'SIGKILL');
    await mlflow.ended;
  });
  await until(async () => (await fetch(`${backend}/health`)).ok, 180);
  const second = await serve(['--silent-after', '4'], env, first.data);
  await until(async () => sample(await second.metrics(), 'turnwatch_exported_turns_total') === 2, 60);

  const { trace } = (await (
    await fetch(`${backend}/api/3.0/mlflow/traces/get?trace_id=tr-${stalled!.traceId}`)
  ).json()) as { trace: { spans: StoredSpan[] } };
  const spans = trace.spans.map((span) => ({
    name: span.name,
    parent: trace.spans.find(({ span_id }) => span_id === span.parent_span_id)?.name,
    status: span.status.code,
    ...Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
  }));
  const turn = 'invoke_agent drill';
  expect(spans.sort((a, b) => a.name.localeCompare(b.name))).toMatchObject([
    { name: 'chat gpt-5.5', parent: turn },
    { name: 'codex.attempt', parent: 'chat gpt-5.5', 'error.type': 'idle_timeout' },
    { name: 'codex.retry', parent: 'chat gpt-5.5', 'turnwatch.retry.hidden': true },
    { name: 'codex.stall', parent: turn, 'turnwatch.stall.confirmed': true },
    { name: 'codex.startup', parent: turn },
    { name: 'codex.steer', parent: turn, 'turnwatch.steer.fate': stalled!.steers[0]!.fate },
    { name: 'codex.timeout', parent: turn },
    {
      name: turn,
      parent: undefined,
      status: 'STATUS_CODE_ERROR',
      'error.type': 'idle_timeout',
      'gen_ai.conversation.id': stalled!.threadId,
    },
  ]);
});
