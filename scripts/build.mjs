import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, buildSync } from 'esbuild';

const tsc = (...args) =>
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
tsc('--declaration');
chmodSync('dist/cli/main.js', 0o755);

// Each shim is one file with no dependencies, left unminified for a wary operator to read.
const shim = { outdir: 'dist/bundles', bundle: true, platform: 'node', format: 'esm', target: 'node20' };
buildSync({
  ...shim,
  entryPoints: { shim: 'src/shim/index.ts', 'nanoclaw-shim': 'src/shim/nanoclaw/provider.ts' },
  banner: {
    // The first line tells Bun that there is nothing to transpile, which saves a fifth of the memory that loading takes.
    js: '// @bun\n// turnwatch shim. It writes ids, enums, counts and times to a journal, never conversation content, and opens no socket.',
  },
});

// Rescue acts on the bot, so its bundle also keeps the comments in its rules. esbuild keeps those marked with a `!`.
const markComments = ({ path }) => ({
  contents: readFileSync(path, 'utf8').replace(/^( *)(\/\*(?=\*)|\/\/)(?!.*\n(export )?(interface|type) )/gm, '$1$2!'),
  loader: 'ts',
});
const { outputFiles } = await build({
  ...shim,
  entryPoints: { 'nanoclaw-rescue': 'src/shim/rescue/index.ts' },
  banner: {
    js: "// turnwatch rescue. It changes how NanoClaw's turns end, by the five rules under rescue/rules/ below.",
  },
  plugins: [
    { name: 'comments', setup: (bundler) => bundler.onLoad({ filter: /rescue.rules.[a-z-]+\.ts$/ }, markComments) },
  ],
  legalComments: 'inline',
  write: false,
});
writeFileSync(outputFiles[0].path, outputFiles[0].text.replace(/^( *\/[/*])!/gm, '$1'));

// The pages' script, style sheet and icon.
buildSync({
  entryPoints: ['pages.ts', 'pages.css', 'icon.svg'].map((file) => `src/server/pages/browser/${file}`),
  outdir: 'dist/assets',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.svg': 'copy' },
});

// This comes last. By it, `turnwatch doctor` knows a running service of another build.
const digest = createHash('sha256');
const built = readdirSync('dist', { recursive: true, encoding: 'utf8' }).filter((name) => /\.(js|css)$/.test(name));
for (const name of built.sort()) digest.update(name).update(readFileSync(`dist/${name}`));
writeFileSync('dist/service/build.js', `export const BUILD = '${digest.digest('hex').slice(0, 12)}';\n`);
