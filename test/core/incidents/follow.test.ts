import { describe, expect, test } from 'vitest';
import { briefOf } from '../../../src/core/incidents/brief.js';
import { Follower } from '../../../src/core/incidents/follow.js';
import type { TurnBrief } from '../../../src/core/incidents/incident.js';
import { alertForTurn, hadOnlyHiddenRetries, silenceFactsOf } from '../../../src/core/incidents/which-alert.js';
import { recordOf, type TurnRecord } from '../../../src/core/turns/record.js';
import { NOON } from '../../support/clock.js';
import { Desk, SETTINGS, SOURCE } from '../../support/desk.js';
import { failedWith, recordWith, stallWith, steerWith } from '../../support/records.js';
import { Script } from '../../support/script.js';

const started = () => new Script().start();
const rescued = () => new Script().add('rescue_rules', { live: ['reconnected', 'requeued'] }).start();
const SUBAGENT = { thread: 'S', turn: 'SA' };

/** Each poll hands the follower what the script has done since the last. */
function following(script: Script) {
  const desk = new Desk();
  const follower = new Follower(desk.book, () => false);
  const poll = ({ alive = true, jumpMs = 0, needsSomeone = false } = {}) => {
    const now = script.add('heartbeat').run.state.mono;
    desk.book.now = NOON + now + jumpMs;
    for (const event of script.events.splice(0)) follower.consume(event, SOURCE);
    follower.watch({ turn: script.turns[0]!, source: SOURCE, now, alive });
    follower.judgeKilled(() => needsSomeone);
    return desk.pass().told();
  };
  return { desk, poll };
}

test.each([60, 300])('a journal that has not been heard from pages nobody after %i s of silence', (seconds) => {
  const { poll } = following(started().wait(seconds));
  expect([poll({ alive: false }).length, poll().length]).toEqual([0, 1]);
});

test('progress after an early warning closes its incident', () => {
  const script = started().wait(60);
  const { poll } = following(script);
  expect(poll()).toEqual(['unacknowledged CodexRequestUnacknowledged']);
  script.wait(1).output();
  expect(poll()).toEqual(['recovered closes']);
});

test('a stall between two polls is told with its length, and is closed only if it recovered', () => {
  const stalled = () => started().wait(10).output().wait(310);
  const recovered = following(stalled().output());
  expect(recovered.poll()).toEqual(['turn_silent CodexTurnSilent', 'recovered closes']);
  expect(recovered.desk.incident.beganAt).toBe(NOON + 10_000);
  expect(following(stalled().timeOut()).poll()).toEqual(['turn_silent CodexTurnSilent', 'ended CodexTurnTimedOut']);
});

test('a turn that ends after the host has slept for two days is news, and one that ended two days ago is not', () => {
  const jumpMs = 2 * 86_400_000;
  const script = started();
  const { poll } = following(script);
  poll({ jumpMs });
  script.wait(1).stop();
  expect(poll({ jumpMs })).toEqual(['ended CodexTurnFailed']);
  expect(following(started().wait(400).output().stop()).poll({ jumpMs })).toEqual([]);
});

test.each([
  [[2], false, 0],
  [[2], true, 1],
  [[], false, 1],
])('a killed turn with the messages %j, which need someone (%s), has %i notices', (messages, needsSomeone, notices) => {
  const script = new Script().add('prompt', { messages }).start().clock('vanished');
  const { book } = new Desk();
  const follower = new Follower(book, () => false);
  for (const event of script.events) follower.consume(event, SOURCE);
  follower.judgeKilled(() => needsSomeone);
  expect(book.takeChanges().news).toHaveLength(notices);
});

test.each<[string, Script, Partial<TurnBrief>]>([
  ['a plain turn', started(), { inSession: true, requeues: false, followUpsAtRisk: 0, secondsLeft: 600, words: {} }],
  ['one with rescue', rescued(), { requeues: true }],
  ['a steer that the model has begun on', started().steer().add('echo', { input: 2 }).output(), { followUpsAtRisk: 1 }],
  [
    'a refused steer that the client holds',
    started()
      .add('follow_up', { followUp: 2, messages: [2, 4] })
      .add('input', { input: 2, via: 'steer', followUp: 2 })
      .add('input_rejected', { input: 2, cause: 'other' }),
    { followUpsAtRisk: 2 },
  ],
  [
    'a lost, an unanswered and an answered steer',
    started().steer().add('echo', { input: 2 }).say('final_answer').steer(3).add('echo', { input: 3 }).steer(4).stop(),
    { followUpsAtRisk: 0, followUpsMissing: 2, secondsLeft: null },
  ],
  [
    "a sub-agent's tool",
    started().awaitSubagent().respond('S').wait(10),
    { phase: 'subagent', wait: 'tool', silenceSeconds: 10 },
  ],
  ['a timer that has run out', started().wait(601), { secondsLeft: null }],
])('the brief of %s', (_, script, brief) => {
  expect(briefOf(script.turns[0]!, SOURCE, script.run.state.mono, NOON, false)).toMatchObject(brief);
});

