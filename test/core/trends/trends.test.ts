import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Sum } from '../../../src/core/trends/figures.js';
import { COUNTS, Measures, negated, packTurn, type Count } from '../../../src/core/trends/measures.js';
import { BLOCK_MS, piecesOf, reportPeriod } from '../../../src/core/trends/period.js';
import { DIMENSIONS, type Overview, type Row } from '../../../src/core/trends/report.js';
import { sampleOf } from '../../../src/core/trends/sample.js';
import { compare } from '../../../src/core/trends/significance.js';
import { summaryOf } from '../../../src/core/trends/summary.js';
import { timeSpent } from '../../../src/core/trends/time-spent.js';
import { dollars, length, share } from '../../../src/core/trends/words.js';
import { DAY_MS, HOUR_MS } from '../../../src/time-units.js';
import { Script } from '../../support/script.js';

const PRICES = (model: string) => (model === 'known' ? { input: 2e-6, cached: 1e-7, output: 1e-5 } : undefined);
const packed = (counts: Partial<Record<Count, number>>, times = {}) =>
  packTurn({ ...(Object.fromEntries(COUNTS.map((count) => [count, 0])) as Record<Count, number>), ...counts }, times);

function figuresOf(...entries: [model: string, counts: Partial<Record<Count, number>>][]) {
  const sum = new Sum();
  for (const [model, counts] of entries) sum.add(model, packed(counts));
  return sum.figures(PRICES);
}

test('a percentile is within 6% of the true one, and a sample can be taken away again', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 8, max: 10_000_000 }), { minLength: 1, maxLength: 60 }), (times) => {
      const samples = times.map((turn) => packed({ turns: 1, inputTokens: turn }, { turn }));
      const sum = samples.reduce((all, sample) => all.add(sample), new Measures());
      const sorted = times.toSorted((a, b) => a - b);
      const { turns, medianSeconds, p95Seconds } = new Measures().add(sum.pack()).times('turn');
      const off = (seconds: number, at: number) => Math.abs((seconds * 1000) / sorted[Math.ceil(at * turns) - 1]! - 1);
      expect(Math.max(off(medianSeconds!, 0.5), off(p95Seconds!, 0.95))).toBeLessThan(0.065);
      expect([turns, sum.times('startup').medianSeconds]).toEqual([times.length, null]);
      expect(samples.reduce((all, sample) => all.add(negated(sample)), sum).pack()).toHaveLength(0);
    }),
    { seed: 13 },
  );
});

test('the pieces of a period cover it exactly, with few rollups', () => {
  fc.assert(
    fc.property(fc.nat(20_000), fc.integer({ min: 1, max: 9000 }), (from, hours) => {
      const period = { since: from * HOUR_MS, until: (from + hours) * HOUR_MS };
      const pieces = piecesOf(period, [BLOCK_MS, DAY_MS, HOUR_MS]);
      expect([...pieces.map(({ since }) => since), period.until]).toEqual([
        period.since,
        ...pieces.map(({ until }) => until),
      ]);
      expect(pieces.filter(({ since, until, span }) => since % span || until % span)).toEqual([]);
      expect(pieces.reduce((sum, { since, until, span }) => sum + (until - since) / span, 0)).toBeLessThan(100);
    }),
    { seed: 13 },
  );
});

test.each([
  [undefined, undefined, '2026-12-05T15:00', '2027-01-04T15:00'],
  ['2026-12-28T14:20:05', undefined, '2026-12-28T15:00', '2027-01-04T15:00'],
  ['2026-01-04T14:20:05', undefined, '2026-01-05T00:00', '2027-01-05T00:00'],
  ['2027-01-04T13:20:05', undefined, '2027-01-04T13:00', '2027-01-04T15:00'],
  ['2027-01-03T22:00', undefined, '2027-01-03T22:00', '2027-01-04T15:00'],
  ['2027-01-02T03:10', '2027-01-02T03:15', '2027-01-02T03:00', '2027-01-02T04:00'],
  ['2027-01-02T03:00', '2027-01-02T03:00', '2027-01-02T02:00', '2027-01-02T03:00'],
  ['2026-08-31T22:00', '2026-11-30T23:00', '2026-09-01T00:00', '2026-12-01T00:00'],
  ['2027-01-04T00:00', '2030-01-01T00:00', '2027-01-04T00:00', '2027-01-04T15:00'],
  ['1999-01-01T00:00', undefined, '2025-01-04T00:00', '2027-01-05T00:00'],
])('from %s until %s is reported from %s until %s', (since, until, ...expected) => {
  const time = (text?: string) => (text === undefined ? undefined : Date.parse(`${text}Z`));
  const period = reportPeriod({ since: time(since), until: time(until) }, time('2027-01-04T14:20:05')!);
  expect([period.since, period.until]).toEqual(expected.map(time));
});

