import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../package.js';
import { BadValue } from '../user-error.js';
import { CHOICE_FILE, type RescueChoice } from './rescue-choice.js';
import { namesIn, type NanoClaw } from './tree.js';

/** NanoClaw's updater would take `./turnwatch.js` for a provider skill, so the shim is a folder. */
const IMPORT_LINE = "import './turnwatch/index.js';";
const OUR_IMPORT = String.raw`[ \t]*import\s+['"]\./turnwatch/index\.js['"][^\r\n]*`;

const FILES = ['shim.js', 'rescue.js', CHOICE_FILE, 'index.d.ts', 'index.js'] as const;

export interface Change {
  path: string;
  action: 'add' | 'update' | 'remove' | 'add one import to' | 'remove one import from';
  apply(): void;
}

/** Latin-1 maps bytes to characters one to one, so the rest of a file comes back exactly as it was. */
function read(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'latin1') : undefined;
}

/** A container that starts meanwhile sees the old file or the new, never half of one. */
function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.turnwatch-draft`;
  try {
    writeFileSync(draft, content, { encoding: 'latin1', mode: statSync(path, { throwIfNoEntry: false })?.mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function readBarrel({ root, providers }: NanoClaw): { path: string; source: string } {
  const path = join(providers, 'index.ts');
  const source = read(path);
  if (source === undefined)
    throw new BadValue(`${root} is not a NanoClaw install: it has no container/agent-runner/src/providers/index.ts`);
  return { path, source };
}

function checkProvider({ root, providers }: NanoClaw, barrel: string): void {
  const provider = read(join(providers, 'codex.ts'));
  if (provider === undefined || !/^(\xef\xbb\xbf)?\s*import\b[^;]*['"]\.\/codex\.js['"]/m.test(barrel)) {
    throw new BadValue(`${root} has no Codex provider. Add it with NanoClaw's /add-codex first`);
  }
  if (!/\bexport\s+(class\s+|\{[^}]*\b)CodexProvider\b/.test(provider)) {
    throw new BadValue(
      `${join(providers, 'codex.ts')} does not export CodexProvider, so this turnwatch cannot watch it`,
    );
  }
}

/** What each file should hold. Without rescue, nothing of it is there. */
function contents(rescue: RescueChoice | undefined): Record<(typeof FILES)[number], string | undefined> {
  const packaged = (path: string): string => read(packagePath(path))!;
  return {
    'shim.js': packaged('dist/bundles/nanoclaw-shim.js'),
    'rescue.js': rescue && packaged('dist/bundles/nanoclaw-rescue.js'),
    [CHOICE_FILE]: rescue && `${JSON.stringify(rescue, null, 2)}\n`,
    'index.d.ts': packaged('nanoclaw/shim/index.d.ts'),
    'index.js': packaged('nanoclaw/shim/index.js') + (rescue ? `\n${packaged('nanoclaw/shim/load-rescue.js')}` : ''),
  };
}

/** Git may have changed the line endings, and NanoClaw's formatter the layout of the choice. */
function isSame(name: string, installed: string, current: string): boolean {
  const space = name === CHOICE_FILE ? /\s/g : /\r(?=\n)/g;
  return installed.replace(space, '') === current.replace(space, '');
}

/** What it would take to have the current shim installed. The import comes last, so that it never dangles. */
export function planInstall(nanoclaw: NanoClaw, rescue: RescueChoice | undefined): Change[] {
  const { path: barrel, source } = readBarrel(nanoclaw);
  checkProvider(nanoclaw, source);
  const changes = Object.entries(contents(rescue)).flatMap(([name, current]): Change[] => {
    const path = join(nanoclaw.shim, name);
    const installed = read(path);
    if (current === undefined)
      return installed === undefined ? [] : [{ path, action: 'remove', apply: () => rmSync(path) }];
    if (installed !== undefined && isSame(name, installed, current)) return [];
    return [{ path, action: installed === undefined ? 'add' : 'update', apply: () => write(path, current) }];
  });
  if (new RegExp(`^${OUR_IMPORT}`, 'm').test(source)) return changes;
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const extended = source.endsWith('\n') ? source + IMPORT_LINE + newline : source + newline + IMPORT_LINE;
  return [...changes, { path: barrel, action: 'add one import to', apply: () => write(barrel, extended) }];
}

/** Removes only what `install` adds. */
export function planUninstall(nanoclaw: NanoClaw): Change[] {
  const { path: barrel, source } = readBarrel(nanoclaw);
  const restored = source
    .replace(new RegExp(String.raw`^${OUR_IMPORT}\r?\n`, 'gm'), '')
    .replace(new RegExp(String.raw`\r?\n${OUR_IMPORT}$`), '');
  const remove = (path: string): void => {
    rmSync(path);
    if (namesIn(nanoclaw.shim).length === 0) rmdirSync(nanoclaw.shim);
  };
  const files = FILES.map((name) => join(nanoclaw.shim, name)).filter((path) => existsSync(path));
  return [
    ...(restored === source
      ? []
      : [{ path: barrel, action: 'remove one import from' as const, apply: () => write(barrel, restored) }]),
    ...files.map((path): Change => ({ path, action: 'remove', apply: () => remove(path) })),
  ];
}
