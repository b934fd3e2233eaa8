import { NAME } from './journal/format.js';

// Codex's messages and NanoClaw's files change with every version, so each field is read as unknown and narrowed here.

export type Fields = Record<string, unknown>;

export function fields(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/**
 * The only way for a string from the wire into a journal. Anything that could be prose is dropped, but a password
 * looks like a name, so use it only on values that the model cannot choose.
 */
export function name(value: unknown): string | undefined {
  return typeof value === 'string' && NAME.test(value) ? value : undefined;
}

export function oneOf<T extends string>(known: readonly T[], value: unknown): T | undefined {
  return known.find((candidate) => candidate === value);
}

/** Codex's log writes some numbers as strings. */
export function count(value: unknown): number {
  const number = typeof value === 'string' || typeof value === 'number' ? Math.round(Number(value)) : 0;
  return number > 0 ? Math.min(number, 1e12) : 0;
}

/** The JSON object on a line, past any banner or terminal escape in front of it. */
export function parseLine(line: string): Fields | undefined {
  const start = line.search(/\{\s*"/);
  if (start < 0) return undefined;
  try {
    return fields(JSON.parse(line.slice(start)));
  } catch {
    return undefined;
  }
}
