import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { Journal } from '../support/journal.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { freePort, serve, turnwatch } from '../support/processes.js';

/** Each failed check, which must come with a remedy on the next line. */
async function failures(args: string[], env = {}) {
  const { code, stdout } = await turnwatch(['doctor', ...args], env);
  const failed = [...stdout.matchAll(/^FAIL {2}(.*)\n {6}\S/gm)].map((match) => match[1]);
  expect([failed.length, code]).toEqual([stdout.match(/^FAIL/gm)?.length ?? 0, failed.length > 0 ? 1 : 0]);
  return failed;
}

test('each fault is found, until none is left', async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  const port = String(await freePort());
  const check = () => failures([tree.root, '--port', port]);
  tree.active('ag-1', Date.now());
  expect(await check()).toEqual([
    'The shim is not installed.',
    'Family is active, but writes no journal.',
    `No turnwatch service answers at http://127.0.0.1:${port}.`,
  ]);

  await turnwatch(['install', tree.root]);
  appendFileSync(join(tree.providers, 'turnwatch/shim.js'), '// older');
  const journal = join(tree.session('ag-1'), '.turnwatch/run.jsonl');
  const elsewhere = await serve(['--port', port]);
  write(journal, new Journal(Date.now(), { log: false }).start().complete().text());
  expect(await check()).toEqual([
    expect.stringContaining('not the one that this turnwatch installs'),
    expect.stringContaining("Codex's log is not arriving"),
    expect.stringContaining('The service does not watch'),
  ]);

  await elsewhere.stop();
  await turnwatch(['install', tree.root]);
  await serve(['--port', port, '--nanoclaw', tree.root]);
  write(journal, new Journal().start().complete().text());
  expect(await check()).toEqual([]);
});

test('export, the password and the test notice are tried for real', async () => {
  const [backend, receiver] = [await recordingServer(), await recordingServer()];
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: backend.url,
    TURNWATCH_PASSWORD: 'secret',
    TURNWATCH_WEBHOOK: receiver.url,
  };
  const args = ['--port', new URL((await serve([], env)).url).port, '--notify'];
  expect(await failures(args, env)).toEqual([]);
  expect(backend.requests[0]!.body.toString()).toContain('turnwatch.doctor');
  for (const server of [backend, receiver]) server.reply = (response) => response.writeHead(403).end();
  expect(await failures(args, { ...env, TURNWATCH_PASSWORD: 'wrong' })).toEqual([
    expect.stringContaining('wants its password'),
    'The trace backend did not take a test span (HTTP 403).',
    'A test notice did not reach webhook (HTTP 403).',
  ]);
});

test('a test notice does not pass for a service that sends elsewhere, or watches a misspelt folder', async () => {
  const [receiver, missing] = [await recordingServer(), join(tempDir(), 'jurnals')];
  const service = await serve(['--journals', missing, '--webhook', `${receiver.url}/old`]);
  expect(await failures(['--port', new URL(service.url).port, '--notify', '--webhook', `${receiver.url}/new`])).toEqual(
    [
      `The service warns: ${missing} does not exist yet.`,
      'A test notice reached webhook, but the service does not send there.',
    ],
  );
});
