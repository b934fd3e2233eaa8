import { describe, expect, test } from 'vitest';
import { Script, TOKENS } from '../../support/script.js';

const started = () => new Script().start();
const fatal = (script: Script) => script.add('error', { cause: 'server_error', willRetry: false }).complete('failed');
const EXEC = { item: 'c1', kind: 'other', name: 'exec' } as const;
type Step = (script: Script) => Script;

describe.each(['prompt', 'steer'])('the fate of a %s', (which) => {
  test.each<[string, Step, string, boolean, string[]]>([
    ['a final message', (s) => s.say('final_answer').complete(), 'answered', true, []],
    ['a message with no phase', (s) => s.say().complete(), 'answered', true, []],
    ['a tool call', (s) => s.command().complete(), 'answered', true, []],
    ['a call that only the log has', (s) => s.add('tool_called', EXEC).complete(), 'answered', true, []],
    ['reasoning alone', (s) => s.output().complete(), 'unanswered', false, ['no_reply']],
    [
      'a compaction alone',
      (s) => s.add('item_started', { item: 'k', kind: 'compaction', name: 'k' }).complete(),
      'unanswered',
      false,
      ['no_reply'],
    ],
    ['reasoning, and a failure', (s) => fatal(s.output()), 'unanswered', false, []],
    ['commentary, and a failure', (s) => fatal(s.say('commentary')), 'unanswered', true, []],
    ['a tool call, and a failure', (s) => fatal(s.command()), 'unanswered', true, []],
    ['a call that never shows, and the timer', (s) => s.respond().wait(600).timeOut(), 'unanswered', true, []],
    ['a final message, and a failure', (s) => fatal(s.say('final_answer')), 'answered', true, []],
    ['a final message, and an interrupt', (s) => s.say('final_answer').complete('interrupted'), 'answered', true, []],
    [
      'a final message, and the timer',
      (s) => s.say('final_answer').output().timeOut(),
      'answered',
      true,
      ['never_closed'],
    ],
    [
      'a message, a stop hook, and the timer',
      (s) => s.say().add('hook_started', { hook: 1, event: 'stop' }).timeOut(),
      'answered',
      true,
      ['never_closed'],
    ],
    [
      'a message, another hook, and the timer',
      (s) => s.say().add('hook_started', { hook: 1, event: 'postToolUse' }).timeOut(),
      'unanswered',
      true,
      [],
    ],
    [
      'a message, a tool, a stop hook, and the timer',
      (s) => s.say().command().add('hook_started', { hook: 1, event: 'stop' }).timeOut(),
      'unanswered',
      true,
      [],
    ],
    ['a gap', (s) => s.skip().complete(), 'unknown', false, []],
  ])('after %s', (_, script, fate, workFollowed, warnings) => {
    const before = which === 'steer' ? started().say('final_answer').steer().add('echo', { input: 2 }) : started();
    const { record } = script(before);
    expect(which === 'steer' ? record.steers[0] : record.prompt).toMatchObject({ fate, workFollowed });
    expect(record.warnings).toEqual(warnings);
  });
});

test('what came before a steer was echoed does not answer it', () => {
  const script = started().wait(1).steer().say('final_answer').add('echo', { input: 2 });
  expect(script.add('tool_returned', { ...EXEC, began: 0 }).timeOut().record).toMatchObject({
    prompt: { fate: 'answered' },
    steers: [{ fate: 'unanswered', workFollowed: false }],
    warnings: [],
  });
});

test('a prompt that the model worked on is never lost, even without its echo', () => {
  expect(new Script().ask().command().timeOut().record.prompt.fate).toBe('unanswered');
});

describe('who began it', () => {
  const after = () => started().say('final_answer').complete();

  test('Codex: no prompt and no timer, until the client sends one in', () => {
    const script = after().add('turn_started', { turn: 'B' }).wait(10);
    expect(script.records[1]).toMatchObject({
      startedBy: 'codex',
      secondsLeft: null,
      phase: 'model',
      prompt: { fate: 'none' },
    });
    expect(script.add('input', { input: 2, via: 'start' }).records[1]!.secondsLeft).toBe(600);
  });

  test('a stop 600 s into a turn that Codex began is no timeout', () => {
    const script = new Script({ shim: 'tap' }).start().say().complete().add('turn_started', { turn: 'B' });
    expect(script.wait(600).stop().records[1]).toMatchObject({ outcome: 'abandoned', sendAgain: [] });
  });

  test('a task, also if its start-up fails, and with its sub-agents', () => {
    const asked = () => new Script().add('prompt', { messages: [], task: true });
    expect(asked().add('startup', { step: 'initialize', request: 1 }).stop().record.startedBy).toBe('task');
    const script = asked().ask(1, 'A', { task: true }).request().awaitSubagent().say().complete().start(2, 'B');
    expect(script.records.map(({ startedBy }) => startedBy)).toEqual(['task', 'task', 'client']);
  });

  test('a compaction that completes owes no reply', () => {
    const script = new Script().ask(1, 'A', { promptless: 'compaction' }).complete();
    expect(script.record).toMatchObject({ startedBy: 'client', prompt: { fate: 'none' }, warnings: [] });
  });

  test('a compaction during a turn replaces it, and is no steer', () => {
    const script = started().add('input', { input: 2, via: 'start', promptless: 'compaction' }).complete('interrupted');
    script.add('turn_started', { turn: 'B' }).complete('completed', { turn: 'B' }).add('turn_started', { turn: 'C' });
    expect(script.records).toMatchObject([
      { steers: [] },
      { startedBy: 'client', prompt: { fate: 'none' } },
      { startedBy: 'codex' },
    ]);
  });
});

