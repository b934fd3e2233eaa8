// Runs a TypeScript file from outside src/, which Node 20 cannot do by itself.
import { rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
// One folder below the root, so that its packages and package.json are found.
const outfile = resolve('.cache', `${basename(entry, '.ts')}-${process.pid}.mjs`);
buildSync({ entryPoints: [entry], outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
process.on('exit', () => rmSync(outfile, { force: true }));
await import(pathToFileURL(outfile).href);
