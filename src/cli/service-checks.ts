import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import type { Failure, Receiver } from '../outputs/notices/receivers.js';
import { aboutTurnwatch } from '../outputs/notices/summary.js';
import type { Check } from '../nanoclaw/checks.js';
import { VERSION } from '../package.js';
import { isWithoutShim, type BlindGroup } from '../service/blindness.js';
import { BUILD } from '../service/build.js';
import type { Health, Warning } from '../service/health.js';
import { exportProtocol } from '../outputs/tracing/settings.js';
import { plural } from '../core/explain/wording.js';
import { secret } from './options.js';

// What `turnwatch doctor` checks of the running service and of what it sends to.

export const SESSIONS = '/data/v2-sessions';
/** A service that was started a moment ago gets this long to listen. */
const START_UP_MS = 2500;
const RESTART = 'Restart the service: it reads its settings only when it starts.';
const CHECK_EXPORT = 'Check OTEL_EXPORTER_OTLP_ENDPOINT, its _PROTOCOL and its _HEADERS, and that the backend is up.';

const REMEDIES: Record<Warning['kind'], string | undefined> = {
  missing_folder: 'Check that it is the folder to which the shim writes. The first shim to run makes it.',
  not_picked_up:
    'See them with "turnwatch waiting". Check that NanoClaw and Docker are running, and that the group\'s container starts.',
  undelivered: "NanoClaw's logs/nanoclaw.error.log has the chat service's error. Those replies are not sent again.",
  task_failing: 'See its turns with "turnwatch turns --task ID", and the task with "ncl tasks get ID".',
  behind: undefined,
  threshold: "Set --silent-after well below the client's timer, and restart the service.",
  failure: "The service's log has the error. Unless it names the disk or the database, report it as a bug.",
  log_missing:
    'Start Codex with codexLogEnv in its environment, and take LOG_FORMAT and RUST_LOG out of $CODEX_HOME/.env.',
  export: CHECK_EXPORT,
  heartbeat: "Compare TURNWATCH_HEARTBEAT_URL with the check's own URL. If you change it, restart the service.",
  notices: 'Check the token, chat or URL with "turnwatch doctor --notify".',
  refusal: "The service's log names the folder. Remove what does not belong there, or mend its owner and mode.",
};

export async function askService(url: string): Promise<Health | Check> {
  const password = secret('password')?.value;
  const headers: Record<string, string> = password
    ? { authorization: `Basic ${Buffer.from(`doctor:${password}`).toString('base64')}` }
    : {};
  for (const deadline = performance.now() + START_UP_MS; performance.now() < deadline; await pause(250)) {
    const response = await fetch(`${url}/healthz`, { headers, signal: AbortSignal.timeout(5000) }).catch(
      () => undefined,
    );
    const health = (await response?.json().catch(() => undefined)) as Partial<Health> | null | undefined;
    if (health?.watching) return health as Health;
    if (response?.status === 401 || health?.ok !== undefined)
      return {
        finding: `The service at ${url} wants its password.`,
        remedy: "Set TURNWATCH_PASSWORD to the service's.",
      };
  }
  return {
    finding: `No turnwatch service answers at ${url}.`,
    remedy: 'Start it with "turnwatch serve" or its unit, or give its --host and --port.',
  };
}

/** An upgrade replaces the files, and leaves the running service as it was. */
function checkBuild({ version, build }: Health): Check[] {
  if (version === VERSION && build === BUILD) return [];
  if (version.localeCompare(VERSION, 'en', { numeric: true }) > 0)
    return [
      { finding: `The service is turnwatch ${version}, and this command is the older ${VERSION}.`, skipped: true },
    ];
  const finding =
    version === VERSION
      ? `The service runs another build of turnwatch ${VERSION} than the one that is installed.`
      : `The service still runs turnwatch ${version}, and ${VERSION} is installed.`;
  return [{ finding, remedy: 'Restart the service. In the compose stack, run "docker compose up -d --build".' }];
}