describe('warnings', () => {
  const hook = (event: 'userPromptSubmit' | 'sessionStart' | 'stop', status: 'blocked' | 'stopped' | 'failed') =>
    new Script().ask().add('hook_completed', { hook: 1, event, status }).complete().record;

  test('hook_blocked, for a hook that keeps the prompt from the model and no other', () => {
    expect(hook('userPromptSubmit', 'blocked')).toMatchObject({
      prompt: { fate: 'lost' },
      warnings: ['hook_blocked'],
      warningNames: { hook_blocked: ['userPromptSubmit'] },
    });
    expect(hook('sessionStart', 'stopped').warnings).toEqual(['hook_blocked']);
    expect([hook('stop', 'blocked').warnings, hook('userPromptSubmit', 'failed').warnings]).toEqual([
      ['no_reply'],
      ['no_reply'],
    ]);
  });

  const reviewed = (status: 'denied' | 'approved' | 'timed_out') =>
    started().command().add('review_started', { review: 1 }).add('review_completed', { review: 1, status });

  test.each<[string, Script, string[]]>([
    ['a denial, and Codex interrupts', reviewed('denied').complete('interrupted'), ['review_denied']],
    ['a denial, and the user interrupts', reviewed('denied').add('interrupt').complete('interrupted'), []],
    ['a denial, and the turn goes on', reviewed('denied').complete(), []],
    ['an approval, and Codex interrupts', reviewed('approved').complete('interrupted'), []],
    ["Codex's own word", started().complete('interrupted', { detail: 'too_many_denials' }), ['review_denied']],
    ['a timeout', reviewed('timed_out').complete(), ['review_timed_out']],
  ])('of a review: %s', (_, script, warnings) => expect(script.record.warnings).toEqual(warnings));

  test("answer_dropped, when NanoClaw gives its result on a sub-agent's completion", () => {
    const dropped = () =>
      started().awaitSubagent().complete('completed', { thread: 'S', turn: 'SA' }).add('client_result');
    expect(dropped().record.secondsLeft).toBeNull();
    expect(dropped().say('final_answer').complete().record).toMatchObject({
      warnings: ['answer_dropped'],
      prompt: { fate: 'unanswered' },
      sendAgain: [{ advice: 'check_first' }],
    });
    expect(dropped().steer().add('echo', { input: 2 }).say('final_answer').complete().record.steers[0]!.fate).toBe(
      'answered',
    );
  });

  test('a result that follows the turn, or that no sub-agent explains, drops nothing', () => {
    const ended = started().awaitSubagent().complete('completed', { thread: 'S', turn: 'SA' }).say().complete();
    expect(ended.add('client_result').records.flatMap(({ warnings }) => warnings)).toEqual([]);
    expect(started().awaitSubagent().add('client_result').record.warnings).toEqual([]);
  });

  const server = (script: Script, status: 'starting' | 'ready' | 'failed', thread: string | null = 'T') =>
    script.add('mcp_server', { server: 'mail', status, thread: thread ?? undefined });
  const starting = () => server(new Script(), 'starting');

  test.each<[string, Script, string[] | undefined]>([
    ['is still starting', starting().start().output(), ['mail']],
    ['is ready in time', server(starting(), 'ready').start().output(), undefined],
    ['is ready as the log tells of the request', server(starting().start().wait(0.2), 'ready').output(), undefined],
    ['is ready after the request', server(starting().start().wait(2), 'ready').output(), ['mail']],
    ['has failed, on 0.138', server(new Script(), 'failed', null).start().output(), ['mail']],
    ['has failed on another thread', server(started().output(), 'failed', 'U'), undefined],
    ['fails during the turn', server(started().output(), 'failed'), ['mail']],
    ['restarts during the turn', server(server(started().output(), 'starting').wait(2), 'ready'), undefined],
    ['is missing, and code mode too', starting().add('code_mode_unavailable').start().output(), ['mail', 'code mode']],
  ])('tools_missing, if a server %s', (_, script, names) => {
    expect(script.record.warningNames.tools_missing).toEqual(names);
    expect(script.eventsOf('warned')).toHaveLength(names ? 1 : 0);
  });

  test('history_lost, on the first turn after a refused resume and on no other', () => {
    const script = new Script().add('startup', { step: 'thread', request: 1, resume: true });
    script.add('startup_done', { ok: false, request: 1, thread: undefined, cause: 'thread_missing' });
    script.add('startup', { step: 'thread', request: 2 }).add('startup_done', { ok: true, request: 2 });
    script.start().say().complete().start(2, 'B');
    expect(script.records.map(({ warnings }) => warnings)).toEqual([['history_lost'], []]);
  });

  test('rerouted, with the tokens under the model that answered', () => {
    const script = started().respond();
    expect(script.eventsOf('tokens_used')).toEqual([]);
    script.add('rerouted', { model: 'gpt-5.2' }).say().add('tokens', { tokens: TOKENS }).complete().start(2, 'B');
    expect(script.eventsOf('tokens_used')).toMatchObject([{ tokens: TOKENS, turn: { model: 'gpt-5.2' } }]);
    expect(script.records).toMatchObject([{ warningNames: { rerouted: ['gpt-5.5'] } }, { model: 'gpt-5.5' }]);
  });
});