describe('where the time goes', () => {
  const spent = (script: Script) => timeSpent(script.turns[0]!, script.run.state.mono);

  test('each second of a turn is in one part', () => {
    const script = new Script()
      .start()
      .wait(20)
      .fail()
      .wait(1)
      .request()
      .wait(2)
      .add('acknowledged')
      .wait(4)
      .command()
      .respond();
    script
      .add('hook_started', { hook: 1, event: 'preToolUse' })
      .wait(3)
      .add('hook_completed', { hook: 1, event: 'preToolUse', status: 'completed' });
    script.wait(7).request().add('acknowledged').wait(5).say().respond().complete();
    expect(spent(script)).toEqual({
      turn: 42_000,
      retries: 21_000,
      acknowledgement: 2000,
      model: 9000,
      hooks: 3000,
      tools: 7000,
    });
  });

  test('a dead request is no time in the model, and without the log the tools have their own', () => {
    expect(spent(new Script().start().wait(100).stop())).toEqual({ turn: 100_000, acknowledgement: 100_000 });
    expect(spent(new Script().ask().command().wait(9).stop())).toEqual({ turn: 9000, tools: 9000 });
    expect(spent(new Script().add('startup', { step: 'thread' }).wait(9).stop())).toEqual({
      turn: 9000,
      startup: 9000,
    });
  });
});

test.each<[string, (script: Script) => Script, object]>([
  ['an answer', (s) => s.say().complete(), { asked: 1, answered: 1, failures: 0 }],
  ['no reply', (s) => s.complete(), { asked: 1, answered: 0, failures: 0, unansweredMessages: 1 }],
  ['a stall', (s) => s.steer().wait(600).timeOut(), { asked: 1, failures: 1, lostMessages: 1, unansweredMessages: 1 }],
  [
    "the user's interrupt",
    (s) => s.output().add('interrupt').complete('interrupted'),
    { turns: 1, asked: 0, answeredShare: null },
  ],
  [
    'a user who gives up on a stall',
    (s) => s.wait(400).add('interrupt').complete('interrupted'),
    { asked: 1, answered: 0 },
  ],
  [
    "the reviewer's interrupt",
    (s) => s.complete('interrupted', { detail: 'too_many_denials' }),
    { asked: 1, answered: 0 },
  ],
  ['a rescue', (s) => s.add('rescued', { kind: 'retry_waited' }).say().complete(), { rescues: 1, rescuedTurns: 1 }],
  ['a rescue in vain', (s) => s.add('rescued', { kind: 'retry_waited' }).stop(), { rescues: 1, rescuedTurns: 0 }],
  [
    'a sub-agent, which adds only its tokens',
    (s) => s.awaitSubagent().respond('S').timeOut(),
    { turns: 1, failures: 1, tokens: { input: 200 }, time: { turn: { turns: 1 } } },
  ],
])('the sample of %s', (_, script, expected) => {
  const sum = new Sum();
  for (const turn of script(new Script().start()).turns) sum.add('', sampleOf(turn, 'g')!.measures);
  expect(sum.figures(PRICES)).toMatchObject(expected);
});

test('an unknown model has no price, not a price of zero', () => {
  const tokens = { inputTokens: 1_000_000, cachedTokens: 400_000, outputTokens: 100_000 };
  const cases = [
    figuresOf(['known', tokens]),
    figuresOf(['new', tokens]),
    figuresOf(['known', tokens], ['', tokens], ['idle', { turns: 1 }]),
  ];
  expect(cases.map(({ estimatedCostUsd, unpricedModels }) => [estimatedCostUsd, unpricedModels])).toEqual([
    [2.24, []],
    [null, ['new']],
    [2.24, ['unknown']],
  ]);
  expect([...cases, figuresOf()].map(dollars)).toEqual(['$2.24', 'no price', '$2.24 + unpriced', '–']);
});

test('a share is never rounded to all or none, and a length is in the unit that fits', () => {
  expect([0, 0.00001, 0.5, 0.99999, 1, null].map(share)).toEqual(['0%', '0.1%', '50.0%', '99.9%', '100%', '–']);
  expect([600, 1800, 9000].map(length)).toEqual(['600 s', '30 min', '2.5 h']);
});

test.each([
  [29, 29, 0, 1000, 'too_few'],
  [4, 30, 0, 3000, 'alike'],
  [12, 100, 6, 100, 'alike'],
  [20, 100, 5, 100, 'higher'],
  [0, 30, 10, 30, 'lower'],
  [50, 50, 50, 50, 'alike'],
])('%i of %i against %i of %i is %s', (misses, of, otherMisses, otherOf, verdict) => {
  expect(compare({ misses, of }, { misses: otherMisses, of: otherOf })).toBe(verdict);
});

