import { describe, expect, test } from 'vitest';
import { isLive } from '../../../src/core/turns/fold.js';
import { derivedId, traceIdOf } from '../../../src/core/turns/ids.js';
import { Script } from '../../support/script.js';

const SUBAGENT = { thread: 'S', turn: 'SA' };
const started = () => new Script().start();
const delegating = () => started().awaitSubagent();
const retrying = { cause: 'overloaded', willRetry: true } as const;
const endings = (script: Script) => script.records.map(({ outcome, cause }) => [outcome, cause ?? []].flat().join(' '));

test.each<[string, Script, string[]]>([
  ['an answer that crosses an interrupt', started().add('interrupt').complete(), ['completed']],
  ['the timer, after an interrupt', started().add('interrupt').timeOut(), ['timeout busy']],
  ['an answer in the pipe at a stop', started().add('stop').complete(), ['completed']],
  [
    "Codex's interrupt of a turn that the client stopped",
    started().add('stop').complete('interrupted'),
    ['abandoned other'],
  ],
  [
    'an answer that comes after the timer',
    started().add('verdict', { verdict: 'timeout' }).complete(),
    ['timeout busy'],
  ],
  ['a failure with no error before it', started().complete('failed', { cause: 'auth' }), ['failed auth']],
  [
    'an error in the pipe at a crash',
    started().add('exit', { spawned: true }).add('error', { cause: 'auth', willRetry: false }).complete('failed'),
    ['failed auth'],
  ],
  [
    'an error that the model has recovered from',
    started().add('error', retrying).wait(2).output().stop(),
    ['abandoned other'],
  ],
  [
    "an error whose log line overtook the attempt's last output",
    started().fail('overloaded').wait(0.1).output().add('error', retrying).stop(),
    ['abandoned overloaded'],
  ],
  ['a stop after 60 s of silence', started().wait(60).stop(), ['abandoned silence']],
  [
    'a fatal error, while Codex has not ended the turn',
    started().add('error', { cause: 'auth', willRetry: false }).wait(10),
    ['open'],
  ],
  [
    'a turn that Codex replaces without a word',
    started().add('turn_started', { turn: 'B' }),
    ['abandoned other', 'open'],
  ],
  ['a start that is said twice', started().complete().add('turn_started'), ['completed']],
  [
    'a new prompt after the timer',
    started().add('verdict', { verdict: 'timeout' }).ask(2, 'B'),
    ['timeout busy', 'open'],
  ],
  [
    'a refusal of a prompt whose turn has ended',
    started().complete().add('input_rejected', { input: 1, cause: 'auth' }),
    ['completed'],
  ],
  [
    'a refusal of an input that it does not have',
    started().add('input_rejected', { input: 9, cause: 'auth' }),
    ['open'],
  ],
  ['a clean exit before any request', new Script().add('exit', { spawned: true, code: 0 }).add('closed'), []],
  ['a start-up that is refused after the stop', new Script().add('stop').add('startup_done', { ok: false }), []],
  [
    'the timer of the second of two threads',
    started()
      .add('input', { input: 2, via: 'start', thread: 'U' })
      .add('verdict', { verdict: 'timeout', thread: 'U' })
      .stop(),
    ['abandoned other', 'timeout busy'],
  ],
  ['the timer, with a sub-agent', delegating().timeOut(), ['timeout busy', 'timeout busy']],
  [
    "a stop just after a sub-agent's error",
    started()
      .add('turn_started', SUBAGENT)
      .wait(10)
      .add('error', { ...SUBAGENT, ...retrying })
      .wait(2)
      .stop(),
    ['abandoned overloaded', 'abandoned overloaded'],
  ],
  [
    'a stop long after the error of a sub-agent that it does not wait for',
    started()
      .add('turn_started', SUBAGENT)
      .add('error', { ...SUBAGENT, ...retrying })
      .wait(3)
      .stop(),
    ['abandoned other', 'abandoned overloaded'],
  ],
  [
    "a stop just after another thread's error",
    started()
      .add('input', { input: 2, via: 'start', thread: 'U' })
      .fail('auth', 'U')
      .add('error', { thread: 'U', turn: undefined, ...retrying })
      .stop(),
    ['abandoned other', 'abandoned overloaded'],
  ],
  [
    "an interrupt just after a sub-agent's error",
    delegating()
      .add('interrupt')
      .add('error', { ...SUBAGENT, ...retrying })
      .stop(),
    ['interrupted', 'interrupted'],
  ],
  [
    "a sub-agent's failure, and then a later one of its own",
    delegating().fail('auth', 'S').wait(1).fail('overloaded').timeOut(),
    ['timeout overloaded', 'timeout auth'],
  ],
])('the ending after %s', (_, script, expected) => expect(endings(script)).toEqual(expected));

