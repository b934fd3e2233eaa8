import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyFact } from '../../../src/core/turns/fold.js';
import { isSettled, isTool } from '../../../src/core/turns/turn.js';
import { arbitraryJournal } from '../../support/arbitrary-facts.js';
import { NOON } from '../../support/clock.js';
import { historyOf } from '../../support/recordings.js';
import { Script, TOKENS } from '../../support/script.js';

const timed = ({ events }: Script) => events.map(({ type, at, time }) => [type, at / 1000, (time - NOON) / 1000]);

test('the headline stall gives these events, each at the time that it happened', () => {
  const script = new Script().wait(10).start().wait(45).steer().wait(270).fail().request().wait(285).timeOut();
  const expected: [string, number][] = [
    ['turn_began', 10],
    ['follow_up_joined', 55],
    ['follow_up_joined', 55],
    ['steer_sent', 55],
    ['stall_began', 310],
    ['retried', 325],
    ['first_error', 610],
    ['stall_ended', 610],
    ['turn_ended', 610],
    ['steer_decided', 610],
    ['turn_settled', 610],
  ];
  expect(timed(script)).toEqual(expected.map(([type, at]) => [type, at, at]));
  expect(script.eventsOf('first_error')).toMatchObject([{ source: 'timeout' }]);
});

test('a good turn gives these', () => {
  const script = new Script().start().command().respond().add('item_completed', { item: 'c1', failed: true });
  script.add('tokens', { tokens: TOKENS }).add('rate_limit', { window: 'primary', usedPercent: 5 }).say().complete();
  expect(script.events).toMatchObject([
    { type: 'turn_began' },
    { type: 'first_output' },
    { type: 'request_acknowledged' },
    { type: 'tool_ended', result: 'failed', again: false },
    { type: 'tokens_used', tokens: TOKENS },
    { type: 'rate_limit', limit: { usedPercent: 5 }, time: NOON },
    { type: 'turn_ended', ending: { outcome: 'completed' }, again: false },
    { type: 'turn_settled' },
  ]);
});

test('a fact that was applied before gives nothing', () => {
  const { run } = new Script().start();
  expect(applyFact(run, { type: 'stop', n: run.state.n, wall: NOON, mono: 0 })).toBeUndefined();
});

test('a turn that vanishes and comes back has its ending retracted, and the rest is marked as given again', () => {
  const script = new Script().start().command().steer().clock('vanished');
  expect(script.turns[0]).toMatchObject({ life: { stage: 'vanished' }, prompt: { fate: 'unanswered' } });
  expect(script.events.splice(0).slice(-4)).toMatchObject([
    { type: 'tool_ended', result: 'unfinished', again: false },
    { type: 'turn_ended', ending: { outcome: 'vanished', superseded: false }, again: false },
    { type: 'steer_decided', again: false },
    { type: 'turn_settled' },
  ]);
  script.add('item_completed', { item: 'c1', failed: false }).add('echo', { input: 2 }).say().complete();
  expect(script.events).toMatchObject([
    { type: 'ending_retracted', ending: { outcome: 'vanished' } },
    { type: 'tool_ended', result: 'ok', again: true },
    { type: 'turn_ended', ending: { outcome: 'completed' }, again: true },
    { type: 'steer_decided', steer: { fate: 'answered' }, again: true },
    { type: 'turn_settled' },
  ]);
  expect(script.record.prompt.fate).toBe('answered');
});

test('a newer journal ends a turn at once, and a quiet one ends only a turn that was stopping', () => {
  expect(new Script().start().clock('superseded').turns[0]!.life).toMatchObject({ ending: { superseded: true } });
  const stages = [new Script().start(), new Script().start().add('stop')].map(
    (s) => s.clock('quiet').turns[0]!.life.stage,
  );
  expect(stages).toEqual(['running', 'settled']);
});

test('a turn is settled only when its steers are, and again if one is lost with the dead query', () => {
  const script = new Script().start().add('input', { input: 2, via: 'steer' }).say().complete();
  expect([isSettled(script.turns[0]!), script.eventsOf('turn_settled')]).toEqual([false, []]);
  script
    .add('input_rejected', { input: 2, cause: 'other' })
    .stop()
    .add('follow_up', { followUp: 1, messages: [4] });
  expect(script.types.slice(-5)).toEqual([
    'turn_settled',
    'follow_up_joined',
    'steer_sent',
    'steer_decided',
    'turn_settled',
  ]);
});

test('a retry that the log tells of after the turn has ended is given once', () => {
  const script = new Script()
    .start()
    .add('error', { cause: 'disconnected', willRetry: true, number: 1 })
    .say()
    .complete();
  script.wait(0.2).fail('disconnected').add('retry_logged', { number: 1, fallback: false }).request().respond();
  expect([script.eventsOf('retried').length, script.record.retries.length]).toEqual([1, 1]);
  expect(script.eventsOf('tokens_used')).toHaveLength(1);
});

test('a failed start-up gives its error once, and not at all if the next step saves it', () => {
  const refused = () =>
    new Script()
      .add('startup', { step: 'thread', request: 1, resume: true })
      .add('startup_done', { ok: false, request: 1, thread: undefined });
  expect(refused().stop().eventsOf('first_error')).toMatchObject([{ source: 'notification' }]);
  const saved = refused().add('startup', { step: 'thread', request: 2 }).add('startup_done', { ok: true, request: 2 });
  expect(saved.stop().types).toEqual(['turn_began', 'startup_succeeded']);
});

test('whatever the facts, the events of a closed journal add up to its turns', () => {
  fc.assert(
    fc.property(arbitraryJournal(NOON), (facts) => {
      const { history, events } = historyOf(facts);
      for (const { turn } of history.turns) {
        const own = events.filter((event) => event.turn === turn && !('again' in event && event.again));
        const count = (type: string) => own.filter((event) => event.type === type).length;
        const used = own.reduce((sum, event) => sum + (event.type === 'tokens_used' ? event.tokens.input : 0), 0);
        expect({
          began: count('turn_began'),
          ended: count('turn_ended'),
          stalls: [count('stall_began'), count('stall_ended')],
          tools: count('tool_ended'),
          warnings: count('warned'),
          rescues: count('rescued'),
          errors: count('first_error'),
          used,
          settled: isSettled(turn),
        }).toEqual({
          began: 1,
          ended: 1,
          stalls: [turn.stalls.length, turn.stalls.length],
          tools: turn.items.filter(isTool).length,
          warnings: turn.warnings.length,
          rescues: turn.rescues.length,
          errors: Number(turn.firstError !== undefined),
          used: turn.tokens.input,
          settled: true,
        });
      }
    }),
    { seed: 9, numRuns: 500 },
  );
});
