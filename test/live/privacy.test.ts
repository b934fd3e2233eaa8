import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { Client } from '../../src/drill/client.js';
import type { Reply } from '../../src/drill/stand-in.js';
import { offlineCodex } from '../support/codex.js';
import { tempDir, treeOf } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { BIN, serve, turnwatch, until } from '../support/processes.js';

test('marked text in prompts, steers, answers, commands, output, errors and secrets turns up nowhere', async () => {
  const replies: Reply[] = [
    { kind: 'command', command: 'sleep 1; echo MARK_COMMAND | sed s/COMMAND/OUTPUT/' },
    { kind: 'answer', text: 'MARK_ANSWER' },
    {
      kind: 'error',
      status: 401,
      error: { type: 'MARK_TYPE', message: 'Incorrect API key provided: MARK_KEY MARK_UPSTREAM' },
    },
  ];
  const { standIn, env } = await offlineCodex({ replies }, { apiKey: 'MARK_KEY' });
  const [journals, backend, receiver] = [tempDir(), await recordingServer(), await recordingServer()];
  // Each refuses once, with marked words of its own, so that the service has failures to log.
  for (const server of [backend, receiver])
    server.reply = (response) =>
      server.requests.length > 1 ? response.end() : response.writeHead(401).end('MARK_REPLY');
  const service = await serve(['--journals', journals, '--webhook', `${receiver.url}/MARK_HOOK`], {
    OTEL_EXPORTER_OTLP_ENDPOINT: backend.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=MARK_HEADER',
    TURNWATCH_TELEGRAM_TOKEN: '1:MARK_TOKEN',
    TURNWATCH_TELEGRAM_CHAT: '1',
    TURNWATCH_TELEGRAM_API: receiver.url,
  });

  const child = spawn(process.execPath, [BIN, 'tap', '--journals', journals, '--', 'codex', 'app-server'], { env });
  let wire = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (wire += chunk));
  const client = new Client(child);
  await client.open(env.HOME!);
  const first = client.turn('MARK_PROMPT', 30_000);
  await standIn.firstRequest;
  await client.steer('MARK_STEER');
  expect([await first, await client.turn('MARK_PROMPT', 30_000)]).toEqual(['completed', 'error']);
  await client.stop();
  for (const mark of ['PROMPT', 'STEER', 'ANSWER', 'COMMAND', 'OUTPUT', 'UPSTREAM', 'KEY'])
    expect(wire).toContain(`MARK_${mark}`);

  await until(
    async () => /^turnwatch_exported_turns_total 2$/m.test(await service.metrics()) && receiver.requests.length === 3,
  );
  const [failed, good] = await service.turns();
  expect([failed!.cause, good!.toolCalls, good!.steers[0]!.fate]).toEqual(['auth', 1, 'answered']);
  const paths = ['/', '/healthz', '/metrics', '/api/turns', `/turns/${failed!.id}`, `/turns/${good!.id}`];
  const everything = {
    journals: treeOf(journals),
    database: treeOf(service.data),
    served: await Promise.all(
      paths.map(async (path) =>
        (await fetch(service.url + path, { headers: { accept: 'application/openmetrics-text' } })).text(),
      ),
    ),
    sent: [...backend.requests, ...receiver.requests].map(({ body }) => body.toString()),
    shown: (await turnwatch(['show', good!.id, '--data', service.data])).stdout,
    log: service.stdout + service.stderr,
  };
  expect(everything.log).toContain('HTTP 401');
  expect(JSON.stringify(everything).match(/MARK_\w+/g)).toBeNull();
  expect(JSON.stringify(everything)).not.toContain(env.HOME);
});
