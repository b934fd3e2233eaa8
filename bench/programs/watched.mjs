// Spawns a process with no shim, with the library, or as NanoClaw's provider does with its shim installed.
import { spawn } from 'node:child_process';
import { codexFrameLogEnv, watchCodex } from 'turnwatch/shim';
import { watchProvider } from '../../dist/bundles/nanoclaw-shim.js';

export function spawnWatched(variant, journals, command, args) {
  if (variant !== 'library' && variant !== 'nanoclaw') return spawn(command, args);
  const spawnLogging = () => spawn(command, args, { env: { ...process.env, ...codexFrameLogEnv } });
  if (variant === 'library') {
    const child = spawnLogging();
    watchCodex(child, { journals, group: 'bench' });
    return child;
  }
  process.env.TURNWATCH_JOURNALS = `${journals}/bench`;
  class Provider {
    runtime = { spawnCodexAppServer: () => ({ process: spawnLogging() }) };
    query() {
      return { push() {}, abort() {}, events: { next() {} }, server: this.runtime.spawnCodexAppServer() };
    }
  }
  watchProvider(Provider);
  return new Provider().query({ prompt: '' }).server.process;
}
