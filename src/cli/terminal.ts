import { styleText } from 'node:util';
import type { Span } from '../outputs/tracing/spans.js';
import { momentOf, waterfallOf } from '../outputs/tracing/waterfall.js';
import { diagnose } from '../core/explain/diagnosis.js';
import { originOf, outcomeWord, particularsOf, retriesOf } from '../core/explain/particulars.js';
import { messageCount } from '../core/messages/entry.js';
import type { TurnRecord } from '../core/turns/record.js';
import { duration } from '../core/explain/wording.js';

const MAX_NAME_WIDTH = 40;

export function styled(format: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(format, text) : text;
}

/** Text from outside is shown with its control characters replaced, so that it cannot drive the terminal. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => (character === '\t' ? ' ' : '\ufffd'));
}

export function printJson(value: unknown): void {
  // JSON leaves the 8-bit control characters as they are, and some terminals obey them.
  console.log(
    JSON.stringify(value, null, 2).replace(
      /[\u007f-\u009f]/g,
      (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
    ),
  );
}

/** In the machine's own zone. Intl would add a tenth to the time that `show` takes. */
export function localTime(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

export function table(rows: string[][], rightAligned: number[]): string[] {
  const widths = rows[0]!.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]!.length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) =>
        rightAligned.includes(column) ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!),
      )
      .join('  ')
      .trimEnd(),
  );
}

function nameOf(record: TurnRecord): string {
  const origin = originOf(record);
  return inert(origin ? `${record.group} (${origin})` : record.group);
}

export function turnTable(records: TurnRecord[]): string {
  const rows = records.map((record) => [
    localTime(record.startedAt),
    nameOf(record),
    outcomeWord(record),
    record.cause ?? (record.outcome === 'open' ? `(${record.phase})` : ''),
    duration(record.durationSeconds),
    duration(record.longestSilenceSeconds),
    String(retriesOf(record).length || ''),
    String(messageCount(record.sendAgain) || ''),
    record.id,
    [...record.warnings, ...new Set(record.rescues.map(({ kind }) => `rescue:${kind}`))].join(' '),
  ]);
  const [header, ...lines] = table(
    [['STARTED', 'GROUP', 'OUTCOME', 'CAUSE', 'TOOK', 'SILENT', 'RETRIES', 'RESEND', 'TURN', 'NOTES'], ...rows],
    [4, 5, 6, 7],
  );
  return [
    styled('dim', header!),
    ...lines.map((line, index) => (records[index]!.failure ? styled('red', line) : line)),
  ].join('\n');
}

function waterfall(spans: Span[]): string[] {
  const { rows, start, end } = waterfallOf(spans);
  const width = Math.max(20, Math.min(60, (process.stdout.columns || 110) - 75));
  const column = (time: number): number => ((time - start) / Math.max(1, end - start)) * width;
  const cells = rows.map(({ span, depth }) => {
    const from = Math.min(width - 1, Math.floor(column(span.start)));
    const mark = span.role === 'stall' || span.role === 'timeout' ? '░' : span.role === 'steer' ? '─' : '█';
    const bar = ' '.repeat(from) + mark.repeat(Math.max(1, Math.round(column(span.end)) - from));
    const offset = (momentOf(span) - spans[0]!.start) / 1000;
    const name = inert('  '.repeat(depth) + span.name);
    return [
      name.length > MAX_NAME_WIDTH ? `${name.slice(0, MAX_NAME_WIDTH - 1)}…` : name,
      (offset < 0 ? '-' : '') + duration(Math.abs(offset)),
      span.role === 'timeout' || span.role === 'rescue' ? '' : duration((span.end - span.start) / 1000),
      `│${bar.padEnd(width)}│`,
      span.note,
    ];
  });
  const [header, ...lines] = table([['SPAN', 'AT', 'TOOK', '', ''], ...cells], [1, 2]);
  return [
    styled('dim', header!),
    ...lines.map((line, index) => (rows[index]!.span.error ? styled('red', line) : line)),
  ];
}

/** The diagnosis first, because that is what a tired reader came for. */
export function turnReport(record: TurnRecord, spans: Span[]): string {
  const { findings, nextStep } = diagnose(record);
  const verdict = `${nameOf(record)}: ${outcomeWord(record)}${record.cause ? ` (${record.cause})` : ''}`;
  const details = [
    ['turn', record.id],
    ['trace', record.traceId],
    ['thread', record.threadId],
    ['parent', record.parentId],
    ['started', localTime(record.startedAt)],
    ...particularsOf(record).map(([name, words]) => [name.toLowerCase(), inert(words)]),
  ].filter((detail): detail is string[] => Boolean(detail[1]));
  return [
    styled(['bold', record.failure ? 'red' : 'green'], verdict),
    inert(findings.join(' ')),
    ...(nextStep ? [`${styled('bold', 'Next:')} ${inert(nextStep)}`] : []),
    '',
    ...waterfall(spans),
    '',
    ...table(details, []).map((line) => styled('dim', line)),
  ].join('\n');
}
