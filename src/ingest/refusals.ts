/** Why the service turned something in a watched folder away, and what an operator should make of it. */
export const REFUSALS = {
  bad_line: 'a line is not a fact, or is over 16 kB',
  not_a_file: 'a journal is a link, a FIFO or a folder, or is behind a link',
  unreadable: 'a journal or its folder cannot be read; check its owner and mode',
  too_large: 'a journal is over 1 GB',
  too_many_files: 'a folder or group has too many entries, and the rest are not watched',
  too_many_turns: 'a turn or group holds too much at once, and some of it is left out',
  bad_name: "a group's folder name is too long or has control characters",
  newer_format: 'a journal is from a newer shim; upgrade turnwatch, and it will be read',
  set_aside: 'a journal has been set aside, because it ran into a bug in turnwatch',
} as const;

export type Refusal = keyof typeof REFUSALS;

export function refusalFor(error: unknown): Refusal | 'gone' {
  const { code } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'gone';
  return code === 'ELOOP' || code === 'ENOTDIR' || code === 'ENXIO' ? 'not_a_file' : 'unreadable';
}