/** `examined` names the groups whose journals have been looked at directly, which tells more than the service can. */
export function checkService(health: Health, url: string, folders: string[], examined: string[]): Check[] {
  // An older service has fewer fields.
  const blind = (health as Partial<Health>).blind ?? [];
  const faults = health.errors.slice(0, health.errors.length - blind.length);
  if (faults.length > 0)
    return [
      ...checkBuild(health),
      ...faults.map((fault) => ({
        finding: `The service is not reading: ${fault}.`,
        remedy: 'Mend that, and it catches up by itself.',
      })),
    ];
  const shownAlready = ({ group, reason }: BlindGroup): boolean => isWithoutShim(reason) && examined.includes(group);
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const watched = health.watching.map(({ path }) => real(path));
  // A service in a container sees NanoClaw under a path that does not exist here.
  const inContainer = watched.some((path) => path.endsWith(SESSIONS) && !existsSync(path.slice(0, -SESSIONS.length)));
  const unwatched = inContainer ? [] : folders.filter((path) => !watched.includes(real(path)));
  return [
    { finding: `The service at ${url} is up and reading.` },
    ...checkBuild(health),
    ...blind
      .filter((group) => !shownAlready(group))
      .map(({ group, why, remedy }) => ({ finding: `The service cannot see ${group}: ${why}.`, remedy })),
    ...(health.watchesBot === false && folders.length === 0
      ? [{ finding: 'The service watches only drills: it was given no --nanoclaw or --journals.', skipped: true }]
      : []),
    ...unwatched.map((path) => ({
      finding: `The service does not watch ${path}.`,
      remedy: 'Restart it with that --nanoclaw or --journals.',
    })),
    ...(health.notices.length === 0 ? [{ finding: 'The service sends no notices of its own.', skipped: true }] : []),
    ...health.warnings
      .filter(({ group }) => group === undefined || !examined.includes(group))
      .map(({ kind, message }) => ({
        finding: `The service warns: ${message}.`,
        remedy: REMEDIES[kind],
        skipped: true,
      })),
  ];
}

export async function checkExport(health: Health | undefined): Promise<Check> {
  const protocol = exportProtocol(process.env);
  if (!protocol) {
    const finding = health?.export
      ? `The service exports spans, with ${plural(health.export.backlog, 'turn')} waiting.`
      : 'Export is off: OTEL_EXPORTER_OTLP_ENDPOINT is not set.';
    return { finding, skipped: true };
  }
  if (health && !health.export)
    return { finding: 'Export is set up here, but the service runs without it.', remedy: RESTART };
  const { OtlpBackend } = await import('../outputs/tracing/backend.js');
  const ids = { traceId: randomBytes(16).toString('hex'), spanId: randomBytes(8).toString('hex'), parentSpanId: null };
  const empty = { role: 'turn' as const, error: null, attributes: {}, links: [], note: '' };
  const reply = await new OtlpBackend(protocol).send([
    { ...ids, ...empty, name: 'turnwatch.doctor', start: Date.now(), end: Date.now() },
  ]);
  if (reply.result === 'acknowledged') return { finding: 'The trace backend accepted a test span.' };
  return { finding: `The trace backend did not take a test span (${reply.why}).`, remedy: CHECK_EXPORT };
}

function remedyFor({ name }: Receiver, { status }: Failure): string {
  if (status === undefined) return 'Check the network, and the address.';
  if (name === 'webhook') return 'Check TURNWATCH_WEBHOOK.';
  const aboutTheChat = status === 400 || status === 403;
  return aboutTheChat
    ? 'Check TURNWATCH_TELEGRAM_CHAT, and that you have sent the bot a message from that chat.'
    : 'Check TURNWATCH_TELEGRAM_TOKEN.';
}

/** A test notice proves these settings, so they must also be the ones that the service runs with. */
export function checkNotices(receivers: Receiver[], health: Health | undefined): Promise<Check[]> {
  const nowhere = {
    finding: 'There is nowhere to send a test notice.',
    remedy: 'Set TURNWATCH_TELEGRAM_TOKEN and TURNWATCH_TELEGRAM_CHAT, or TURNWATCH_WEBHOOK.',
  };
  const message = aboutTurnwatch('test', 'turnwatch: this is a test notice', 'A stalled turn will be reported here.');
  const checks = receivers.map(async (receiver): Promise<Check> => {
    const failure = await receiver.send(message);
    if (failure)
      return {
        finding: `A test notice did not reach ${receiver.name} (${failure.why}).`,
        remedy: remedyFor(receiver, failure),
      };
    const inUse = health?.notices.some(({ fingerprint }) => fingerprint === receiver.fingerprint) ?? true;
    return inUse
      ? { finding: `A test notice reached ${receiver.name}.` }
      : { finding: `A test notice reached ${receiver.name}, but the service does not send there.`, remedy: RESTART };
  });
  return receivers.length > 0 ? Promise.all(checks) : Promise.resolve([nowhere]);
}
