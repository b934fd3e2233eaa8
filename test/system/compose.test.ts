import { cpSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { buildOutsideDocker, INSTRUCTIONS, lastArgumentOf } from '../support/dockerfile.js';
import { ROOT, tempDir, write } from '../support/files.js';
import { recordingServer } from '../support/http.js';
import { Journal } from '../support/journal.js';
import { PASSWORD, shipped } from '../support/monitoring.js';
import { run, start, until, whenServing } from '../support/processes.js';

const NANOCLAW = '/srv/nanoclaw';
const REQUIRED = {
  NANOCLAW_DIR: NANOCLAW,
  NANOCLAW_UID: '1001',
  NANOCLAW_GID: '1002',
  TURNWATCH_PASSWORD: PASSWORD,
  GRAFANA_PASSWORD: 'another',
};

/** The example file stands in for the developer's own .env. */
function composeConfig(env: NodeJS.ProcessEnv, options = '--format json') {
  const args = `--env-file env.example -f compose.yml config ${options}`.split(' ');
  return run('docker-compose', args, { cwd: join(ROOT, 'docker'), env });
}

async function stack(env = {}) {
  const { code, stdout, stderr } = await composeConfig({ ...REQUIRED, ...env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout).services;
}

function bindsOf(service) {
  return service.volumes.filter(({ type }) => type === 'bind');
}

/** The file on this side that a service sees at that path. */
function mounted(service, path: string) {
  const mount = bindsOf(service).find(({ target }) => `${path}/`.startsWith(`${target}/`));
  return mount.source + path.slice(mount.target.length);
}

function configOf(service) {
  const path = mounted(service, /--config(?:\.file)?=(\S+)/.exec(service.command.join(' '))![1]!);
  return { path, config: parse(readFileSync(path, 'utf8')) };
}

describe('the compose file', () => {
  test.each(Object.keys(REQUIRED))('has no default for %s', async (name) => {
    const { code, stderr } = await composeConfig({ ...REQUIRED, [name]: undefined });
    expect(code).not.toBe(0);
    expect(stderr).toContain(name);
  });

  test('pins, checks, keeps and confines every service', async () => {
    const services = await stack();
    expect(Object.keys(services).sort()).toEqual(['alertmanager', 'grafana', 'jaeger', 'prometheus', 'turnwatch']);
    for (const name of Object.keys(services)) {
      const { image, healthcheck, ports, volumes, restart } = services[name];
      expect(image ?? lastArgumentOf('FROM')).toMatch(/:v?\d+\.\d+\.\d+/);
      expect(String(image ? healthcheck.test : lastArgumentOf('HEALTHCHECK'))).toContain('http://127.0.0.1:');
      expect(restart).toBe('unless-stopped');
      expect(ports).toMatchObject([{ host_ip: '127.0.0.1', published: expect.not.stringMatching(/^3[01]00$/) }]);
      expect(volumes).toContainEqual(expect.objectContaining({ type: 'volume', source: name }));
      expect(bindsOf(services[name]).filter(({ read_only }) => !read_only)).toEqual([]);
    }
  });

  test('mounts only the folders of NanoClaw that are needed, and otherwise only files that exist', async () => {
    const { turnwatch, ...others } = await stack({ JOURNALS_DIR: '/srv/journals' });
    expect(bindsOf(turnwatch).map(({ source }) => source)).toEqual([
      '/srv/journals',
      ...['data/v2-sessions', 'groups', 'container/agent-runner/src/providers'].map((part) => `${NANOCLAW}/${part}`),
    ]);
    const sources = Object.values(others)
      .flatMap(bindsOf)
      .map(({ source }) => source);
    expect(sources.filter((source) => !existsSync(source))).toEqual([]);
  });

  test('has turnwatch restarted, and so mounted anew, when a rollback replaces those folders', async () => {
    expect((await stack()).turnwatch).toMatchObject({
      environment: { TURNWATCH_EXIT_ON_STALE_MOUNT: 'true' },
      restart: 'unless-stopped',
    });
  });

  test('gives Prometheus and Alertmanager configurations that their own tools accept', async () => {
    const { prometheus, alertmanager, turnwatch } = await stack();
    const { path, config } = configOf(prometheus);
    const [job] = config.scrape_configs;
    expect(await run('promtool', ['check', 'config', '--syntax-only', path])).toMatchObject({ code: 0 });
    expect(await run('promtool', ['check', 'rules', mounted(prometheus, config.rule_files[0])])).toMatchObject({
      code: 0,
    });
    expect(job.basic_auth.password_file).toBe(prometheus.secrets[0].target);
    expect(job.static_configs[0].targets).toEqual([
      `${turnwatch.environment.TURNWATCH_ALLOWED_HOST}:${turnwatch.ports[0].target}`,
    ]);
    expect(config.alerting.alertmanagers[0].static_configs[0].targets).toEqual([
      `alertmanager:${alertmanager.ports[0].target}`,
    ]);

    const routing = configOf(alertmanager);
    expect(await run('amtool', ['check-config', routing.path])).toMatchObject({ code: 0 });
  });

  test.each([
    ['TURNWATCH_PASSWORD', ['prometheus', 'turnwatch']],
    ['GRAFANA_PASSWORD', ['grafana']],
  ])('recreates the containers that use %s when it changes', async (name, users) => {
    const hashes = async (env = {}) =>
      (await composeConfig({ ...REQUIRED, ...env }, '--hash *')).stdout.trim().split('\n');
    const [before, after] = await Promise.all([hashes(), hashes({ [name]: 'a new one' })]);
    expect(after.filter((line) => !before.includes(line)).map((line) => line.split(' ')[0])).toEqual(users);
  });

  test("keeps Grafana's plugins at the versions in its image", async () => {
    expect((await stack()).grafana.environment.GF_PLUGINS_PREINSTALL_AUTO_UPDATE).toBe('false');
  });

  test('wires Grafana and Jaeger to addresses, folders and components that are there', async () => {
    const services = await stack();
    const { grafana, jaeger, turnwatch } = services;
    const provisioned = (kind: string) =>
      parse(readFileSync(mounted(grafana, `/etc/grafana/provisioning/${kind}/turnwatch.yml`), 'utf8'));
    const { datasources } = provisioned('datasources');
    expect(datasources.map(({ url }) => url)).toEqual(
      ['prometheus', 'jaeger'].map((name) => `http://${name}:${services[name].ports[0].target}`),
    );
    expect(datasources[0].jsonData.exemplarTraceIdDestinations.map(({ url }) => new URL(url).port)).toEqual(
      [turnwatch, jaeger].map(({ ports }) => ports[0].published),
    );
    expect(mounted(grafana, provisioned('dashboards').providers[0].options.path)).toBe(
      join(ROOT, 'grafana/dashboards'),
    );
    expect(existsSync(mounted(grafana, grafana.environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH))).toBe(true);

    const { service, extensions, receivers, exporters } = configOf(jaeger).config;
    expect(service).toEqual({
      extensions: Object.keys(extensions),
      pipelines: { traces: { receivers: Object.keys(receivers), exporters: Object.keys(exporters) } },
    });
    expect(turnwatch.environment.OTEL_EXPORTER_OTLP_ENDPOINT).toBe(
      `http://${receivers.otlp.protocols.http.endpoint.replace('0.0.0.0', 'jaeger')}`,
    );
    expect(jaeger.healthcheck.test.at(-1)).toContain(extensions.healthcheckv2.http.endpoint);
    const store = exporters.jaeger_storage_exporter.trace_storage;
    expect(extensions.jaeger_query.storage.traces).toBe(store);
    const lasting = expect.stringMatching(`^${jaeger.volumes.find(({ type }) => type === 'volume').target}/`);
    expect(extensions.jaeger_storage.backends[store].badger).toMatchObject({
      ephemeral: false,
      directories: { keys: lasting, values: lasting },
    });
  });
});

/** What Docker would send from a checkout. */
function checkout() {
  const context = tempDir();
  for (const path of shipped('.dockerignore').match(/(?<=^!).+/gm)!)
    cpSync(join(ROOT, path), join(context, path), { recursive: true });
  return context;
}

/** The package's `files`. "npm pack" would rebuild dist/ under the other tests. */
function installedPackage() {
  const context = tempDir();
  const { files } = JSON.parse(shipped('package.json'));
  for (const path of [...files, 'package.json', 'LICENSE'].filter((file) => existsSync(join(ROOT, file))))
    cpSync(join(ROOT, path), join(context, path), { recursive: true });
  return context;
}

test.each([
  ['a checkout', checkout],
  ['an installed package', installedPackage],
])("the Dockerfile's steps turn %s into a service that works with the compose file's settings", async (_, context) => {
  const { root, has } = await buildOutsideDocker(context());
  expect(['app/src', 'app/node_modules/typescript', 'app/node_modules/@openai/codex'].filter(has)).toEqual([]);
  expect(lastArgumentOf('USER')).toMatch(/^[1-9]\d*:/);
  expect(statSync(join(root, lastArgumentOf('VOLUME'))).mode & 0o777).toBe(0o777);

  const { turnwatch } = await stack();
  for (const { target } of turnwatch.volumes) mkdirSync(join(root, target), { recursive: true });
  write(join(root, 'nanoclaw/groups/home/container.json'), JSON.stringify({ agentGroupId: 'g1', groupName: 'family' }));
  write(join(root, 'nanoclaw/data/v2-sessions/g1/s1/.turnwatch/run.jsonl'), new Journal().start().complete().text());
  const fromImage = INSTRUCTIONS.flatMap(([name, pairs]) => (name === 'ENV' ? pairs.split(' ') : []));
  const settings = [...fromImage.map((pair) => pair.split('=')), ...Object.entries<string>(turnwatch.environment)];
  const env = {
    ...Object.fromEntries(settings.map(([name, value]) => [name, value!.replace(/^\//, `${root}/`)])),
    // Tests stay on loopback.
    TURNWATCH_HOST: '127.0.0.1',
    TURNWATCH_PORT: '0',
    OTEL_EXPORTER_OTLP_ENDPOINT: (await recordingServer()).url,
    PATH: `${root}/usr/local/bin:${process.env.PATH}`,
  };
  const [entrypoint] = JSON.parse(lastArgumentOf('ENTRYPOINT'));
  const service = await whenServing(start(entrypoint, JSON.parse(lastArgumentOf('CMD')), { env }), env.TURNWATCH_DATA);

  const headers = { authorization: `Basic ${btoa(`prometheus:${PASSWORD}`)}` };
  const get = (path: string) => fetch(service.url + path, { headers });
  await until(async () => (await (await get('/metrics')).text()).includes('{group="family",outcome="completed"} 1'));
  expect((await Promise.all(['/', '/runbooks'].map(get))).map(({ status }) => status)).toEqual([200, 200]);
  expect((await fetch(`${service.url}/metrics`)).status).toBe(401);

  const [check, ...args] = JSON.parse(lastArgumentOf('HEALTHCHECK').split('CMD ')[1]!);
  const healthcheck = async () => (await run(check, args, { env: { TURNWATCH_PORT: new URL(service.url).port } })).code;
  expect(await healthcheck()).toBe(0);
  await service.stop();
  expect(await healthcheck()).toBe(1);
});
