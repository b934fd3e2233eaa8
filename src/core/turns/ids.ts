import { hash } from 'node:crypto';

export function digest(...parts: (string | number)[]): string {
  return hash('sha256', parts.join('\n'));
}

/** Puts a UUID's dashes into hex digits, or into the first few of them. */
export function withDashes(hex: string): string {
  const groups = [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20, 32)];
  return groups.filter(Boolean).join('-');
}

/** The id of a record that Codex has not named. */
export function derivedId(run: string, serial: number): string {
  return withDashes(digest(run, serial));
}

/** The top-level turn's UUID without dashes, so that an id from any Codex log finds its trace. */
export function traceIdOf(turn: { id: string; parent?: { rootId: string } }): string {
  const rootId = turn.parent?.rootId ?? turn.id;
  const hex = rootId.replaceAll('-', '').toLowerCase();
  return /^(?!0+$)[0-9a-f]{32}$/.test(hex) ? hex : digest(rootId).slice(0, 32);
}
