// Stands in for NanoClaw's providers/codex.ts. The drills' provider has its runtime, query, events and rule for a turn.
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';

const { Provider } = await import(join(dirname(process.env.TEST_CLIENT!), 'provider.js'));

function spawnCodex() {
  // Like NanoClaw's, this allow-list has the proxy and leaves the log's variables out.
  const { PATH, HOME, CODEX_HOME, HTTPS_PROXY } = process.env;
  return spawn('codex', ['app-server', '--listen', 'stdio://'], { env: { PATH, HOME, CODEX_HOME, HTTPS_PROXY } });
}

export class CodexProvider extends Provider {
  constructor() {
    super(spawnCodex, Number(process.env.TEST_TURN_TIMEOUT_MS));
  }
}
