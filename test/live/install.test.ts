import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RESCUE_KINDS } from '../../src/journal/format.js';
import { tempDir, treeOf, write } from '../support/files.js';
import { BARREL, NanoClawTree, PROVIDERS } from '../support/nanoclaw.js';
import { turnwatch } from '../support/processes.js';

const IMPORT = "import './turnwatch/index.js';";

test('install adds one folder and one line, prints what remains, and can be repeated', async () => {
  const { root, providers } = new NanoClawTree().group('ag-1', 'Family').group('ag-2', 'Other', 'claude');
  const before = treeOf(root);
  const { code, stdout } = await turnwatch(['install', root]);
  const after = treeOf(root);
  expect(code).toBe(0);
  expect(
    Object.keys(after)
      .filter((path) => after[path] !== before[path])
      .sort(),
  ).toEqual(
    ['index.ts', 'turnwatch', 'turnwatch/index.d.ts', 'turnwatch/index.js', 'turnwatch/shim.js'].map(
      (path) => `${PROVIDERS}/${path}`,
    ),
  );
  expect(readFileSync(join(providers, 'index.ts'), 'utf8')).toBe(`${BARREL}${IMPORT}\n`);
  expect(stdout).toMatch(/git commit[^]*upgrade-state\.ts set[^]*ncl groups restart --id ag-1\n/);
  expect(stdout).not.toContain('ag-2');
  expect((await turnwatch(['install', root])).stdout).toBe('Nothing to change: the shim is installed and current.\n');
  expect(treeOf(root)).toEqual(after);
  expect(
    readFileSync(join(providers, 'turnwatch/shim.js'), 'utf8')
      .match(/(?<=from ")[^"]+/g)!
      .filter((name) => !name.startsWith('node:')),
  ).toEqual([]);
});

test.each([
  ['LF', BARREL],
  ['CRLF', BARREL.replaceAll('\n', '\r\n')],
  ['no last newline', BARREL.trimEnd()],
  ['a byte order mark and double quotes', '\ufeffimport "./codex.js"; // é\n\n'],
  ['our import commented out', `${BARREL}// ${IMPORT}\n`],
])('uninstall leaves the tree as it was: %s', async (_, barrel) => {
  const { root } = new NanoClawTree(barrel);
  const before = treeOf(root);
  expect((await turnwatch(['install', root])).stdout).toContain('add one import');
  expect((await turnwatch(['uninstall', root])).stdout).toContain('upgrade-state.ts set');
  expect(treeOf(root)).toEqual(before);
  expect(await turnwatch(['uninstall', root])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing to change'),
  });
});

test('rescue is there only once it is chosen, and the choice stays until it is changed', async () => {
  const { root, providers } = new NanoClawTree();
  const install = async (...options: string[]) =>
    (await turnwatch(['install', root, ...options], { TURNWATCH_ACK_TIMEOUT: '5', TURNWATCH_RESCUE: '1' })).stdout;
  const choice = () => JSON.parse(readFileSync(join(providers, 'turnwatch/rescue.json'), 'utf8'));
  const before = treeOf(root);
  await install();
  const watching = treeOf(root);
  expect(watching[`${PROVIDERS}/turnwatch/index.js`]).not.toContain('rescue');

  expect(await install('--rescue')).toMatch(
    /Rescue is on: .* after 60 s[^]*Update the turnwatch shim[^]*ncl groups restart/,
  );
  expect(readFileSync(join(providers, 'turnwatch/rescue.js'), 'utf8')).not.toMatch(/^import |require\(/m);
  await install('--ack-timeout', '90s', '--leave-out', ' Timer-Extended, requeued');
  expect(await install()).toMatch(
    /^Nothing to change.*\nRescue is on.* after 90 s.*Left out: timer_extended, requeued\.\n$/,
  );
  expect(choice()).toEqual({ rules: ['subagent_ignored', 'retry_waited', 'reconnected'], ackTimeoutSeconds: 90 });
  await install('--rescue', '--leave-out', 'none');
  expect(choice()).toEqual({ rules: RESCUE_KINDS, ackTimeoutSeconds: 90 });

  write(join(providers, 'turnwatch/rescue.json'), '{"rules":["reconected"]}');
  expect(await turnwatch(['install', root])).toMatchObject({ code: 2, stderr: expect.stringContaining('is damaged') });
  await install('--no-rescue');
  expect(treeOf(root)).toEqual(watching);
  await install('--rescue');
  await turnwatch(['uninstall', root]);
  expect(treeOf(root)).toEqual(before);
});

test('a choice for rescue that makes no sense gets an error and no change', async () => {
  const { root } = new NanoClawTree();
  const before = treeOf(root);
  const errors = {
    '--ack-timeout 30': 'needs --rescue',
    '--rescue --ack-timeout 300': 'must be under 300 s',
    '--rescue --leave-out reconnect': 'must be none, or some of subagent_ignored',
    [`--rescue --leave-out ${RESCUE_KINDS.join()}`]: 'give --no-rescue',
  };
  for (const [options, error] of Object.entries(errors))
    expect(await turnwatch(['install', root, ...options.split(' ')])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(error),
    });
  expect(treeOf(root)).toEqual(before);
});

test('uninstall keeps what others have added since', async () => {
  const { root, providers } = new NanoClawTree();
  await turnwatch(['install', root]);
  appendFileSync(join(providers, 'index.ts'), "import './later.js';\n");
  write(join(providers, 'turnwatch/NOTES'), 'mine');
  await turnwatch(['uninstall', root]);
  expect(treeOf(providers)).toMatchObject({ 'index.ts': `${BARREL}import './later.js';\n`, 'turnwatch/NOTES': 'mine' });
});

test('a dry run changes nothing', async () => {
  const { root } = new NanoClawTree();
  for (const command of ['install', 'uninstall']) {
    const before = treeOf(root);
    expect((await turnwatch([command, root, '--dry-run'])).stdout).toMatch(/^Would /);
    expect(treeOf(root)).toEqual(before);
    await turnwatch([command, root]);
  }
});

test.each<[string, () => string]>([
  ['is not a NanoClaw install', tempDir],
  ['has no Codex provider', () => new NanoClawTree("import './claude.js';\n// import './codex.js';\n").root],
  [
    'has no Codex provider',
    () => {
      const { root, providers } = new NanoClawTree();
      rmSync(join(providers, 'codex.ts'));
      return root;
    },
  ],
])('a folder that %s gets an error and no change', async (error, make) => {
  const root = make();
  const before = treeOf(root);
  expect(await turnwatch(['install', root])).toMatchObject({ code: 2, stderr: expect.stringContaining(error) });
  expect(treeOf(root)).toEqual(before);
});

test('the units name this node, this turnwatch and these settings', async () => {
  expect((await turnwatch(['unit', 'systemd'], { XDG_STATE_HOME: '/a b%' })).stdout).toContain(
    'ExecStart="/usr/bin/env" "XDG_STATE_HOME=/a b%%" "',
  );
  expect((await turnwatch(['unit', 'systemd'])).stdout).toMatch(
    new RegExp(`^ExecStart="${process.execPath}" "/.*/dist/cli/main.js" serve$`, 'm'),
  );
  expect((await turnwatch(['unit', 'launchd'])).stdout).toMatch(
    new RegExp(`<string>${process.execPath}</string>\\s+<string>/.*/main.js</string>\\s+<string>serve<`),
  );
});
