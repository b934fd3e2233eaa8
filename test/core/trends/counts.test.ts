import { expect, test } from 'vitest';
import { Sum } from '../../../src/core/trends/figures.js';
import { reportPeriod } from '../../../src/core/trends/period.js';
import { sampleOf } from '../../../src/core/trends/sample.js';
import { compare } from '../../../src/core/trends/significance.js';
import { timeSpent } from '../../../src/core/trends/time-spent.js';
import { dollars, periodLength } from '../../../src/core/trends/words.js';
import { DAY_MS, HOUR_MS } from '../../../src/time-units.js';
import { Script } from '../../support/script.js';

const started = () => new Script().start();
const startingUp = () => new Script().add('startup', { step: 'thread', request: 1 });
const UP = { ok: true, request: 1 };

function figuresOf(...scripts: Script[]) {
  const sum = new Sum();
  for (const turn of scripts.flatMap(({ turns }) => turns)) {
    const sample = sampleOf(turn, 'g');
    if (sample) sum.add(sample.labels.model, sample.measures);
  }
  return sum.figures(() => ({ input: 0.01, cached: 0.01, output: 0.1 }));
}

test.each<[string, Script, object]>([
  ['an open turn', started(), { turns: 0 }],
  ['a slow start-up that went well', startingUp().wait(400).add('startup_done', UP), { turns: 0 }],
  ['a compaction', new Script().ask(1, 'A', { promptless: 'compaction' }).complete(), { turns: 1, asked: 0 }],
  ['an interrupt of a rerouted turn', started().add('rerouted').add('interrupt').complete('interrupted'), { asked: 0 }],
  [
    'an answer, with one steer answered and two lost',
    started().steer().add('echo', { input: 2 }).say().steer(3).steer(4).complete().stop(),
    { answered: 1, lostMessages: 2, unansweredMessages: 0, rescuedTurns: 0 },
  ],
  [
    'a sub-agent that answers',
    started()
      .awaitSubagent()
      .add('message', { thread: 'S', turn: 'SA' })
      .complete('completed', { thread: 'S', turn: 'SA' })
      .stop(),
    { turns: 1, asked: 1, answered: 0, failures: 1 },
  ],
])('%s counts as it should', (_, script, counts) => expect(figuresOf(script)).toMatchObject(counts));

test("the cost is the sum of each model's", () => {
  const [one, other] = [started(), started().add('rerouted', { model: 'other' })].map((script) =>
    script.respond().stop(),
  );
  expect(figuresOf(one!, other!).estimatedCostUsd).toBe(4);
  expect([0.004, 99.5, 1234.5].map((cost) => dollars({ ...figuresOf(), estimatedCostUsd: cost }))).toEqual([
    'under $0.01',
    '$99.50',
    '$1,235',
  ]);
});

test('a turn is labelled with what a report breaks down by', () => {
  const [turn] = started().add('codex', { version: '0.155.1' }).fail('auth').stop().turns;
  expect(sampleOf(turn!, 'g')!.labels).toEqual({
    group: 'g',
    cause: 'auth',
    model: 'gpt-5.5',
    version: '0.155.1',
    transport: 'websocket',
    task: '',
  });
});

test.each<[string, Script, object]>([
  [
    'a start-up before the turn',
    startingUp().wait(3).add('startup_done', UP).ask().wait(2),
    { turn: 2000, startup: 3000 },
  ],
  ['a last request that failed', started().wait(4).fail().wait(1), { turn: 5000, retries: 5000 }],
  [
    'a request that was given up for another',
    started().wait(4).request().wait(1),
    { turn: 5000, retries: 4000, acknowledgement: 1000 },
  ],
  ['a quiet model', started().wait(1).add('acknowledged').wait(4), { turn: 5000, acknowledgement: 1000, model: 4000 }],
  ['a model whose frames cannot be seen', new Script({ frames: false }).start().wait(4), { turn: 4000, model: 4000 }],
  [
    'a hook before the first request, and a tool that never ends',
    new Script({ frames: false })
      .ask()
      .add('hook_started', { hook: 1, event: 'userPromptSubmit' })
      .wait(2)
      .add('hook_completed', { hook: 1, event: 'userPromptSubmit', status: 'completed' })
      .request()
      .command()
      .respond()
      .wait(5),
    { turn: 7000, hooks: 2000, acknowledgement: 0, model: 0, tools: 5000 },
  ],
])('the time of %s', (_, script, times) => {
  expect(timeSpent(script.stop().turns[0]!, script.run.state.mono)).toEqual(times);
});

test('a difference is judged at one chance in a hundred, also between high rates', () => {
  const verdicts = [67, 68].map((misses) => compare({ misses, of: 100 }, { misses: 50, of: 100 }));
  expect(verdicts).toEqual(['alike', 'higher']);
});

test('a past period of whole hours is kept as it is, and a length is in days only if it is several', () => {
  const period = { since: 2 * HOUR_MS, until: 5 * HOUR_MS };
  expect(reportPeriod(period, DAY_MS)).toEqual(period);
  const lengths = [1, 24, 36, 48].map((hours) => periodLength({ since: HOUR_MS, until: (1 + hours) * HOUR_MS }));
  expect(lengths).toEqual(['1 hour', '24 hours', '36 hours', '2 days']);
});
