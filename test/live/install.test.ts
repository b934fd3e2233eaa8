import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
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
  expect((await turnwatch(['install', root])).stdout).toContain('Nothing to change');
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
