import type { Fact } from '../journal/facts.js';
import { fields, name, text } from '../json.js';
import { UserError } from '../user-error.js';
import { Observer } from './observer.js';

const LF = 0x0a;
const CHANNELS = ['stdin', 'stdout', 'stderr', 'signal', 'exit', 'upstream'] as const;
const LONGEST_MS = 1e12;

interface Row {
  t: number;
  ch: (typeof CHANNELS)[number];
  data: unknown;
}

/** No error quotes the line, because a recording holds conversation content. */
function parseRow(line: string, where: string): Row {
  let row: Record<string, unknown>;
  try {
    row = fields(JSON.parse(line));
  } catch {
    throw new UserError(`${where} is not JSON`, 2);
  }
  const { t, data } = row;
  if (row.type === 'journal')
    throw new UserError(
      `${where} begins a journal, not a wire recording: read it with "turnwatch serve --journals"`,
      2,
    );
  const ch = CHANNELS.find((channel) => channel === text(row.ch).trim().toLowerCase());
  if (typeof t !== 'number' || t < 0 || t > LONGEST_MS)
    throw new UserError(`${where}: "t" must be the milliseconds since the recording began`, 2);
  if (!ch) throw new UserError(`${where}: "ch" must be one of ${CHANNELS.join(', ')}`, 2);
  if (ch.startsWith('std') && typeof data !== 'string')
    throw new UserError(`${where}: "data" must be the line on ${ch}, as a string`, 2);
  return { t, ch, data };
}

function* rowsOf(recording: Buffer, file: string): Generator<Row> {
  for (let start = 0, number = 1; start < recording.length; number++) {
    const found = recording.indexOf(LF, start);
    const end = found < 0 ? recording.length : found;
    const line = recording.toString('utf8', start, end).trim();
    if (line) yield parseRow(line, `${file} line ${number}`);
    start = end + 1;
  }
}

/** A recording has no wall clock of its own, but Codex dates its log lines and notifications. */
function wallAtStart(rows: Iterable<Row>): number {
  for (const { t, data } of rows) {
    const [, logged, emitted] =
      /"timestamp"\s*:\s*"([^"]{20,40})"|"(?:emitted|started)AtMs"\s*:\s*(\d{13})\s*[,}]/.exec(text(data)) ?? [];
    const wall = logged ? Date.parse(logged) : Number(emitted);
    if (wall > t) return Math.round(wall - t);
  }
  return 0;
}

/** Plays a wire recording through the shim, in recorded time. */
export function playRecording(
  recording: Buffer,
  file: string,
  turnTimeoutSeconds: number,
  write: (fact: Fact) => void,
): void {
  const began = wallAtStart(rowsOf(recording, file));
  let now = 0;
  const clock = { wall: () => began + now, monotonic: () => now };
  const observer = new Observer(
    { run: `replay-${began}`, shim: 'tap', turnTimeoutMs: Math.round(turnTimeoutSeconds * 1000) },
    clock,
    write,
  );
  let rows = 0;
  let exited = false;
  for (const { t, ch, data } of rowsOf(recording, file)) {
    rows++;
    if (ch === 'upstream') continue;
    now = Math.max(now, t);
    if (ch === 'signal') observer.note({ type: 'stop' });
    else if (ch === 'exit') {
      const { code, signal } = fields(data);
      observer.note({
        type: 'exit',
        spawned: true,
        code: Number.isInteger(code) ? Number(code) : undefined,
        signal: name(signal),
      });
      exited = true;
    } else observer.read(ch, Buffer.from(`${text(data)}\n`));
  }
  if (rows === 0) throw new UserError(`${file} is empty`, 2);
  observer.note({ type: exited ? 'closed' : 'heartbeat' });
}