describe('a tool call counts once', () => {
  const steps: Record<string, Step> = {
    C: (s) => s.add('tool_called', EXEC),
    R: (s) => s.add('tool_returned', { ...EXEC, began: 0, failed: false }),
    s: (s) => s.command(),
    c: (s) => s.add('item_completed', { item: 'c1', failed: false }),
  };

  // Capitals are the log's `called` and `returned`, and small letters the item's start and completion on stdout.
  test.each(['CR', 'R', 'sc', 'CRsc', 'CsRc', 'CscR', 'sCRc', 'sCcR', 'scCR', 'Rsc', 'scR'])(
    'in the order %s',
    (order) => {
      const script = order.split('').reduce((done, letter) => steps[letter]!(done), started().respond());
      expect(script.turns[0]!.items).toMatchObject([{ kind: order.includes('s') ? 'command' : 'other', end: 0 }]);
      expect(script.eventsOf('tool_ended').filter(({ again }) => !again)).toMatchObject([{ result: 'ok' }]);
    },
  );

  test('a command whose call has returned goes on in the background', () => {
    const script = steps.R!(steps.s!(steps.C!(started())))
      .say()
      .complete();
    expect(script.eventsOf('tool_ended')).toMatchObject([{ result: 'unfinished' }]);
  });
});

describe('start-ups', () => {
  const asked = (request = 1) =>
    new Script().add('prompt', { messages: [7] }).add('startup', { step: 'thread', request });
  const refused = { ok: false, request: 1, thread: undefined } as const;

  test('a refused start is not erased by the next', () => {
    const script = asked().add('startup_done', refused).add('startup', { step: 'thread', request: 2 });
    script.add('startup_done', { ok: true, request: 2 }).start().wait(6);
    expect(script.records).toMatchObject([
      { outcome: 'failed', cause: 'startup', prompt: { fate: 'none' } },
      { prompt: { messages: [7] }, warnings: [] },
    ]);
  });

  test.each([
    ['auth', 'auth'],
    ['thread_missing', 'thread_missing'],
    ['bad_request', 'startup'],
  ] as const)('one that is refused with %s has the cause %s', (given, cause) => {
    expect(
      asked()
        .add('startup_done', { ...refused, cause: given })
        .stop().record,
    ).toMatchObject({
      cause,
      startupStep: 'thread',
      prompt: { fate: 'lost', messages: [7] },
    });
  });

  test("Codex's reason counts, before its exit or after", () => {
    const exit: Step = (s) => s.add('exit', { spawned: true, code: 1 });
    const reason: Step = (s) => s.add('startup_error', { detail: 'database_locked' });
    for (const script of [exit(reason(asked())), reason(exit(asked()))])
      expect(script.add('closed').record).toMatchObject({ outcome: 'crashed', causeDetail: 'database_locked' });
  });

  test('one that could not be spawned says so, whatever the client had sent', () => {
    expect(asked().add('exit', { spawned: false }).add('closed').records).toMatchObject([{ startupStep: 'spawn' }]);
  });

  test('one that may have been told of keeps its record, and is no turn', () => {
    const up: Step = (s) => s.add('startup_done', { ok: true, request: 1 });
    const behind = (seconds: number) =>
      up(
        asked()
          .add('follow_up', { followUp: 1, messages: [8] })
          .wait(seconds),
      );
    const stalled = up(asked().wait(310));
    expect(stalled.records).toMatchObject([
      { outcome: 'completed', durationSeconds: 310, stalls: [{ recovered: true }] },
    ]);
    expect(stalled.types).toEqual(['turn_began', 'stall_began', 'stall_ended', 'startup_succeeded']);
    expect([up(asked().wait(200)), behind(1), behind(130)].map(({ records }) => records.length)).toEqual([0, 0, 1]);
    expect(behind(130).start().records[1]!.steers).toMatchObject([{ messages: [8] }]);
  });
});

test("Codex's variant on stdout outranks the log's status, unless that answered an upgrade", () => {
  const causeAfter = (upgrade: boolean) => {
    const script = started().add('request_failed', { cause: 'server_error', status: 502, upgrade });
    return script.add('error', { cause: 'overloaded', willRetry: true }).stop().record;
  };
  expect(causeAfter(false)).toMatchObject({ cause: 'overloaded', httpStatus: 502, onUpgrade: false });
  expect(causeAfter(true)).toMatchObject({ cause: 'server_error', httpStatus: 502, onUpgrade: true });
});
