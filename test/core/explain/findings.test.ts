import { describe, expect, test } from 'vitest';
import { diagnose, explained } from '../../../src/core/explain/diagnosis.js';
import { duration, listed } from '../../../src/core/explain/wording.js';
import type { TurnRecord } from '../../../src/core/turns/record.js';
import type { Phase, WarningKind } from '../../../src/core/turns/turn.js';
import { failedWith, recordWith, retryWith, stallWith, steerWith } from '../../support/records.js';
import { Script } from '../../support/script.js';

type Changes = Partial<TurnRecord>;
const completed = { outcome: 'completed', phase: null, durationSeconds: 20 } as const;

describe('an open turn', () => {
  test('that is healthy gets one sentence and no advice', () => {
    const { record } = new Script().start().wait(20).output().wait(1);
    expect(explained(record)).toEqual({
      ...record,
      findings: ["Running for 21 s, with 579 s left on NanoClaw's timer."],
      nextStep: null,
    });
  });

  test('whose request is acknowledged and quiet may be thinking, and is not to be restarted', () => {
    const { record } = new Script().start().add('acknowledged').wait(100).add('frame', { at: 100_000 }).wait(220);
    expect(diagnose(record)).toEqual({
      findings: [
        'Silent for 320 s waiting for the model.',
        'The request was acknowledged, then quiet: the model may be thinking. The last frame came 220 s ago.',
        "Running for 320 s, with 280 s left on NanoClaw's timer.",
      ],
      nextStep: expect.stringMatching(/^Wait: a restart would throw away/),
    });
  });

  test.each<[Changes, boolean]>([
    [{ silenceSeconds: 29 }, false],
    [{ silenceSeconds: 30 }, true],
    [{ silenceSeconds: 1, stalls: [stallWith()] }, true],
    [{ silenceSeconds: 400, acknowledged: null }, false],
  ])('with %j has its request called dead: %s', (changes, dead) => {
    const { findings } = diagnose(recordWith({ acknowledged: false, ...changes }));
    expect(findings.slice(1, -1)).toEqual(
      dead ? ['The request has not been acknowledged, so it is most likely dead.'] : [],
    );
  });

  const STALLED: Record<Phase, [waitingFor: string, step: string]> = {
    startup: ['Codex to start', 'MCP servers start'],
    model: ['the model', 'Wait, or restart the group'],
    tool: ['a tool', 'A tool is running without output'],
    client: ['the client', 'Answer it'],
    subagent: ['a sub-agent', 'Wait, or restart the group'],
    compaction: ['the conversation to be compacted', 'Wait, or restart the group'],
    hook: ['a hook', 'give it a timeout'],
    review: ["Codex's approval review", 'it gives up by itself'],
    safety_check: ["OpenAI's safety check", 'a restart would only begin the check again'],
  };

  test.each(Object.entries(STALLED))("that stalls in %s has that wait's words and step", (wait, [words, step]) => {
    const stalled = { silenceSeconds: 400, stalls: [stallWith({ recovered: true }), stallWith()] };
    const own = diagnose(recordWith({ ...stalled, phase: wait as Phase }));
    const below = diagnose(recordWith({ ...stalled, phase: 'subagent', subagentPhase: wait as Phase }));
    expect(own.findings[0]).toContain(`Silent for 400 s waiting for ${words}`);
    expect(below.findings[0]).toContain(`waiting for a sub-agent, which is itself waiting for ${words}`);
    expect([own.nextStep, below.nextStep]).toEqual([expect.stringContaining(step), own.nextStep]);
  });

  test.each<[Changes, RegExp]>([
    [{ silenceSeconds: 100 }, /^$/],
    [{ silenceSeconds: 100, stalls: [stallWith({ recovered: true })] }, /^$/],
    [{ silenceSeconds: 100, steers: [steerWith({ waiting: false })] }, /^$/],
    [{ silenceSeconds: 2, steers: [steerWith({ waiting: false }), steerWith()] }, /^Wait, or restart/],
    [{ silenceSeconds: 1, steers: [steerWith()] }, /^$/],
    [{ silenceSeconds: 100, acknowledged: false }, /^Wait, or restart/],
    [{ phase: 'client' }, /Answer it/],
    [{ phase: 'subagent', subagentPhase: 'client' }, /Answer it/],
    [{ phase: 'tool', finalAnswerCame: true, stalls: [stallWith()] }, /Do not repeat the prompt: the work is done/],
    [{ phase: 'hook', finalAnswerCame: true, stalls: [stallWith()] }, /Check that hook/],
  ])('with %j is advised %s', (changes, step) => expect(diagnose(recordWith(changes)).nextStep ?? '').toMatch(step));
});

test.each<[Changes, string]>([
  [{ ...completed, cause: null }, 'Completed in 20 s.'],
  [{ ...completed, cause: null, startupStep: 'thread' }, 'Codex was slow to start, and came up after 20 s.'],
  [{ outcome: 'interrupted', cause: null, silenceSeconds: 20 }, 'Interrupted after 20 s.'],
  [{ outcome: 'open', cause: null, secondsLeft: null }, 'Running for 20 s.'],
  [{}, 'Failed after 20 s: the cause is not one that turnwatch knows.'],
  [{ outcome: 'timeout' }, "The client's timer ended the turn at 20 s."],
  [{ outcome: 'crashed' }, 'Codex exited by itself after 20 s.'],
  [{ outcome: 'crashed', causeDetail: 'sandbox' }, "Codex exited by itself after 20 s: Codex's sandbox failed."],
  [{ outcome: 'vanished' }, 'Its journal fell silent after 20 s, as when a container is killed.'],
  [
    { outcome: 'abandoned', httpStatus: 418 },
    'The client stopped Codex after 20 s: the cause is not one that turnwatch knows (HTTP 418).',
  ],
])('the ending %j is all that there is to say', (changes, sentence) => {
  expect(diagnose(failedWith({ client: null, ...changes })).findings).toEqual([sentence]);
});