describe('which alert', () => {
  const waiting = { silenceSeconds: 120, steers: [steerWith({ waiting: false }), steerWith()] };
  const good = { outcome: 'completed', cause: null } as const;

  test.each<[Partial<TurnRecord>, string | undefined]>([
    [{ silenceSeconds: 299 }, undefined],
    [{ silenceSeconds: 300 }, 'CodexTurnSilent'],
    [{ stalls: [stallWith({ recovered: true })] }, undefined],
    [{ stalls: [stallWith({ recovered: true }), stallWith({ recovered: true }), stallWith()] }, 'CodexTurnSilent'],
    [{ silenceSeconds: 300, phase: 'subagent', subagentPhase: 'tool' }, 'CodexToolSilent'],
    [{ silenceSeconds: 300, phase: 'review' }, 'CodexTurnHeld'],
    [{ silenceSeconds: 59, acknowledged: false }, undefined],
    [{ silenceSeconds: 60, acknowledged: false }, 'CodexRequestUnacknowledged'],
    [waiting, 'CodexFollowUpWaiting'],
    [{ ...waiting, silenceSeconds: 119 }, undefined],
    [{ ...waiting, acknowledged: true }, undefined],
    [{ ...waiting, phase: 'tool' }, undefined],
  ])('an open turn with %j is: %s', (changes, name) =>
    expect(alertForTurn(recordWith(changes), SETTINGS)?.name).toBe(name),
  );

  test.each<[Partial<TurnRecord>, string | undefined]>([
    [{ cause: 'auth' }, 'CodexAuthFailing'],
    [{ cause: 'usage_limit' }, 'CodexUsageLimitReached'],
    [{ cause: 'usage_limit', causeDetail: 'session_budget' }, 'CodexTurnFailed'],
    [{ outcome: 'timeout' }, 'CodexTurnTimedOut'],
    [{ ...good, warnings: ['no_reply'] }, 'CodexTurnWarning'],
    [{ ...good, steers: [steerWith({ fate: 'lost' })] }, 'CodexSteersLost'],
    [{ ...good, steers: [steerWith({ fate: 'answered' })], warnings: ['rerouted'] }, undefined],
  ])('an ending with %j is: %s', (changes, name) =>
    expect(alertForTurn(failedWith(changes), SETTINGS)?.name).toBe(name),
  );

  test('a record is no early warning while rescue is at work on its turn, and is one once that has given up', () => {
    const alertOf = ({ turns, run }: Script) =>
      alertForTurn(recordOf(turns[0]!, run.state.mono + 130_000), SETTINGS)?.name;
    const reconnected = () => rescued().add('rescued', { kind: 'reconnected' }).steer().fail();
    expect([reconnected(), reconnected().add('rescue_gave_up', {})].map(alertOf)).toEqual([
      undefined,
      'CodexFollowUpWaiting',
    ]);
  });

  test('a follow-up is at risk unless rescue is at work on its turn', () => {
    const atRisk = (script: Script) => silenceFactsOf(script.steer().fail().turns[0]!, 0).followUpAtRisk;
    expect([rescued(), rescued().add('rescued', { kind: 'reconnected' })].map(atRisk)).toEqual([true, false]);
  });

  test.each<[string, Script, boolean]>([
    ['a hidden retry', started().fail().request().complete(), true],
    ["a sub-agent's", started().awaitSubagent().fail('idle_timeout', 'S').request('S').wait(5).complete(), true],
    ['no retry', started().fail().complete(), false],
    ['one in a turn that failed', started().fail().request().stop(), false],
    [
      'an announced one',
      started()
        .awaitSubagent()
        .add('error', { ...SUBAGENT, cause: 'other', willRetry: true })
        .complete(),
      false,
    ],
  ])('whether %s is a sign of trouble to come', (_, script, sign) =>
    expect(hadOnlyHiddenRetries(script.turns[0]!)).toBe(sign),
  );
});
