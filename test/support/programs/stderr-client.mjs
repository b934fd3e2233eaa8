// A provider with the NanoClaw shim on, whose "Codex" writes a file to stderr. It prints what it got of that.
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { watchProvider } from '../../../dist/bundles/nanoclaw-shim.js';

const [file, style] = process.argv.slice(2);
class Provider {
  runtime = { spawnCodexAppServer: () => ({ process: spawn('sh', ['-c', 'cat "$0" >&2', file]) }) };
  query() {
    return { push() {}, abort() {}, events: { next() {} }, server: this.runtime.spawnCodexAppServer() };
  }
}
watchProvider(Provider);
const child = new Provider().query({ prompt: '' }).server.process;
if (style === 'listens') child.stderr.setEncoding('utf8').on('data', (part) => process.stdout.write(part));
else if (style === 'iterates') process.stdout.write(await text(child.stderr));
