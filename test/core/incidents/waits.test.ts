import { describe, expect, test } from 'vitest';
import type { Journal } from '../../support/journal.js';
import { Scene } from '../../support/scenes.js';

const TOKENS = { input: 0, output: 0, cached: 0, reasoning: 0 };

async function played(script: (journal: Journal) => unknown, seconds: number) {
  const scene = new Scene();
  scene.begin((journal) => script(journal.add({ type: 'frames' })));
  await scene.pass(seconds);
  return scene;
}

const acknowledge = (journal: Journal) => journal.add({ type: 'acknowledged', thread: journal.thread });
const respond = (journal: Journal) =>
  acknowledge(journal).add({ type: 'response', thread: journal.thread, tokens: TOKENS });

test('a dead request is told at the timeout, which is its one early warning, and its page is still sent', async () => {
  const scene = await played((journal) => journal.start().steer().until(40), 32);
  expect(scene.timeline).toEqual(['unacknowledged 6', 'turn_silent 30']);
  expect(scene.notices[0]).toMatchObject({ alert: 'CodexRequestUnacknowledged', severity: 'warning' });
  expect(scene.notices[1]!.message).toContain('most likely dead');
});

test('an acknowledged, quiet model gets no early notice, and its page says that it may be thinking', async () => {
  const scene = await played(
    (journal) => acknowledge(journal.start().steer()).until(10).add({ type: 'frame', at: 10_000 }).until(40),
    32,
  );
  expect(scene.timeline).toEqual(['turn_silent 30']);
  expect(scene.notices[0]!.message).toContain(
    'acknowledged, then quiet: the model may be thinking. The last frame came 20 s ago.',
  );
  expect(scene.notices[0]!.message).not.toContain('restart the group');
});

test('a warning that could not be sent until the request had been acknowledged does not call it dead', async () => {
  const scene = new Scene();
  scene.receiverFails = { why: 'HTTP 429', status: 429, retryAfterMs: 10_000 };
  scene.begin((journal) => acknowledge(journal.add({ type: 'frames' }).start().until(10)).until(25));
  await scene.pass(8);
  scene.receiverFails = undefined;
  await scene.pass(10);
  expect(scene.notices[0]!.message).toContain('the model may be thinking');
  expect(scene.notices[0]!.title).not.toContain('has not acknowledged');
});

describe('with rescue', () => {
  const rescued = (journal: Journal) =>
    journal.add({
      type: 'rescue_rules',
      live: ['reconnected', 'timer_extended', 'requeued'],
      off: [],
      ackTimeoutMs: 8000,
    });

  function reconnect(journal: Journal) {
    journal.add({ type: 'rescued', kind: 'reconnected', ...journal.ids }).add({ type: 'interrupt', ...journal.ids });
    journal.add({ type: 'turn_completed', ...journal.ids, result: 'interrupted', cause: 'other' });
    return journal.add({ type: 'turn_resumed', ...journal.ids, resent: [] }).start();
  }

  test('a reconnect that works sends nothing', async () => {
    const scene = await played(
      (journal) =>
        acknowledge(reconnect(rescued(journal).start().until(14)))
          .until(16)
          .complete(),
      18,
    );
    expect([scene.records().map(({ outcome }) => outcome), scene.sent]).toEqual([['completed'], []]);
  });

  test('the warning waits until it has given up, and the page counts the whole silence and the extended timer', async () => {
    const scene = await played((journal) => {
      reconnect(rescued(journal).start().until(8))
        .until(20)
        .add({ type: 'rescue_gave_up', ...journal.ids });
      journal.add({ type: 'deadline', ...journal.ids, inMs: 1_210_000 }).until(40);
    }, 32);
    expect(scene.timeline).toEqual(['unacknowledged 20', 'turn_silent 30']);
    expect(scene.notices[1]).toMatchObject({ secondsLeft: 1200, message: expect.stringContaining('in 20 min') });
  });
});

const WAITS: [string, (journal: Journal) => unknown, string, RegExp][] = [
  ['a tool with no item', respond, 'warning', /connection is not at fault/],
  [
    'a hook',
    (journal) => respond(journal).add({ type: 'hook_started', ...journal.ids, hook: 1, event: 'preToolUse' }),
    'critical',
    /Check that hook[^]*its preToolUse hook/,
  ],
  [
    'a review',
    (journal) => respond(journal).add({ type: 'review_started', ...journal.ids, review: 1 }),
    'warning',
    /reviewer/,
  ],
  [
    'a safety hold',
    (journal) => acknowledge(journal).add({ type: 'safety_check', ...journal.ids }),
    'warning',
    /safety check/,
  ],
  [
    "a sub-agent's tool",
    (journal) => {
      respond(journal).add({
        type: 'item_started',
        ...journal.ids,
        item: 'w',
        kind: 'subagent',
        name: 'wait',
        waitsFor: ['child'],
      });
      const child = { thread: 'child', turn: 'child-turn' };
      journal.add({ type: 'turn_started', ...child });
      journal.add({ type: 'item_started', ...child, item: 'c', kind: 'command', name: 'commandExecution' });
    },
    'warning',
    /a sub-agent, which is itself waiting for a tool/,
  ],
];