test('a client that has stopped Codex has no error, and what comes after its timer is no progress', () => {
  expect(started().add('stop').add('error', retrying).add('closed').record.timeToFirstErrorSeconds).toBeNull();
  const late = started().wait(600).add('verdict', { verdict: 'timeout' }).output().stop();
  expect(late.record).toMatchObject({ silenceSeconds: 600, timeToFirstOutputSeconds: null, inferred: false });
});

test('a turn that Codex has carried on past the timer does not take the id of the earlier record', () => {
  const script = started().add('verdict', { verdict: 'timeout' }).ask(2, 'A').say().complete();
  expect(script.records).toMatchObject([{ id: 'A' }, { id: derivedId('run', 2), outcome: 'completed' }]);
});

test('a journal that speaks again revives only what had vanished, and gives no prompt to a turn that had none', () => {
  const script = started().complete().add('turn_started', { turn: 'B' }).clock('vanished');
  expect(script.records).toMatchObject([{ outcome: 'completed' }, { outcome: 'open', prompt: { fate: 'none' } }]);
});

test('an ended turn listens for a late reply to its steer for about five seconds', () => {
  const fateAfter = (seconds: number) => {
    const script = started()
      .add('input', { input: 2, via: 'steer' })
      .wait(10)
      .complete()
      .wait(seconds)
      .add('heartbeat');
    return script.add('input_rejected', { input: 2, cause: 'other' }).record.steers[0]!.fate;
  };
  expect([4, 5].map(fateAfter)).toEqual(['rejected', 'lost']);
});

test('a follow-up that the client holds is lost only once the query is dead', () => {
  const script = started()
    .say()
    .complete()
    .add('follow_up', { followUp: 2, messages: [2] })
    .clock('quiet');
  expect([script.record.steers, isLive(script.run)]).toEqual([[], false]);
  expect(isLive(script.add('stop').run)).toBe(true);
  expect(script.clock('quiet').record.steers).toMatchObject([{ fate: 'lost' }]);
  expect([isLive(script.run), isLive(started().run)]).toEqual([false, true]);
});

describe('an answer', () => {
  const final = () => started().say('final_answer');
  const stopHook = (script: Script) => script.add('hook_started', { hook: 1, event: 'stop' }).timeOut().record;

  test('that a steer never reached still shows that the work is done', () => {
    expect(final().steer().timeOut().record).toMatchObject({ finalAnswerCame: true, warnings: ['never_closed'] });
  });

  test('is not a message that a tool call followed, nor one from before the steer', () => {
    expect(stopHook(started().say().command()).prompt.fate).toBe('unanswered');
    expect(stopHook(started().say().steer().add('echo', { input: 2 }).output())).toMatchObject({
      prompt: { fate: 'answered' },
      steers: [{ fate: 'unanswered' }],
    });
  });

  test('that NanoClaw dropped is none', () => {
    const script = delegating().complete('completed', SUBAGENT).add('client_result').say('final_answer').complete();
    expect(script.record.prompt.fate).toBe('unanswered');
  });

  test('in format 1 is a completion, and for a steer some output too', () => {
    const steered = () => new Script({ version: 1 }).start().steer().add('echo', { input: 2 });
    const fates = ({ record }: Script) => [record.prompt.fate, record.steers[0]!.fate];
    expect(
      [steered().output().complete(), steered().complete(), steered().output().stop(), steered().skip().stop()].map(
        fates,
      ),
    ).toEqual([
      ['answered', 'answered'],
      ['answered', 'unanswered'],
      ['unanswered', 'unanswered'],
      ['unanswered', 'unknown'],
    ]);
  });
});

test('a trace has the id of its top-level turn, or a digest of one that cannot be a trace id', () => {
  const id = '019B0000-aaaa-7bbb-8ccc-123456789abc';
  expect(traceIdOf({ id: 'child', parent: { rootId: id } })).toBe('019b0000aaaa7bbb8ccc123456789abc');
  for (const other of ['0'.repeat(32), `x${id}`, `${id}0`, 'a'])
    expect(traceIdOf({ id: other })).toMatch(/^(?!0+$)[0-9a-f]{32}$/);
  expect(derivedId('run', 1)).toMatch(/^\w{8}-\w{4}-\w{4}-\w{4}-\w{12}$/);
});
