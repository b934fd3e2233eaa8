import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, tempDir, write } from '../support/files.js';
import { Journal } from '../support/journal.js';
import { BIN, run, serve, start, turnwatch, until } from '../support/processes.js';
import { RECORDINGS } from '../support/recordings.js';

const HEADLINE = join(RECORDINGS, '0.155.1/full-timeout.jsonl');

test.each<[string[], NodeJS.ProcessEnv, string]>([
  [['serve', '--port', 'http'], {}, '--port is "http"'],
  [['serve'], { TURNWATCH_SILENT_AFTER: '-1' }, 'TURNWATCH_SILENT_AFTER is "-1"'],
  [['serve', '--webhook', 'hooks.example/SECRET'], {}, '--webhook is not an http or https URL'],
  [['serve', '--host', '0.0.0.0'], {}, 'TURNWATCH_PASSWORD must be set'],
  [['serve', '--nanoclaw', '/dev/null/missing'], {}, 'is not a NanoClaw install'],
  [['serve', '--journals', '/dev/null/missing/journals'], {}, 'is not a folder'],
  [['serve'], { TURNWATCH_TELEGRAM_TOKEN: '1:SECRET' }, 'TURNWATCH_TELEGRAM_CHAT is not'],
  [['serve'], { TURNWATCH_PASSWORD_FILE: '/dev/null/missing' }, 'TURNWATCH_PASSWORD_FILE names /dev/null/missing'],
  [['serve'], { OTEL_EXPORTER_OTLP_ENDPOINT: 'SECRET' }, 'OTEL_EXPORTER_OTLP_ENDPOINT is not'],
  [['serve', '--prot', '1'], {}, "unknown option '--prot'"],
  [['turns', '--outcome', 'bad'], {}, '--outcome "bad"'],
  [['turns'], { TURNWATCH_JSON: 'maybe' }, 'TURNWATCH_JSON is "maybe"'],
  [['tap', '--journals', 'x', '--group', '../up', '--', 'true'], {}, '--group is "../up"'],
  [['tap', '--journals', 'x', '--turn-timeout', '10m', '--', 'true'], {}, '--turn-timeout is "10m"'],
  [['tap', '--journals', 'x', 'codex', 'app-server'], {}, "Unexpected argument 'codex'"],
  [['tap', '--', 'true', 'app-server'], {}, '--journals is needed'],
  [['drill', 'nope'], {}, 'there is no scenario "nope"'],
  [['replay', '/dev/null/missing'], {}, 'cannot read /dev/null/missing'],
])('%j with %j is one line and exit code 2', async (args, env, error) => {
  const { code, stdout, stderr } = await turnwatch(args, env);
  expect([code, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
  expect(stderr).toContain(error);
  expect(stderr).not.toContain('SECRET');
});

test('settings come from options, then variables, then the settings file, as people save it', async () => {
  const [config, first, second] = [tempDir(), tempDir(), tempDir()];
  write(
    join(config, 'turnwatch/env'),
    `\ufeff# mine\r\n\r\nexport TURNWATCH_JOURNALS = "${first}:${second}"\r\n turnwatch_silent_after=90s  # short\r\nTURNWATCH_PORT=1\r\nTURNWATCH_HOST=nowhere\r\n`,
  );
  const service = await serve([], {
    XDG_CONFIG_HOME: config,
    TURNWATCH_HOST: '127.0.0.1',
    TURNWATCH_WEBHOOK: ' ',
    TURNWATCH_SILENT_AFTR: '1',
  });
  expect(await (await fetch(`${service.url}/healthz`)).json()).toMatchObject({
    silentAfterSeconds: 90,
    watching: [{ path: first }, { path: second }, {}],
    notices: [],
  });
  expect(await service.stop()).toEqual({ code: 0, signal: null });
  expect(service.stderr).toBe('turnwatch: TURNWATCH_SILENT_AFTR is no setting of turnwatch, and is ignored\n');
  write(join(config, 'turnwatch/env'), 'TURNWATCH_DATA=here');
  expect((await turnwatch(['turns'], { XDG_CONFIG_HOME: config })).stderr).toContain('must be an absolute path');
  write(join(config, 'turnwatch/env'), '\nSECRET token\n');
  expect((await turnwatch(['turns'], { XDG_CONFIG_HOME: config })).stderr).toMatch(
    /^turnwatch: line 2 of \S+ is not NAME=value\n$/,
  );
});

test('a second service on the same data, or the same port, is refused, and the first goes on', async () => {
  const first = await serve();
  expect(await turnwatch(['serve', '--port', '0', '--data', first.data])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is already using'),
  });
  expect(await turnwatch(['serve', '--port', new URL(first.url).port, '--data', tempDir()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('EADDRINUSE'),
  });
  expect((await fetch(`${first.url}/healthz`)).status).toBe(200);
});

test('turns and show give what the API gives, while the service runs and after it is killed', async () => {
  const journals = tempDir();
  const journal = new Journal(Date.now() - 700_000).start().complete().at(1).stall();
  write(join(journals, 'family/run.jsonl'), journal.text());
  const service = await serve(['--journals', journals]);
  await until(async () => (await service.turns()).length === 2);
  const [records, one] = [
    await service.turns(),
    await (await fetch(`${service.url}/api/turns/${journal.turn}`)).json(),
  ];
  const cli = (...args: string[]) => turnwatch([...args, '--data', service.data]);
  expect(JSON.parse((await cli('turns', '--json')).stdout)).toEqual(records);
  expect(await cli('turns', 'last-failed')).toMatchObject({
    stdout: expect.stringContaining(journal.turn),
    stderr: '1 turn matches.\n',
  });
  await service.stop('SIGKILL');
  expect(JSON.parse((await cli('show', '--json')).stdout)).toEqual(one);
  expect(await cli('turns', '--limit', '1')).toMatchObject({
    stdout: expect.stringMatching(/family +timeout +idle_timeout +600 s/),
    stderr: expect.stringContaining(`2 turns match. For the next page, add: --before ${journal.turn}`),
  });
  const filtered = await cli(...'turns --json --version 0.155.1 --sort duration --since yesterday'.split(' '));
  expect(JSON.parse(filtered.stdout)).toEqual(records);
  expect((await cli('show', 'nope', '--group', 'work')).stderr.split('\n')).toEqual([
    expect.stringContaining('The service is not running'),
    'turnwatch: no turn, trace or thread has an id that begins with "nope" in group "work"',
    '',
  ]);
  expect(await turnwatch(['turns', '--data', tempDir()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no turns in'),
  });
});

describe('replay', () => {
  const lines = readFileSync(HEADLINE, 'utf8').split('\n');
  const saved = (text: string) => write(join(tempDir(), 'recording.jsonl'), text);

  test('draws the headline stall', async () => {
    await expect((await turnwatch(['replay', HEADLINE])).stdout).toMatchFileSnapshot('../fixtures/replay.txt');
  });

  test('reads CRLF, blank lines and a byte order mark as it reads a clean file', async () => {
    expect(await turnwatch(['replay', saved(`\ufeff${lines.join('\r\n\r\n')}`), '--json'])).toEqual(
      await turnwatch(['replay', HEADLINE, '--json']),
    );
  });

  test.each([
    ['{"t":1,"ch":"stdout","data":"MARK_', 'line 4 is not JSON'],
    ['{"t":"soon","ch":"stdout","data":""}', 'line 4: "t" must be'],
    ['{"t":1,"ch":"radio","data":""}', 'line 4: "ch" must be'],
    ['{"t":1,"ch":"stdout","data":{}}', 'line 4: "data" must be'],
  ])('names the line of %s', async (bad, error) => {
    const { code, stderr } = await turnwatch(['replay', saved(lines.with(3, bad).join('\n'))]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(error)]);
    expect(stderr).not.toContain('MARK_');
  });
});

test('the demo shows the stall growing, the hidden retry, the lost steer and the address of the page', async () => {
  const { code, stdout, stderr } = await run(process.execPath, [
    join(ROOT, 'dist/cli/demo.js'),
    '--once',
    '--port',
    '0',
  ]);
  expect([code, stderr]).toEqual([0, '']);
  expect(new Set(stdout.match(/^ {2}Silent for [\d.]+ s/gm)).size).toBeGreaterThan(3);
  expect(stdout).toMatch(
    /family: timeout \(idle_timeout\)\n.*without telling NanoClaw\..* 1 message .* again\.[^]*http:\/\/127\.0\.0\.1:\d+\/turns\/[0-9a-f-]{36}/,
  );
  expect(stdout).toMatch(/The same stall again, with rescue[^]*family: completed\n.*Rescue reconnected at/);
});

test('Ctrl-C in a drill ends its turn as interrupted', async () => {
  const service = await serve();
  const drill = start(process.execPath, [BIN, 'drill', 'silent-sse', '--data', service.data], {
    env: { TMPDIR: tempDir() },
  });
  await until(async () => (await service.turns())[0]?.phase === 'model');
  expect(await drill.stop('SIGINT')).toEqual({ code: 130, signal: null });
  expect(await until(async () => (await service.turns()).find(({ outcome }) => outcome !== 'open'))).toMatchObject({
    outcome: 'interrupted',
  });
});