test.each<[Changes, ...string[]]>([
  [{ retries: [retryWith({ hidden: true })] }, 'Codex retried at 10 s without telling NanoClaw.'],
  [{ retries: [retryWith(), retryWith({ atSeconds: 12 })] }, 'Codex told NanoClaw of a retry at 10 s, 12 s.'],
  [{ retries: [retryWith()], rescueRules: ['retry_waited'] }, 'Codex announced a retry at 10 s.'],
  [{ subagentRetries: [retryWith()] }, 'The sub-agent that it waited for retried at 10 s.'],
  [
    { steers: [steerWith({ messages: [2, 4] }), steerWith(), steerWith({ fate: 'answered' })] },
    '3 follow-ups are waiting on this turn.',
  ],
  [{ steers: [steerWith()] }, '1 follow-up is waiting on this turn.'],
  [{ startedBy: 'codex' }, 'Codex began this turn by itself, so it had no prompt.'],
  [{ startedBy: 'codex', parentId: 'P' }],
  [{ logAvailable: false, threadId: null }],
  [{ incomplete: true }, 'Part of this turn is missing from the record.'],
])('%j adds its own sentence', (changes, ...sentences) => {
  expect(diagnose(recordWith(changes)).findings.slice(1)).toEqual(sentences);
});

test('the last three stalls that recovered come before the ending', () => {
  const stalls = [301, 302, 303, 304].map((durationSeconds) => stallWith({ durationSeconds, recovered: true }));
  expect(diagnose(recordWith({ ...completed, stalls })).findings).toEqual([
    ...[302, 303, 304].map((seconds) => `Silent for ${seconds} s waiting for the model, then it recovered.`),
    'Completed in 20 s.',
  ]);
});

test.each<[Changes, string]>([
  [{ acknowledged: false }, 'The request was never acknowledged, so it was most likely dead.'],
  [{ acknowledged: true }, 'The request was acknowledged, then quiet: the model may have been thinking.'],
  [
    { acknowledged: true, lastFrameSeconds: 15, cause: 'idle_timeout' },
    'The request was acknowledged, then quiet: the model may have been thinking. The last frame came 15 s before the end.',
  ],
  [{ phase: 'hook', hook: 'stop' }, 'Silent for 20 s waiting for its stop hook.'],
  [
    { phase: 'subagent', subagentPhase: 'hook', hook: 'stop' },
    'Silent for 20 s waiting for a sub-agent, which is itself waiting for its stop hook.',
  ],
])('a silent ending with %j', (changes, sentence) => {
  expect(diagnose(failedWith({ cause: 'silence', silenceSeconds: 20, ...changes })).findings).toContain(sentence);
});

describe('a warning', () => {
  const WORDS: Record<WarningKind, [what: string, next: string]> = {
    no_reply: ['without a reply', 'Ask again if an answer was due'],
    never_closed: ['never closed', 'do not repeat the prompt'],
    answer_dropped: ["dropped the agent's real answer", 'repeat its answer, not its work'],
    hook_blocked: ['kept a message from the model', 'block the same message again'],
    tools_missing: ['without some of its tools', 'do not rely on an answer'],
    history_lost: ['without the earlier conversation', 'needs to know from before'],
    review_denied: ['denied too many actions', 'Allow those actions'],
    review_timed_out: ['review timed out', 'depends on that action'],
    rerouted: ['to another model', 'Nothing needs doing'],
  };

  test.each(Object.entries(WORDS))('of %s has its own words and next step', (kind, [what, next]) => {
    expect(diagnose(recordWith({ ...completed, client: null, warnings: [kind as WarningKind] }))).toEqual({
      findings: ['Completed in 20 s.', expect.stringContaining(what)],
      nextStep: expect.stringContaining(next),
    });
  });

  test.each<[WarningKind, string[] | undefined, string | null, string]>([
    ['tools_missing', ['mail', 'files'], 'b', 'The turn ran without some of its tools (mail, files).'],
    ['rerouted', ['a'], 'b', 'OpenAI rerouted the turn to another model: b answered in place of a.'],
    ['rerouted', undefined, 'b', 'OpenAI rerouted the turn to another model: b answered.'],
    ['rerouted', ['a'], null, 'OpenAI rerouted the turn to another model.'],
  ])('of %s about %j, from the model %s', (kind, names, model, sentence) => {
    const record = recordWith({ warnings: [kind], warningNames: { [kind]: names }, model });
    expect(diagnose(record).findings).toContain(sentence);
  });

  test('does not repeat the step of the failure', () => {
    const { nextStep } = diagnose(failedWith({ causeDetail: 'too_many_denials', warnings: ['review_denied'] }));
    expect(nextStep).toBe('Allow those actions explicitly, or ask for the work to be done another way.');
  });
});

test('a lost message with no other step points to the waiting list', () => {
  const { record } = new Script().start().steer().say('final_answer').add('interrupt').complete('interrupted');
  expect(diagnose(record).nextStep).toContain('turnwatch waiting');
});

test('durations keep their precision, and long lists are cut', () => {
  expect([0.094, 0.095, 9.94, 9.95, 600].map(duration)).toEqual(['94 ms', '0.1 s', '9.9 s', '10 s', '600 s']);
  const xs = (length: number) => listed(Array.from({ length }, () => 'x'));
  expect([xs(12).length, xs(14)]).toEqual([34, `${xs(12)} and 2 more`]);
});