describe('the opening', () => {
  const some = (asked: number, failures: number, more = {}) =>
    figuresOf(['known', { turns: asked, asked, answered: asked - failures, failures, ...more }]);
  const row = (key: string, asked: number, failures: number): Row => ({
    key,
    ...some(asked, failures),
    previous: null,
  });
  const NO_INCIDENTS = { count: 0, medianSeconds: null, longestSeconds: null };

  function opening(
    total: ReturnType<typeof some>,
    previous: ReturnType<typeof some>,
    rows = {},
    incidents: object = {},
  ) {
    const none = Object.fromEntries(DIMENSIONS.map((by) => [by, []]));
    const totals = {
      total: { ...total, incidents: { ...NO_INCIDENTS, ...incidents } },
      previous: { ...previous, incidents: NO_INCIDENTS },
    };
    return summaryOf({
      since: 0,
      until: 7 * DAY_MS,
      group: null,
      ...totals,
      rows: { ...none, ...rows } as Overview['rows'],
    });
  }

  test('of a bad week', () => {
    const total = some(1200, 60, { lostMessages: 3, rescuedTurns: 2, outputTokens: 1_000_000 });
    const rows = {
      cause: [row('idle_timeout', 50, 50)],
      group: [row('family', 700, 55), row('work', 500, 5)],
      task: [row('backup', 7, 7)],
      version: [row('0.169.0', 600, 55), row('0.155.1', 600, 5)],
      transport: [row('http', 600, 31), row('websocket', 600, 29)],
    };
    expect(opening(total, some(1000, 10), rows, { count: 2, longestSeconds: 1500 })).toEqual([
      '1,140 of 1,200 turns that owed an answer gave one (95.0%).',
      'That is worse than the 99.0% in the 7 days before.',
      '3 messages were lost, and there were 2 incidents, the longest of which lasted 25 min.',
      'Rescue stepped into 2 turns that went on to answer.',
      'The commonest cause was idle_timeout (50 of 60 failures): the connection to the model went silent.',
      'The group with the most was family (55 of 60 failures).',
      'The task backup failed in 7 of 7 runs.',
      'More turns were answered on Codex 0.155.1 (99.2%) than on Codex 0.169.0 (90.8%).',
      'The estimated cost at list prices is $10.00.',
    ]);
  });

  test('of a week with nothing wrong, and of one with a single incident in its only group', () => {
    expect(opening(some(1, 0), some(0, 0)).slice(2)).toEqual(['No message was lost, and there was no incident.']);
    const rows = { cause: [row('auth', 1, 1)], group: [row('family', 1, 1)], task: [row('backup', 1, 0)] };
    expect(opening(some(1, 1), some(0, 0), rows, { count: 1, longestSeconds: 60 }).slice(2)).toEqual([
      'No message was lost, and there was 1 incident, which lasted 60 s.',
      "The commonest cause was auth (1 of 1 failure): OpenAI rejected Codex's credentials.",
    ]);
  });

  test('compares the two most used that are known, and names the better one first', () => {
    const model = [row('rare', 40, 40), { ...row('', 900, 900), key: null }, row('b', 500, 50), row('a', 600, 0)];
    const transport = [row('http', 600, 60), row('websocket', 500, 0)];
    expect(opening(some(1100, 60), some(0, 0), { model, transport }).slice(-2)).toEqual([
      'More turns were answered by a (100%) than by b (90.0%).',
      'More turns were answered over WebSocket (100%) than over HTTP (90.0%).',
    ]);
  });

  test.each([
    [some(0, 0), some(0, 0), 'No turn ran in this period.'],
    [some(0, 0, { turns: 2 }), some(0, 0), '2 turns ran, and none owed an answer.'],
    [some(5, 4), some(6, 0), 'That is too few turns to tell a trend.'],
    [some(100, 2), some(0, 0), 'There is no earlier period to compare with.'],
    [some(100, 2), some(100, 3), 'That is no clear change from the 97.0% in the 7 days before.'],
    [some(100, 2), some(100, 30), 'That is better than the 70.0% in the 7 days before.'],
    [some(0, 0), some(100, 3), 'No turn ran, against 100 in the period before.'],
    [
      figuresOf(['new', { turns: 1, inputTokens: 5 }]),
      some(0, 0),
      'No price is known for new, so there is no estimate of cost.',
    ],
  ])('%#', (total, previous, sentence) => expect(opening(total, previous)).toContain(sentence));
});
