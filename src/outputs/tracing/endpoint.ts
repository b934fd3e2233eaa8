import { readFileSync } from 'node:fs';
import { core } from '@opentelemetry/sdk-node';
import { BadValue } from '../../user-error.js';
import type { Tls } from '../http.js';
import { firstSet } from './settings.js';

const DEFAULT_TIMEOUT_MS = 10_000;
/** Node's timers can wait no longer. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Where and how spans are sent. */
export interface Endpoint {
  url: string;
  headers: Record<string, string>;
  timeoutMs: number;
  gzip: boolean;
  tls: Tls;
}

function urlFrom(env: NodeJS.ProcessEnv): string {
  const [variable, value] = firstSet(env, 'ENDPOINT')!;
  const url = new URL(value);
  if (!variable.includes('TRACES')) url.pathname = url.pathname.replace(/\/?$/, '/v1/traces');
  return url.href;
}

/** Unlike the other variables, the two forms of this one are merged. */
function headersFrom(env: NodeJS.ProcessEnv): Record<string, string> {
  const pairs = [env.OTEL_EXPORTER_OTLP_HEADERS, env.OTEL_EXPORTER_OTLP_TRACES_HEADERS].flatMap((list) =>
    Object.entries(core.parseKeyPairsIntoRecord(list)),
  );
  return Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
}

function timeoutFrom(env: NodeJS.ProcessEnv): number {
  const [variable, typed = DEFAULT_TIMEOUT_MS] = firstSet(env, 'TIMEOUT') ?? [];
  const ms = Number(typed);
  // The specification has 0 mean no limit.
  if (ms >= 0) return Math.min(Math.ceil(ms) || Infinity, LONGEST_TIMEOUT_MS);
  throw new BadValue(`${variable} is ${JSON.stringify(typed)}, but must be a number of milliseconds`);
}

function gzipFrom(env: NodeJS.ProcessEnv): boolean {
  const [variable, typed = 'none'] = firstSet(env, 'COMPRESSION') ?? [];
  if (/^(gzip|none)$/i.test(typed)) return typed.toLowerCase() === 'gzip';
  throw new BadValue(`${variable} is ${JSON.stringify(typed)}, but must be gzip or none`);
}

function fileFrom(env: NodeJS.ProcessEnv, suffix: string): Buffer | undefined {
  const [variable, path] = firstSet(env, suffix) ?? [];
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new BadValue(`the file in ${variable} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** Reads the standard `OTEL_EXPORTER_OTLP_` variables. Call it only if `exportProtocol` says that export is on. */
export function endpointFrom(env: NodeJS.ProcessEnv): Endpoint {
  return {
    url: urlFrom(env),
    headers: headersFrom(env),
    timeoutMs: timeoutFrom(env),
    gzip: gzipFrom(env),
    tls: {
      ca: fileFrom(env, 'CERTIFICATE'),
      cert: fileFrom(env, 'CLIENT_CERTIFICATE'),
      key: fileFrom(env, 'CLIENT_KEY'),
    },
  };
}
