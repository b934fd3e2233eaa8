import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { ROOT, tempDir, write } from './files.js';
import { recordingServer } from './http.js';
import { freePort, start, turnwatch, until } from './processes.js';

export const PASSWORD = 'a password for tests';

export function shipped(path: string) {
  return readFileSync(join(ROOT, path), 'utf8');
}

/** Makes every wait of Prometheus or Alertmanager short, and keeps their order. */
function hurried(config: string) {
  return config
    .replace(/\b(scrape_interval|interval|group_interval): \w+/g, '$1: 500ms')
    .replace(/\bgroup_wait: (\d+)s/g, (_, seconds) => `group_wait: ${seconds * 100}ms`);
}

async function listening(command: string, args: string[]) {
  const address = `127.0.0.1:${await freePort()}`;
  const started = start(command, [...args, `--web.listen-address=${address}`]);
  await until(async () => started.child.exitCode !== null || (await fetch(`http://${address}/-/ready`)).ok);
  if (started.child.exitCode !== null) throw new Error(`${command} did not start: ${started.stderr}`);
  return address;
}

/** The shipped configuration, filled in as its comments say, with receivers on loopback. */
export async function startAlertmanager({ fast = true } = {}) {
  const [webhook, telegram] = await Promise.all([recordingServer(), recordingServer()]);
  telegram.reply = (response) => response.end(JSON.stringify({ ok: true, result: { message_id: 1, chat: { id: 7 } } }));
  const config = shipped('docker/alertmanager.yml')
    .replace(/^receivers:[^]*/m, (receivers) => receivers.replaceAll('# ', ''))
    .replaceAll('BOT_TOKEN', '123:abc')
    .replaceAll('CHAT_ID', '7')
    .replaceAll('https://api.telegram.org', telegram.url)
    .replaceAll('WEBHOOK_URL', webhook.url);
  const folder = tempDir();
  const address = await listening('prometheus-alertmanager', [
    `--config.file=${write(join(folder, 'alertmanager.yml'), fast ? hurried(config) : config)}`,
    `--storage.path=${folder}`,
    '--cluster.listen-address=',
  ]);
  const delivered = (status: 'firing' | 'resolved') =>
    webhook.requests
      .flatMap(({ json, at }) => json.alerts.map((alert: object) => ({ ...alert, at, receiver: json.receiver })))
      .filter((alert) => alert.status === status);
  return { address, telegram, delivered };
}

/** The shipped configuration, pointed at these services and at what `turnwatch rules` prints with these options. */
export async function startPrometheus(urls: string[], { alertmanager = '', rules = [] as string[], fast = true } = {}) {
  const folder = tempDir();
  const place = (name: string, text: string) => write(join(folder, name), fast ? hurried(text) : text);
  const config = parse(shipped('docker/prometheus.yml'));
  config.rule_files = [place('rules.yml', (await turnwatch(['rules', ...rules])).stdout)];
  config.alerting.alertmanagers[0].static_configs[0].targets = alertmanager ? [alertmanager] : [];
  config.scrape_configs[0].static_configs[0].targets = urls.map((url) => new URL(url).host);
  config.scrape_configs[0].basic_auth.password_file = write(join(folder, 'password'), PASSWORD);
  const address = await listening('prometheus', [
    `--config.file=${place('prometheus.yml', stringify(config))}`,
    `--storage.tsdb.path=${join(folder, 'data')}`,
    '--enable-feature=exemplar-storage',
  ]);
  const api = async (path: string, parameters: Record<string, string> = {}) => {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters).toString()}`);
    const { error, data } = await response.json();
    if (error) throw new Error(`${error} in ${JSON.stringify(parameters)}`);
    return data;
  };
  const query = async (expr: string) => (await api('query', { query: expr })).result;
  await until(async () => (await query('up == 1')).length === urls.length);
  return { api, query };
}
