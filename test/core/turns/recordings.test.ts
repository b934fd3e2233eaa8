import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { parseFact } from '../../../src/journal/parse.js';
import type { TurnRecord } from '../../../src/core/turns/record.js';
import { factsOf, recordingNames, RECORDINGS, recordsOf, rowsOf, type Row } from '../../support/recordings.js';

function summary(record: TurnRecord) {
  const { findings, nextStep } = diagnose(record);
  const words = [...findings, nextStep].join(' ');
  return {
    ...record,
    retries: record.retries.length,
    hiddenRetries: record.retries.filter(({ hidden }) => hidden).length,
    firstRetryCause: record.retries[0]?.cause,
    steers: record.steers.map(({ fate }) => fate),
    promptFate: record.prompt.fate,
    advice: record.sendAgain.map(({ advice }) => advice),
    warns: record.warnings,
    says: words,
    saysNot: words,
  };
}

const near = (value: number) => expect.toSatisfy((got: number) => Math.abs(got - value) <= 0.25);

const MATCHERS: Record<string, (value: string) => unknown> = {
  warns: (kind) => expect.arrayContaining([kind]),
  says: (pattern) => expect.stringMatching(new RegExp(pattern, 'i')),
  saysNot: (pattern) => expect.not.stringMatching(new RegExp(pattern, 'i')),
};

/** What the stand-in knows to have happened. Its times are good to a quarter of a second. */
function groundTruth(name: string) {
  return JSON.parse(readFileSync(`${RECORDINGS}/${name}.expected.json`, 'utf8'), (key, value) => {
    if (key in MATCHERS) return MATCHERS[key]!(value);
    return key.endsWith('Seconds') && value !== null ? near(value) : value;
  });
}

/** One of Codex's streams arrives late, by up to 200 ms, but in its own order. */
function delayed(rows: Row[], channel: string, delays: number[]) {
  const end = rows.find(({ ch }) => ch === 'signal' || ch === 'exit')!.t;
  let latest = 0;
  return rows
    .map((row, index) => {
      if (row.ch !== channel) return row;
      latest = Math.max(latest, Math.min(row.t + delays[index % delays.length]!, Math.max(row.t, end)));
      return { ...row, t: latest };
    })
    .sort((a, b) => a.t - b.t);
}

/** All but the log comes 200 ms later. The log still cannot tell of a turn before the client has asked for it. */
function withLogAhead(rows: Row[]) {
  let asked = 0;
  return rows
    .map((row) => {
      if (row.ch === 'stderr') return { ...row, t: Math.max(row.t, asked) };
      if (row.ch === 'stdin' && /(turn|compact)\/start"/.test(String(row.data))) asked = row.t + 200;
      return { ...row, t: row.t + 200 };
    })
    .sort((a, b) => a.t - b.t);
}

describe.each(recordingNames)('%s', (name) => {
  const rows = rowsOf(name);

  test('gives the turns that happened, from facts that the service accepts and that hold no content', () => {
    const lines = factsOf(rows).map((fact) => JSON.stringify(fact));
    const parsed = lines.map(parseFact);
    expect(parsed).not.toContain(undefined);
    expect(recordsOf(parsed.map((fact) => fact!)).map(summary)).toMatchObject(groundTruth(name));
    expect(lines.join('\n')).not.toMatch(/MARK_|\/workspace|\/home|127\.0\.0\.1/);
  });

  test('gives the same turns when the log runs behind or ahead of stdout', () => {
    const essence = (played: Row[]) =>
      recordsOf(factsOf(played)).map(({ outcome, cause, retries, steers, prompt, warnings, toolCalls }) => ({
        outcome,
        prompt: prompt.fate,
        warnings,
        toolCalls,
        cause,
        // Codex's own backoff is under 200 ms, so which of two neighbours is the hidden one can be beyond telling.
        retries: retries.map(({ hidden }) => String(hidden)).sort(),
        steers: steers.map(({ fate }) => fate),
      }));
    const expected = essence(rows);
    fc.assert(
      fc.property(fc.boolean(), fc.array(fc.nat(200), { minLength: 1, maxLength: 20 }), (ahead, delays) => {
        expect(essence(delayed(ahead ? withLogAhead(rows) : rows, 'stderr', delays))).toEqual(expected);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});
