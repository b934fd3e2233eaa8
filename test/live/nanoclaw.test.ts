import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Script } from '../../src/drill/stand-in.js';
import { factsIn, offlineCodex, recordsIn } from '../support/codex.js';
import { sample } from '../support/exposition.js';
import { ROOT, tempDir, treeOf, write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { NanoClawTree } from '../support/nanoclaw.js';
import { BUN, run, serve, start, turnwatch, until } from '../support/processes.js';

async function installed() {
  const tree = new NanoClawTree().group('ag-1', 'Family');
  await turnwatch(['install', tree.root]);
  return tree;
}

const journalsOf = (tree: NanoClawTree) => join(tree.session('ag-1'), '.turnwatch');

function startRunner(tree: NanoClawTree, env: NodeJS.ProcessEnv, prompt: string, timeoutMs: number) {
  const settings = {
    TEST_CLIENT: join(ROOT, 'dist/drill/client.js'),
    TEST_TURN_TIMEOUT_MS: String(timeoutMs),
    TURNWATCH_JOURNALS: journalsOf(tree),
  };
  return start(BUN, [join(ROOT, 'test/support/programs/runner.ts'), tree.root, prompt], {
    env: { ...env, ...settings },
  });
}

test('a stall under Bun and its ending are told once on Telegram and the webhook, across a SIGKILL of the service', async () => {
  const tree = await installed();
  const [prompt, ...followUps] = tree.receive('ag-1', {
    2: 'MARK_FIRST',
    4: 'MARK_STEERED \u001b[2J',
    6: 'MARK_QUEUED\nin two lines',
  });
  const { standIn, env } = await offlineCodex({ replies: [{ kind: 'silence' }] }, { idleTimeoutMs: 5000 });
  const [telegram, webhook] = [await recordingServer(), await recordingServer()];
  const args = ['--nanoclaw', tree.root, '--silent-after', '3', '--follow-up-after', '3', '--webhook', webhook.url];
  // The service is killed after its first notice, which is to be the page and no early warning.
  args.push('--ack-timeout', '600');
  const secrets = {
    TURNWATCH_TELEGRAM_TOKEN: '1:abc',
    TURNWATCH_TELEGRAM_CHAT: '42',
    TURNWATCH_TELEGRAM_API: telegram.url,
  };
  const first = await serve(args, secrets);

  const runner = startRunner(tree, env, prompt!, 9500);
  await standIn.firstRequest;
  runner.child.stdin!.write(`${JSON.stringify(followUps)}\n`);
  await until(async () => sample(await first.metrics(), 'turnwatch_notices_sent_total') === 2);
  await first.stop('SIGKILL');
  const second = await serve(args, secrets, first.data);
  await runner.ended;
  await until(
    async () =>
      (await second.turns('outcome=timeout')).length === 1 &&
      sample(await second.metrics(), 'turnwatch_notice_backlog') === 0,
  );

  const [turn] = await second.turns();
  expect(turn).toMatchObject({
    group: 'Family',
    inferred: false,
    cause: 'idle_timeout',
    retries: [{ hidden: true }],
    prompt: { messages: [2] },
  });
  expect(turn!.steers).toMatchObject([
    { messages: [4], fate: expect.stringMatching(/lost|unanswered/) },
    { messages: [6], fate: 'lost' },
  ]);
  expect(webhook.requests.map(({ json }) => json)).toMatchObject([
    { kind: 'turn_silent', turnId: turn!.id, messagesAtRisk: 2 },
    { kind: 'ended', closes: false, messagesMissing: 3 },
  ]);
  expect(telegram.requests.map(({ json }) => json.text)).toEqual(webhook.requests.map(({ json }) => json.message));

  const { stdout } = await turnwatch(['show', turn!.id, '--messages', '--data', first.data]);
  expect(stdout).toContain('#2 unanswered, from MARK_SENDER at 2027-01-02 15:04:05\n    MARK_FIRST');
  expect(stdout).toContain(
    '    MARK_STEERED \ufffd[2J\n#6 lost, from MARK_SENDER at 2027-01-02 15:04:05\n    MARK_QUEUED\n    in two lines',
  );
  expect(
    JSON.stringify([
      treeOf(first.data),
      treeOf(journalsOf(tree)),
      webhook.requests.map(({ json }) => json),
      second.stdout,
    ]),
  ).not.toContain('MARK_');
  expect(second.stderr).toBe('');

  const doctor = await turnwatch(
    ['doctor', '--port', new URL(second.url).port, '--notify', '--webhook', webhook.url],
    secrets,
  );
  expect(doctor.stdout).toMatch(
    /ok +The shim is installed and current[^]*ok +Family is writing journals[^]*ok +Codex's log is arriving[^]*ok +A test notice reached telegram/,
  );
  expect([doctor.code, webhook.requests.at(-1)!.json.kind]).toEqual([0, 'test']);

  const inbound = join(tree.session('ag-1'), 'inbound.db');
  rmSync(inbound);
  symlinkSync(join(first.data, 'turnwatch.db'), inbound);
  expect(await turnwatch(['show', '--messages', '--data', first.data])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not a regular file'),
  });
});

