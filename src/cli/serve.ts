import { existsSync, mkdirSync, statSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { thresholdsFor } from '../core/incidents/alerts.js';
import { systemClock } from '../clock.js';
import { isLoopback } from '../loopback.js';
import { buildApp } from '../server/app.js';
import { runJobs } from '../service/scheduler.js';
import { Service, type ServiceOptions } from '../service/service.js';
import { isStoreFault } from '../service/troubles.js';
import { asUserError, explainStoreError } from '../store/errors.js';
import type { Backend } from '../outputs/tracing/backend.js';
import { exportProtocol } from '../outputs/tracing/settings.js';
import { BadValue, UserError } from '../user-error.js';
import { drillJournals, secret } from './options.js';
import { localUrl, receiversFrom, secretUrl, type ServiceSettings } from './service-settings.js';

/** The exit code for a passing fault: EX_TEMPFAIL. */
const TRY_AGAIN = 75;

export interface ServeSettings extends ServiceSettings {
  silentAfter: number;
  followUpAfter?: number;
  ackTimeout?: number;
  quoteMessages?: boolean;
  digest?: 'weekly' | 'off';
  retentionDays: number;
  publicUrl?: string;
  allowedHost: string[];
  traceUrl?: string;
  exitOnStaleMount?: boolean;
}

export interface Running {
  service: Service;
  url: string;
  stop(): Promise<void>;
}

function checkSettings({ nanoclaw, journals, traceUrl }: ServeSettings): void {
  for (const root of nanoclaw) {
    if (!['data/v2-sessions', 'container/agent-runner'].some((part) => existsSync(join(root, part)))) {
      throw new BadValue(
        `--nanoclaw ${root} is not a NanoClaw install: it has neither data/v2-sessions nor container/agent-runner`,
      );
    }
  }
  for (const root of journals) {
    // The first shim to run makes the folder itself.
    const usable = existsSync(root) ? statSync(root).isDirectory() : existsSync(dirname(root));
    if (!usable) throw new BadValue(`--journals ${root} is not a folder`);
  }
  if (traceUrl && !traceUrl.includes('{traceId}')) throw new BadValue('--trace-url must have {traceId} in it');
}

/** The SDK costs memory, and is loaded only if it is needed. */
async function backendFromEnvironment(): Promise<Backend | undefined> {
  const protocol = exportProtocol(process.env);
  return protocol && new (await import('../outputs/tracing/backend.js')).OtlpBackend(protocol);
}

/** A large database is not checked at start, so damage can show in whatever the service reads first. */
function openService(options: ServiceOptions): Service {
  try {
    return new Service(options);
  } catch (error) {
    throw isStoreFault(error) ? asUserError(error, options.data) : error;
  }
}

export async function startService(
  settings: ServeSettings,
  log: Logger,
  secrets: Pick<ConstructorParameters<typeof Service>[0], 'receivers' | 'heartbeatUrl'> & { password?: string },
): Promise<Running> {
  const { host, port, data, nanoclaw, retentionDays, traceUrl } = settings;
  const { password, receivers, heartbeatUrl } = secrets;
  if (!isLoopback(host) && !password)
    throw new BadValue(`--host ${host} is not loopback, so TURNWATCH_PASSWORD must be set`);
  if (settings.digest === 'weekly' && receivers.length === 0)
    throw new BadValue('--digest needs somewhere to go: set up Telegram or a webhook');
  checkSettings(settings);
  const backend = await backendFromEnvironment();
  try {
    mkdirSync(drillJournals(data), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new BadValue(`--data: ${explainStoreError(error, data)}`);
  }

  let url = localUrl(host, port);
  const service = openService({
    data,
    nanoclaw,
    journals: settings.journals,
    drills: drillJournals(data),
    thresholds: thresholdsFor(settings.silentAfter, settings.followUpAfter, settings.ackTimeout),
    quoteMessages: settings.quoteMessages,
    digest: settings.digest === 'weekly' ? settings.digest : undefined,
    retentionDays,
    receivers,
    backend,
    heartbeatUrl,
    onStaleMount: () => {
      const exiting = settings.exitOnStaleMount;
      log.error(
        `a mounted folder has been replaced: ${exiting ? 'exiting, to have it mounted again' : 'restart the container'}`,
      );
      if (exiting) void stop().finally(() => process.exit(TRY_AGAIN));
    },
    publicUrl: () => settings.publicUrl?.replace(/\/+$/, '') ?? url,
    clock: systemClock,
    log,
  });
  const allowedHosts = [host, ...settings.allowedHost, settings.publicUrl ?? host].map((name) =>
    (URL.parse(name.includes('://') ? name : `http://${name}`)?.hostname ?? name).replace(/^\[|\]$/g, ''),
  );
  const app = await buildApp({
    service,
    clock: systemClock,
    log: log.child({}, { level: 'warn' }),
    password,
    allowedHosts,
    traceUrl,
    drills: { data, folder: drillJournals(data) },
  });
  try {
    await app.listen({ host, port });
  } catch (error) {
    service.close();
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(
      `cannot listen on ${host} port ${port} (${code})${code === 'EADDRINUSE' ? ': choose another with --port' : ''}`,
      code === 'EADDRINUSE' ? 1 : 2,
    );
  }
  url = localUrl(host, (app.server.address() as AddressInfo).port);
  const stopJobs = runJobs(service);
  const stop = async (): Promise<void> => {
    await Promise.all([stopJobs(), app.close()]);
    service.close();
  };
  return { service, url, stop };
}

export function stopOnSignal(stop: () => Promise<void>): void {
  // A request to a slow backend may still be in flight, and is not waited for.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => void stop().finally(() => process.exit()));
}

export async function serve(settings: ServeSettings): Promise<void> {
  // On a large host V8 lets garbage grow to four times the live heap, and keeps that memory long after catching up.
  setFlagsFromString('--heap-growing-percent=25');
  // A log on a full disk must not take the service down with it.
  const output = destination({ sync: true, maxLength: 1024 * 1024 }).on('error', () => {});
  const log = pino(
    { base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    output,
  );
  const receivers = receiversFrom(settings);
  const running = await startService(settings, log, {
    receivers,
    heartbeatUrl: secretUrl('heartbeat-url'),
    password: secret('password')?.value,
  });
  stopOnSignal(() => running.stop());
  const { nanoclaw, journals, data } = settings;
  log.info(
    {
      url: running.url,
      data,
      nanoclaw,
      journals,
      notices: receivers.map(({ name }) => name),
      export: 'export' in running.service.jobs,
    },
    `listening at ${running.url}`,
  );
  for (const root of journals)
    if (!existsSync(root)) log.warn(`${root} does not exist yet: it is read once a shim makes it`);
  for (const { kind, message } of running.service.health().warnings) if (kind === 'threshold') log.warn(message);
  if (nanoclaw.length + journals.length === 0) log.warn('only drills are watched: give --nanoclaw or --journals');
}
