import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Every supported Codex knows this model. */
export const MODEL = 'gpt-5.5';

export interface OfflineOptions {
  standInUrl: string;
  /** Without it, Codex keeps its 300 s. */
  idleTimeoutMs?: number;
  websockets?: boolean;
  apiKey?: string;
}

export interface OfflineHome {
  path: string;
  env: NodeJS.ProcessEnv;
  remove(): void;
}

function configFor({ standInUrl, idleTimeoutMs, websockets = true }: OfflineOptions): string {
  // The built-in provider's transport and idle timeout cannot be changed, so for those it is cloned.
  const cloned = idleTimeoutMs !== undefined || !websockets;
  return `openai_base_url = "${standInUrl}/v1"
chatgpt_base_url = "${standInUrl}/backend-api/"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
${cloned ? 'model_provider = "standin"' : ''}
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, shell_snapshot = false }
otel.metrics_exporter = "none"
[model_providers.standin]
name = "standin"
base_url = "${standInUrl}/v1"
wire_api = "responses"
requires_openai_auth = true
supports_websockets = ${websockets}
${idleTimeoutMs === undefined ? '' : `stream_idle_timeout_ms = ${idleTimeoutMs}`}
`;
}

/** A throwaway home in which Codex has no account and talks to nothing but the stand-in. */
export function makeOfflineHome(options: OfflineOptions): OfflineHome {
  const path = mkdtempSync(join(tmpdir(), 'turnwatch-drill-'));
  const codexHome = join(path, '.codex');
  mkdirSync(codexHome);
  writeFileSync(join(codexHome, 'config.toml'), configFor(options));
  writeFileSync(
    join(codexHome, 'auth.json'),
    JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: options.apiKey ?? 'dummy' }),
  );
  return {
    path,
    // Nothing else is inherited: no key and none of turnwatch's secrets. Codex's npm launcher needs node.
    env: {
      HOME: path,
      CODEX_HOME: codexHome,
      PATH: `${process.env.PATH}:${dirname(process.execPath)}`,
      // From 0.181 Codex calls an analytics host whatever its configuration says. The stand-in refuses every tunnel.
      HTTPS_PROXY: options.standInUrl,
      NO_PROXY: '127.0.0.1',
    },
    remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }),
  };
}
