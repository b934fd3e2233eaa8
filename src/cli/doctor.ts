import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import type { Receiver } from '../alerting/receivers.js';
import { aboutTurnwatch } from '../alerting/summary.js';
import { checkNanoClaw, type Check } from '../nanoclaw/checks.js';
import { NanoClaw } from '../nanoclaw/tree.js';
import type { Health } from '../service/health.js';
import { exportProtocol } from '../tracing/settings.js';
import { plural, sentence } from '../turns/wording.js';
import { UserError } from '../user-error.js';
import { folder, secret } from './options.js';
import { localUrl, receiversFrom, type ServiceSettings } from './service-settings.js';
import { inert, styled } from './terminal.js';

const SESSIONS = '/data/v2-sessions';

async function askService(url: string): Promise<Health | Check> {
  const password = secret('password')?.value;
  const headers: Record<string, string> = password
    ? { authorization: `Basic ${Buffer.from(`doctor:${password}`).toString('base64')}` }
    : {};
  try {
    const response = await fetch(`${url}/healthz`, { headers, signal: AbortSignal.timeout(5000) });
    const health = (await response.json()) as Partial<Health>;
    if (health.watching) return health as Health;
    if (response.status === 401 || 'ok' in health)
      return {
        finding: `The service at ${url} wants its password.`,
        remedy: "Set TURNWATCH_PASSWORD to the service's.",
      };
  } catch {
    // Whatever went wrong, no turnwatch is answering there.
  }
  return {
    finding: `No turnwatch service answers at ${url}.`,
    remedy: 'Start it with "turnwatch serve" or its unit, or give its --host and --port.',
  };
}

function checkService(health: Health, url: string, folders: string[]): Check[] {
  if (!health.ok)
    return health.errors.map((error) => ({
      finding: `The service is not reading: ${error}.`,
      remedy: 'Mend that, and it catches up by itself.',
    }));
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const watched = health.watching.map(({ path }) => real(path));
  // A service in a container sees NanoClaw under a path that does not exist here.
  const inContainer = watched.some((path) => path.endsWith(SESSIONS) && !existsSync(path.slice(0, -SESSIONS.length)));
  const unwatched = inContainer ? [] : folders.filter((path) => !watched.includes(real(path)));
  return [
    { finding: `The service at ${url} is up and reading.` },
    ...unwatched.map((path) => ({
      finding: `The service does not watch ${path}.`,
      remedy: 'Restart it with that --nanoclaw or --journals.',
    })),
    ...health.notices.flatMap(({ failing }) =>
      failing
        ? { finding: sentence(failing), remedy: 'Check the token, chat or URL with "turnwatch doctor --notify".' }
        : [],
    ),
    ...(health.notices.length === 0 ? [{ finding: 'The service sends no notices of its own.', skipped: true }] : []),
    ...health.refusals.map((refusal) => ({
      finding: `The service has turned something away in ${refusal}.`,
      skipped: true,
    })),
  ];
}

async function checkExport(health: Health | undefined): Promise<Check> {
  const remedy = 'Check OTEL_EXPORTER_OTLP_ENDPOINT, its _PROTOCOL and its _HEADERS, and that the backend is up.';
  if (health?.export?.failing) return { finding: `Export is failing: ${health.export.failing}.`, remedy };
  const protocol = exportProtocol(process.env);
  if (!protocol) {
    return health?.export
      ? {
          finding: `The service exports spans and reports no failure, with ${plural(health.export.backlog, 'turn')} waiting.`,
        }
      : { finding: 'Export is off: OTEL_EXPORTER_OTLP_ENDPOINT is not set.', skipped: true };
  }
  if (health && !health.export)
    return {
      finding: 'Export is set up here, but the service runs without it.',
      remedy: 'Restart the service with the same OTEL_ variables.',
    };
  const { OtlpBackend } = await import('../tracing/backend.js');
  const ids = { traceId: randomBytes(16).toString('hex'), spanId: randomBytes(8).toString('hex'), parentSpanId: null };
  const probe = {
    ...ids,
    role: 'turn' as const,
    name: 'turnwatch.doctor',
    start: Date.now(),
    end: Date.now(),
    error: null,
    attributes: {},
    links: [],
    note: '',
  };
  const reply = await new OtlpBackend(protocol).send([probe]);
  return reply.result === 'acknowledged'
    ? { finding: 'The trace backend accepted a test span.' }
    : { finding: `The trace backend did not take a test span (${reply.why}).`, remedy };
}

async function checkNotices(receivers: Receiver[]): Promise<Check[]> {
  if (receivers.length === 0) {
    return [
      {
        finding: 'There is nowhere to send a test notice.',
        remedy: 'Set TURNWATCH_TELEGRAM_TOKEN and TURNWATCH_TELEGRAM_CHAT, or TURNWATCH_WEBHOOK.',
      },
    ];
  }
  const message = aboutTurnwatch('test', 'turnwatch: this is a test notice', 'A stalled turn will be reported here.');
  const remedies = {
    telegram: 'Check the token and the chat id, and that you have sent the bot a message first.',
    webhook: 'Check the webhook URL.',
  };
  return Promise.all(
    receivers.map(async (receiver) => {
      const failure = await receiver.send(message);
      return failure
        ? { finding: `A test notice did not reach ${receiver.name} (${failure.why}).`, remedy: remedies[receiver.name] }
        : { finding: `A test notice reached ${receiver.name}.` };
    }),
  );
}

export async function doctor(dir: string | undefined, settings: ServiceSettings & { notify?: boolean }): Promise<void> {
  const receivers = receiversFrom(settings);
  const url = localUrl(settings.host, settings.port);
  const answer = await askService(url);
  const health = 'watching' in answer ? answer : undefined;
  const named = dir ? [folder('the folder', dir)] : settings.nanoclaw;
  const served = (health?.watching ?? [])
    .flatMap(({ path }) => (path.endsWith(SESSIONS) ? path.slice(0, -SESSIONS.length) : []))
    .filter((root) => existsSync(root));
  const installs = (named.length > 0 ? named : served).map((root) => new NanoClaw(root));

  const checks: Check[] = [
    ...(await Promise.all(installs.map((nanoclaw) => checkNanoClaw(nanoclaw, Date.now())))).flat(),
    ...(installs.length === 0
      ? [{ finding: 'No NanoClaw install was named, so no shim was checked.', skipped: true }]
      : []),
    ...('watching' in answer
      ? checkService(answer, url, [...installs.map(({ sessions }) => sessions), ...settings.journals])
      : [answer]),
    await checkExport(health),
    ...(settings.notify ? await checkNotices(receivers) : []),
  ];
  for (const { finding, remedy, skipped } of checks) {
    const mark = remedy ? styled('red', 'FAIL') : skipped ? styled('dim', 'note') : styled('green', 'ok  ');
    console.log(`${mark}  ${inert(finding)}${remedy ? `\n      ${inert(remedy)}` : ''}`);
  }
  const failed = checks.filter(({ remedy }) => remedy).length;
  if (failed > 0) throw new UserError(`${plural(failed, 'check')} failed`);
}
