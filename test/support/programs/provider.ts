// A Codex provider of NanoClaw's shape: the same class, runtime, query and events, and the same rule for a turn.
import { spawn } from 'node:child_process';

const { Client } = await import(process.env.TEST_CLIENT!);
const TURN_TIMEOUT_MS = Number(process.env.TEST_TURN_TIMEOUT_MS);

const defaultRuntime = {
  spawnCodexAppServer() {
    // Like NanoClaw's, this allow-list leaves the log's variables out.
    const { PATH, HOME, CODEX_HOME } = process.env;
    const child = spawn('codex', ['app-server', '--listen', 'stdio://'], { env: { PATH, HOME, CODEX_HOME } });
    return { process: child, client: new Client(child) };
  },
  killCodexAppServer: (server: { client: { stop(): Promise<void> } }) => server.client.stop(),
};

export class CodexProvider {
  constructor(private readonly runtime = defaultRuntime) {}

  query({ prompt, cwd }: { prompt: string; cwd: string }) {
    const pending = [prompt];
    let active: { steer(text: string): Promise<void> } | undefined;
    let steerInFlight = false;

    async function* events(provider: CodexProvider) {
      const server = provider.runtime.spawnCodexAppServer();
      try {
        await server.client.open(cwd);
        yield { type: 'init' };
        for (let text; (text = pending.shift());) {
          active = server.client;
          const end = await server.client.turn(text, TURN_TIMEOUT_MS);
          active = undefined;
          if (end !== 'completed') {
            const message =
              end === 'timeout' ? `Turn timed out after ${TURN_TIMEOUT_MS}ms` : 'Reconnecting... 2/5: idle timeout';
            yield { type: 'error', message, retryable: false };
            throw new Error(message);
          }
          yield { type: 'result' };
        }
      } finally {
        await provider.runtime.killCodexAppServer(server);
      }
    }

    const push = (message: string) => {
      if (!active || steerInFlight) return `queued ${pending.push(message)}`;
      steerInFlight = true;
      void active
        .steer(message)
        .catch(() => pending.push(message))
        .finally(() => (steerInFlight = false));
      return 'steered';
    };
    return { push, end() {}, abort: () => 'aborted', events: events(this) };
  }
}