describe.each<[string, Script, string, object]>([
  [
    'a good turn',
    { replies: [{ kind: 'answer', text: 'hi' }] },
    '"result"',
    { outcome: 'completed', logAvailable: true },
  ],
  [
    'an error',
    { replies: [{ kind: 'error', status: 401, error: {} }] },
    '"threw":"Reconnecting',
    { outcome: 'abandoned', cause: 'auth' },
  ],
  ['a timeout', { replies: [{ kind: 'silence' }] }, '"threw":"Turn timed out', { outcome: 'timeout' }],
  ['a Codex that is missing', { replies: [] }, '"threw":"Codex exited', { outcome: 'failed', cause: 'startup' }],
])("the provider's events and errors, for %s,", (_, script, telltale, record) => {
  async function seenWith(tree: NanoClawTree) {
    const { env } = await offlineCodex(script);
    const temporary = tempDir();
    const runner = startRunner(
      tree,
      { ...env, TMPDIR: temporary, ...(script.replies.length === 0 && { PATH: temporary }) },
      'hello',
      script.replies[0]?.kind === 'silence' ? 1000 : 30_000,
    );
    const seen = { ...(await runner.ended), stdout: runner.stdout, leftBehind: readdirSync(temporary) };
    return { seen, complaints: runner.stderr.match(/turnwatch: .*/g) ?? [] };
  }

  test('are the same with the shim off, on, broken, and unable to write', async () => {
    const off = await seenWith(new NanoClawTree());
    expect(off.seen.stdout).toContain(telltale);

    const on = await installed();
    expect(await seenWith(on)).toEqual(off);
    expect(recordsIn(journalsOf(on))).toMatchObject([record]);

    const broken = await installed();
    write(join(broken.providers, 'turnwatch/shim.js'), 'export function watchProvider( {');
    expect(await seenWith(broken)).toEqual(off);
    expect(existsSync(journalsOf(broken))).toBe(false);

    const blocked = await installed();
    write(journalsOf(blocked), 'a file in the way');
    expect(await seenWith(blocked)).toEqual({
      seen: off.seen,
      complaints: [expect.stringContaining('cannot write the journal')],
    });
  });
});

test('a provider of another shape runs as before, and doctor says that the shim is off', async () => {
  const tree = await installed();
  const provider = join(tree.providers, 'codex.ts');
  const wrapper = 'export class CodexProvider { query(input) { return new Inner().query(input); } }';
  write(provider, readFileSync(provider, 'utf8').replace('export class CodexProvider', 'class Inner') + wrapper);
  const runner = startRunner(
    tree,
    (await offlineCodex({ replies: [{ kind: 'answer', text: 'hi' }] })).env,
    'hello',
    30_000,
  );
  await runner.ended;
  expect(runner.stdout).toContain('{"type":"init"}\n{"type":"result","text":"hi"}\n');
  expect(
    factsIn(journalsOf(tree))
      .flat()
      .map(({ type }) => type),
  ).toEqual(['journal', 'disabled', 'closed']);
  expect(
    (await turnwatch(['doctor', tree.root, '--port', new URL((await serve(['--nanoclaw', tree.root])).url).port]))
      .stdout,
  ).toMatch(/FAIL +The shim has switched itself off in Family/);
});

test('with the provider gone, the import does nothing', async () => {
  const tree = await installed();
  rmSync(join(tree.providers, 'codex.ts'));
  expect(
    await run(BUN, [join(tree.providers, 'turnwatch/index.js')], { env: { TURNWATCH_JOURNALS: journalsOf(tree) } }),
  ).toMatchObject({ code: 0, stdout: '', stderr: '' });
  expect(existsSync(journalsOf(tree))).toBe(false);
});
