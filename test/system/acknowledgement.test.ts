// Dead or thinking, with real Codex, the real service and its notices. CI runs this file on every supported Codex.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Client } from '../../src/drill/client.js';
import type { Reply, Script } from '../../src/drill/stand-in.js';
import { codexFrameLogEnv } from '../../src/shim/log-env.js';
import { offlineCodex } from '../support/codex.js';
import { ROOT, tempDir, treeOf } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { marksIn } from '../support/marks.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { BIN, BUN, drill, serve, start, turnwatch, until } from '../support/processes.js';

const ACK_TIMEOUT_MS = 3000;
const ADDED_LINES = /tungstenite|rustls|"target":"codex_api::endpoint::responses"/;

function clientOf(command: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(command, args, { env });
  const heard = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) child[stream].on('data', (chunk) => (heard[stream] += chunk));
  const client = new Client(child);
  onTestFinished(() => client.stop());
  return { client, heard };
}

/** Runs a turn through the tap, beside a service of its own, until the first notice. */
async function firstNotice(script: Script, { websockets = true, silentAfter = 8 } = {}) {
  const { env } = await offlineCodex(script, { websockets, apiKey: 'MARK_KEY' });
  const [journals, webhook] = [tempDir(), await recordingServer()];
  const thresholds = ['--ack-timeout', String(ACK_TIMEOUT_MS / 1000), '--silent-after', String(silentAfter)];
  const service = await serve(['--journals', journals, '--webhook', webhook.url, ...thresholds]);
  const tap = [BIN, 'tap', '--journals', journals, '--', 'codex', 'app-server'];
  const { client, heard } = clientOf(process.execPath, tap, env);
  await client.open(env.HOME!);
  void client.turn('MARK_PROMPT', 120_000);
  const notice = await until(() => webhook.requests[0], 90);
  const [turn] = await service.turns();
  await client.stop();
  expect(marksIn(JSON.stringify(treeOf(journals)) + heard.stderr)).toEqual([]);
  expect(heard.stderr).not.toMatch(ADDED_LINES);

  const facts = Object.values(treeOf(journals)).flatMap((text) => String(text).match(/^\{.*/gm) ?? []);
  const request = facts.map((line) => JSON.parse(line)).findLast(({ type }) => /^request(_left)?$/.test(type));
  return { notice: notice.json, waitedMs: notice.at - request.wall, turn: turn!, stdout: heard.stdout };
}

test('no frame, pings only and no HTTP headers are each told at the threshold', async () => {
  const results = await Promise.all([
    firstNotice({ replies: [{ kind: 'silence' }] }),
    firstNotice({ replies: [{ kind: 'pings' }] }),
    firstNotice({ replies: [{ kind: 'no_headers' }] }, { websockets: false }),
    // This process never sees a frame at all. Codex first waits 15 s for its warm-up.
    firstNotice({ replies: [{ kind: 'silence' }], silentWarmup: true }, { silentAfter: 60 }),
  ]);
  for (const { notice, waitedMs, turn } of results) {
    expect(notice).toMatchObject({ kind: 'unacknowledged', turnId: turn.id });
    expect(turn).toMatchObject({ outcome: 'open', phase: 'model', acknowledged: false });
    // The service counts from the request's own start, which is a moment before its line.
    expect(waitedMs).toBeGreaterThan(ACK_TIMEOUT_MS - 500);
  }
});

test('an acknowledged silence gets no early notice, and a chatty command does not hide it', async () => {
  const chatty: Reply = {
    kind: 'command',
    command: 'for i in $(seq 300); do echo MARK_TICK; sleep 0.3; done',
    yieldMs: 250,
  };
  const results = await Promise.all([
    firstNotice({ replies: [chatty, { kind: 'acknowledged' }] }),
    firstNotice({ replies: [{ kind: 'acknowledged' }] }),
    firstNotice({ replies: [{ kind: 'acknowledged', keepaliveMs: 1000 }] }),
    firstNotice({ replies: [{ kind: 'silence' }] }, { websockets: false }),
  ]);
  for (const { notice, turn } of results) {
    expect(notice).toMatchObject({ kind: 'turn_silent', turnId: turn.id, text: expect.stringContaining('thinking') });
    expect(turn).toMatchObject({ phase: 'model', acknowledged: true });
  }
  const [afterCommand, quiet, keptAlive] = results;
  expect(afterCommand.stdout.match(/outputDelta/g)!.length).toBeGreaterThan(5);
  expect(keptAlive.turn.lastFrameSeconds).toBeLessThan(quiet.turn.lastFrameSeconds! / 2);
});

test('the drills show both kinds of silence', async () => {
  const scenarios = ['no-headers', 'quiet-model', 'chatty-command'];
  expect(await Promise.all(scenarios.map((scenario) => drill(scenario, tempDir())))).toMatchObject(
    [false, true, true].map((acknowledged) => [{ cause: 'silence', stalls: [{ phase: 'model', acknowledged }] }]),
  );
});

test('in the offline home, whatever honours the proxy is refused a tunnel', async () => {
  const { standIn, env } = await offlineCodex({ replies: [] });
  // The address is the stand-in's own, so that nothing leaves the machine even if this breaks.
  const target = new URL(standIn.url).host.replace('127.0.0.1', 'localhost');
  await start(BUN, ['-e', `await fetch('https://${target}/')`], { env }).ended;
  expect(standIn.refusedHosts).toEqual([target]);
});

const MARKED: Reply[] = [
  { kind: 'command', command: 'echo MARK_COMMAND' },
  { kind: 'answer', text: 'MARK_ANSWER ', deltas: 200 },
];

test('the filter logs no content and no key, while one a segment shorter would', async () => {
  const logUnder = async (filter: string, websockets: boolean) => {
    const { env } = await offlineCodex({ replies: MARKED }, { websockets, apiKey: 'MARK_KEY' });
    const { client, heard } = clientOf('codex', ['app-server'], { ...env, ...codexFrameLogEnv, RUST_LOG: filter });
    await client.open(env.HOME!);
    expect(await client.turn('MARK_PROMPT', 60_000)).toBe('completed');
    await client.stop();
    return heard.stderr;
  };
  const filter = codexFrameLogEnv.RUST_LOG;
  const [webSocket, http, widened] = await Promise.all([
    logUnder(filter, true),
    logUnder(filter, false),
    logUnder(filter.replace('frame::frame', 'frame'), true),
  ]);
  expect([webSocket.includes('Opcode: Data'), http.includes('responses.stream_request')]).toEqual([true, true]);
  expect(marksIn(webSocket + http)).toEqual([]);
  expect(marksIn(widened)).toContainEqual(expect.stringMatching(/^4d41524b5f/i));
});

test("under the NanoClaw shim, frames are read, and nothing of them or of the model's choosing is kept", async () => {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  await turnwatch(['install', tree.root]);
  const server = 'postgres://admin:MARK_PASSWORD@db.internal/prod';
  const replies: Reply[] = [
    { kind: 'call', tool: 'read_mcp_resource', arguments: { server, uri: 'file:///x' }, callId: 'MARK_CALL' },
    { kind: 'call', tool: 'MARK_TOOL', arguments: {} },
    ...MARKED,
  ];
  const { env } = await offlineCodex({ replies }, { apiKey: 'MARK_KEY' });
  const journals = join(tree.session('ag-1'), '.turnwatch');
  const settings = { TEST_CLIENT: join(ROOT, 'dist/drill/client.js'), TURNWATCH_JOURNALS: journals };
  const runner = start(BUN, [join(ROOT, 'test/support/programs/runner.ts'), tree.root, 'MARK_PROMPT'], {
    env: { ...env, ...settings, TEST_TURN_TIMEOUT_MS: '60000' },
  });
  await runner.ended;
  const journal = Object.values(treeOf(journals)).join('');
  expect(journal).toMatch(/"acknowledged".*"read_mcp_resource".*"turn_completed".*"client_result"/s);
  expect(marksIn(journal)).toEqual([]);
});
