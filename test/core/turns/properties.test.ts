import fc from 'fast-check';
import { expect, test } from 'vitest';
import { traceOf } from '../../../src/outputs/tracing/trace.js';
import { waterfallOf } from '../../../src/outputs/tracing/waterfall.js';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { recordOf } from '../../../src/core/turns/record.js';
import { arbitraryJournal } from '../../support/arbitrary-facts.js';
import { NOON } from '../../support/clock.js';
import { turnsOf } from '../../support/recordings.js';

test('whatever the facts, a closed journal leaves turns that are ended, consistent and drawable', () => {
  let turnsSeen = 0;
  fc.assert(
    fc.property(arbitraryJournal(NOON), (facts) => {
      const turns = turnsOf(facts);
      turnsSeen += turns.length;
      for (const [index, { turn, now }] of turns.entries()) {
        const record = recordOf(turn, now);
        expect(record.outcome).not.toBe('open');
        expect(record.cause !== null).toBe(record.failure);
        expect(record.steers.filter(({ fate, waiting }) => fate === 'pending' || waiting)).toEqual([]);
        expect(record.longestSilenceSeconds).toBeLessThanOrEqual(record.durationSeconds);
        expect(record.timeToFirstFaultSeconds ?? 0).toBeLessThanOrEqual(record.timeToFirstErrorSeconds ?? Infinity);
        expect(JSON.stringify(diagnose(record))).not.toMatch(/undefined|NaN/);

        const own = traceOf([{ turn, now }]);
        expect(own.filter(({ start, end }) => !(start <= end && end <= own[0]!.end))).toEqual([]);
        expect(own.filter(({ role }) => role === 'retry')).toHaveLength(record.retries.length);
        expect(waterfallOf(own).rows).toHaveLength(own.length);
        expect(waterfallOf(traceOf(turns.slice(index))).rows.length).toBeGreaterThanOrEqual(1);
      }
    }),
    { seed: 4, numRuns: 1000 },
  );
  expect(turnsSeen).toBeGreaterThan(2000);
});