test.each(WAITS)(
  'the page for %s has its severity and advice, and does not blame the model',
  async (_, wait, severity, words) => {
    const scene = await played((journal) => (wait(journal.start()), journal.until(40)), 31);
    expect(scene.notices).toMatchObject([{ severity, message: expect.stringMatching(words) }]);
    expect(scene.notices[0]!.message).not.toMatch(/restart the group|thinking|dead/);
  },
);

describe('a warning', () => {
  const completed = (journal: Journal) =>
    respond(journal).add({ type: 'turn_completed', ...journal.ids, result: 'completed', cause: 'other' });
  const WARNED: [string, (journal: Journal) => unknown, string | undefined][] = [
    ['no_reply', (journal) => completed(journal.start([2])), 'a turn ended with no reply'],
    [
      'answer_dropped',
      (journal) => {
        const child = { thread: 'child', turn: 'child-turn' };
        journal.start([2]).add({ type: 'turn_started', ...child });
        journal.add({ type: 'turn_completed', ...child, result: 'completed', cause: 'other' });
        journal.add({ type: 'client_result' }).at(2).complete();
      },
      "NanoClaw dropped the agent's answer",
    ],
    [
      'hook_blocked',
      (journal) => {
        const hook = { ...journal.start([2]).ids, hook: 1, event: 'userPromptSubmit' } as const;
        journal.facts.splice(-2);
        journal.add({ type: 'hook_started', ...hook }).add({ type: 'hook_completed', ...hook, status: 'blocked' });
        journal.add({ type: 'turn_completed', ...journal.ids, result: 'completed', cause: 'other' });
      },
      'a hook kept a message from the agent',
    ],
    [
      'history_lost',
      (journal) => {
        journal.add({ type: 'startup', step: 'thread', request: 1, resume: true });
        journal.add({ type: 'startup_done', ok: false, request: 1, cause: 'thread_missing' });
        journal.add({ type: 'startup', step: 'thread', request: 2 });
        journal.add({ type: 'startup_done', ok: true, request: 2, thread: journal.thread }).start([2]).complete();
      },
      'the agent has lost the conversation so far',
    ],
    [
      'review_denied',
      (journal) =>
        journal.start([2]).add({
          type: 'turn_completed',
          ...journal.ids,
          result: 'interrupted',
          cause: 'other',
          detail: 'too_many_denials',
        }),
      "Codex's reviewer stopped a turn",
    ],
    [
      'review_timed_out',
      (journal) => {
        journal.start([2]).add({ type: 'review_started', ...journal.ids, review: 1 });
        journal.add({ type: 'review_completed', ...journal.ids, review: 1, status: 'timed_out' }).complete();
      },
      undefined,
    ],
    [
      'rerouted',
      (journal) =>
        journal
          .start([2])
          .add({ type: 'rerouted', ...journal.ids, model: 'other' })
          .complete(),
      undefined,
    ],
  ];

  test.each(WARNED)('%s is told as the table says', async (warning, script, title) => {
    const scene = await played(script, 6);
    expect(scene.records().find(({ parentId }) => !parentId)!.warnings).toEqual([warning]);
    expect(scene.notices).toMatchObject(
      title ? [{ title: `family: ${title}`, alert: 'CodexTurnWarning', closes: true }] : [],
    );
  });

  test('never_closed goes with the failure, which says that the work is done', async () => {
    const scene = await played((journal) => {
      respond(
        journal
          .start([2])
          .output()
          .add({ type: 'message', ...journal.ids, phase: 'final_answer' }),
      )
        .until(5)
        .timeOut();
    }, 7);
    expect(scene.notices).toMatchObject([
      { alert: 'CodexTurnTimedOut', message: expect.stringContaining('The work is done') },
    ]);
  });

  test('that repeats is told again ten minutes later, with its count', async () => {
    const scene = new Scene();
    for (let turn = 0; turn < 4; turn++) await scene.load((journal) => completed(journal.start()));
    await scene.idle(600);
    expect(scene.notices).toMatchObject([{ turns: 1 }, { message: expect.stringContaining('in 4 turns') }]);
  });

  test('tools_missing is told once a day for a group', async () => {
    const scene = new Scene();
    const without = (group: string) =>
      scene.load(
        (journal) => journal.add({ type: 'mcp_server', server: 'calendar', status: 'failed' }).start().complete(),
        group,
      );
    for (const group of ['family', 'work', 'family']) await without(group);
    for (let half = 0; half < 2; half++) {
      await scene.idle(12.5 * 3600);
      await without('family');
    }
    expect(scene.notices.map(({ group, at }) => [group, Math.round(at / 3600)])).toEqual([
      ['family', 0],
      ['work', 0],
      ['family', 25],
    ]);
    expect(scene.notices[0]!.message).toContain('calendar');
  });
});

test("a thread's own budget is no incident of the account's", async () => {
  const scene = await played((journal) => {
    journal
      .start()
      .add({ type: 'error', ...journal.ids, cause: 'usage_limit', detail: 'session_budget', willRetry: false })
      .stop();
  }, 1);
  expect(scene.service.incidents.open()).toMatchObject([{ kind: 'thread', alert: 'CodexTurnFailed' }]);
});
