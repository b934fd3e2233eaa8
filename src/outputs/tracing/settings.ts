import { BadValue } from '../../user-error.js';

export type Protocol = 'http/json' | 'http/protobuf';

/** Each `OTEL_EXPORTER_OTLP_` variable has a `TRACES_` form, which wins. */
export function firstSet(env: NodeJS.ProcessEnv, suffix: string): [variable: string, value: string] | undefined {
  for (const variable of [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`]) {
    const value = env[variable]?.trim();
    if (value) return [variable, value];
  }
  return undefined;
}

/** The protocol to export with, or undefined if export is off. */
export function exportProtocol(env: NodeJS.ProcessEnv): Protocol | undefined {
  const endpoint = firstSet(env, 'ENDPOINT');
  const off =
    env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER?.trim().toLowerCase() === 'none';
  if (!endpoint || off) return undefined;
  // The value is not shown, because it can hold a password.
  if (!/^https?:$/.test(URL.parse(endpoint[1])?.protocol ?? ''))
    throw new BadValue(`${endpoint[0]} is not an http or https URL`);
  const [variable, typed = 'http/json'] = firstSet(env, 'PROTOCOL') ?? [];
  const protocol = typed.toLowerCase();
  if (protocol === 'http/json' || protocol === 'http/protobuf') return protocol;
  throw new BadValue(`${variable} is ${JSON.stringify(typed)}, but must be http/json or http/protobuf`);
}
