import { describe, expect, test } from 'vitest';
import type { Cause } from '../../../src/journal/format.js';
import { Script, TOKENS } from '../../support/script.js';

const started = () => new Script().start();
const logged = (script: Script, number: number, cause: Cause = 'disconnected') =>
  script.fail(cause).add('retry_logged', { number, fallback: false });
const announced = (script: Script, number?: number, cause: Cause = 'disconnected') =>
  script.add('error', { cause, willRetry: true, number });
const hiddenOf = (script: Script) => script.record.retries.map(({ hidden }) => hidden);

describe('the reports of one failure', () => {
  test.each<[Cause, Cause, Cause]>([
    ['other', 'auth', 'auth'],
    ['disconnected', 'idle_timeout', 'idle_timeout'],
    ['disconnected', 'other', 'disconnected'],
    ['auth', 'disconnected', 'auth'],
  ])('of which the first says %s and the second %s give %s, whichever stream is ahead', (first, second, cause) => {
    const logFirst = announced(logged(started(), 1, first), 1, second);
    const stdoutFirst = logged(announced(started(), 1, first), 1, second);
    for (const { record } of [logFirst, stdoutFirst]) expect(record.retries).toMatchObject([{ cause, hidden: false }]);
  });

  test('add the status and the detail that the first lacked', () => {
    const script = started().fail('usage_limit');
    script.add('error', { cause: 'usage_limit', willRetry: false, status: 429, detail: 'session_budget' }).stop();
    expect(script.record).toMatchObject({ httpStatus: 429, causeDetail: 'session_budget', retries: [] });
  });

  test('are dated by the last of the inner repeats', () => {
    const script = logged(started().fail('server_error').wait(3), 1, 'server_error');
    expect(script.record.retries).toMatchObject([{ atSeconds: 3 }]);
  });

  test('make one fallback, whichever stream is ahead', () => {
    const inLog = (script: Script) => script.fail('upgrade_refused').add('retry_logged', { fallback: true });
    const onStdout = (script: Script) => script.add('fallback_warning', { cause: 'upgrade_refused', status: 405 });
    const scripts = [
      onStdout(inLog(started())),
      inLog(onStdout(started())),
      onStdout(started().fail()),
      onStdout(started()),
    ];
    for (const { record } of scripts)
      expect(record.retries).toMatchObject([{ fallback: true, hidden: true, httpStatus: 405 }]);
  });
});

describe('of two failures', () => {
  test('an error goes to the one with its number', () => {
    expect(hiddenOf(announced(logged(logged(started(), 1).request(), 2), 1))).toEqual([false, true]);
  });

  test('an error that overtakes the log moves to the second', () => {
    const script = logged(
      announced(started().fail('disconnected'), 2).add('retry_logged', { number: 1, fallback: false }).request(),
      2,
    );
    expect(hiddenOf(script)).toEqual([true, false]);
  });

  test('an error long after the first is about a second, and the first stays hidden', () => {
    expect(hiddenOf(announced(started().fail().request().wait(10)))).toEqual([true, false]);
  });

  test('a fatal error is about the second, and the first stays a retry', () => {
    const script = logged(started(), 1).add('error', { cause: 'auth', willRetry: false });
    expect(hiddenOf(script)).toEqual([true]);
  });

  test('each counts, even if no request was logged between them', () => {
    expect(hiddenOf(logged(logged(started(), 1), 2))).toEqual([true, true]);
  });
});

describe("the log's lines", () => {
  test('about a retry of another turn are not taken', () => {
    expect(hiddenOf(started().fail().add('retry_logged', { turn: 'Z', number: 1, fallback: false }))).toEqual([]);
  });

  test('no longer reach a turn that ended over a second ago', () => {
    expect(hiddenOf(logged(started().complete().wait(2), 1))).toEqual([]);
  });

  test('about the last response of a turn go to it, even once the next has begun', () => {
    const outputs = (seconds: number) => {
      const script = started().say().add('tokens', { tokens: TOKENS }).complete().wait(seconds).ask(2, 'B');
      return script
        .respond()
        .request()
        .turns.map(({ attempts }) => attempts.map(({ tokens }) => tokens));
    };
    expect(outputs(0.1)).toEqual([[TOKENS], [undefined]]);
    expect(outputs(2)).toEqual([[undefined], [undefined]]);
  });

  test('about its last failure do too', () => {
    const script = started()
      .add('error', { cause: 'auth', willRetry: false })
      .complete('failed')
      .ask(2, 'B')
      .fail('auth');
    expect(script.records.map((record) => record.timeToFirstFaultSeconds)).toEqual([0, null]);
  });

  test('about a response, if an error has overtaken them, are no progress after that error', () => {
    const script = announced(started().wait(10), 1, 'overloaded').wait(0.1).respond().stop();
    expect(script.record).toMatchObject({ cause: 'overloaded', silenceSeconds: 10.1 });
  });

  test('about the warm-up leave no retry, but an error that the client had stays', () => {
    const warmedUp = (script: Script) => script.add('warmup', { done: true }).request();
    expect(warmedUp(started().fail()).record).toMatchObject({ retries: [], timeToFirstFaultSeconds: null });
    expect(hiddenOf(logged(warmedUp(announced(started().fail(), 1)), 1))).toEqual([false]);
  });

  test('are read again once the model has long been answering, if the end of the warm-up was never logged', () => {
    const script = new Script()
      .ask()
      .add('warmup', { done: false })
      .wait(1)
      .output()
      .wait(2)
      .request()
      .fail()
      .request();
    expect(hiddenOf(script.add('warmup', { done: true }))).toEqual([true]);
  });
});

test("a sub-agent's retry is given to its parent once, also if the grandparent ends first", () => {
  const [S, U] = [
    { thread: 'S', turn: 'SA' },
    { thread: 'U', turn: 'UA' },
  ];
  const script = started()
    .awaitSubagent()
    .respond('S')
    .add('subagent', { ...S, child: 'U' })
    .add('turn_started', U);
  script.add('item_started', { ...S, item: 'v', kind: 'subagent', name: 'wait', waitsFor: ['U'] });
  script
    .add('error', { ...U, cause: 'overloaded', willRetry: true })
    .complete('interrupted')
    .wait(5);
  expect(script.records.map(({ subagentRetries }) => subagentRetries.length)).toEqual([1, 1, 0]);
});

test('errors with no number each belong to a failure of their own', () => {
  expect(hiddenOf(announced(announced(started().fail()).request().fail()))).toEqual([false, false]);
  expect(hiddenOf(announced(announced(started())))).toEqual([false, false]);
});

test('a failure that is logged twice is one retry', () => {
  expect(hiddenOf(started().fail().fail().request())).toEqual([true]);
  expect(started().fail().fail().turns[0]!.faults).toHaveLength(1);
});
