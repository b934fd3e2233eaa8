import { describe, expect, test } from 'vitest';
import { weightOf } from '../../../src/core/turns/limits.js';
import { Script, TOKENS } from '../../support/script.js';

const started = () => new Script().start();
const call = (item: string) => ({ item, kind: 'command', name: 'exec' }) as const;
const returned = (script: Script, item: string, began = 0) =>
  script.add('tool_returned', { ...call(item), began, failed: false });
const ends = (script: Script) => script.turns[0]!.items.map(({ id, end }) => [id, end]);

test('of tools that run side by side, each ends by its own report', () => {
  const onStdout = started().command('a').command('b').wait(1).add('item_completed', { item: 'a', failed: false });
  const inLog = returned(started().add('tool_called', call('a')).add('tool_called', call('b')).wait(1), 'a');
  for (const script of [onStdout, inLog])
    expect(ends(script)).toEqual([
      ['a', 1000],
      ['b', undefined],
    ]);
});

test.each<[string, Script, number]>([
  ['a call in the log, and another on stdout', started().add('tool_called', call('a')).command('b'), 2],
  ['an id that is used twice on stdout', started().command('a').command('a'), 2],
  [
    'an id that is used twice in the log',
    returned(started().add('tool_called', call('a')), 'a').add('tool_called', call('a')),
    2,
  ],
  ['a call that is logged after the end', started().complete().add('tool_called', call('a')), 0],
  [
    'a hook and a review',
    started().add('hook_started', { hook: 1, event: 'stop' }).add('review_started', { review: 1 }),
    0,
  ],
])('the tool calls in %s', (_, script, count) => expect(script.record.toolCalls).toBe(count));

test('a call that is logged only as it returns is dated by its start, and is no reply to a later steer', () => {
  const script = returned(started().wait(10).steer().add('echo', { input: 2 }), 'a', 4000);
  expect(script.turns[0]!.items).toMatchObject([{ start: 4000, end: 10_000 }]);
  expect(script.record).toMatchObject({ prompt: { workFollowed: true }, steers: [{ workFollowed: false }] });
});

test.each<[string, Script, string]>([
  [
    'a hook ends that has the number of a review',
    started()
      .add('hook_started', { hook: 1, event: 'stop' })
      .add('review_started', { review: 1 })
      .add('hook_completed', { hook: 1, event: 'stop', status: 'completed' }),
    'review',
  ],
  [
    'a request follows a review that never ended',
    started().add('review_started', { review: 1 }).wait(2).request(),
    'model',
  ],
  [
    'a request is logged late, just after a hook began',
    started().wait(5).add('hook_started', { hook: 1, event: 'stop' }).request(),
    'hook',
  ],
  ['a safety check is said twice, and output comes', started().add('safety_check').command().respond(), 'tool'],
  ['a request fails while a command is open', started().command().fail(), 'model'],
  ['a request fails after a command began', started().respond().request().command().fail(), 'model'],
])('the wait when %s', (_, script, phase) => expect(script.record.phase).toBe(phase));

test('a wait for a sub-agent that ends in the log alone is progress', () => {
  const wait = { item: 'w', kind: 'subagent', name: 'wait_agent' } as const;
  const script = started().respond().add('tool_called', wait).wait(100);
  expect(script.record.phase).toBe('subagent');
  expect(script.add('tool_returned', { ...wait, began: 0, failed: false }).record.silenceSeconds).toBe(0);
});

test('output that was held back is dated by when it came, and ends the silence with its last', () => {
  const { record } = started().wait(10).wait(1).output({ first: 10_200, last: 10_700, model: 10_200 });
  expect(record).toMatchObject({ timeToFirstOutputSeconds: 10.2, longestSilenceSeconds: 10.2, silenceSeconds: 0.3 });
});

test('the time to an acknowledgement runs from the request, and a frame is dated by when it came', () => {
  const script = new Script()
    .ask()
    .wait(2)
    .request()
    .wait(0.5)
    .add('acknowledged')
    .wait(7.5)
    .add('frame', { at: 6000 });
  expect(script.record).toMatchObject({ timeToAckSeconds: 0.5, lastFrameSeconds: 4 });
});

describe('memory', () => {
  test('a turn that outgrows its room says so, and a turn with no room is counted', () => {
    const script = started();
    script.run.room = 2;
    const before = weightOf(script.run);
    script.command('a').command('b').command('c').fail().add('error', { cause: 'auth', willRetry: true });
    expect(script.record).toMatchObject({ toolCalls: 2, incomplete: true });
    expect([weightOf(script.run) - before, script.run.refused]).toEqual([2, 3]);
    expect(script.complete().add('turn_started', { turn: 'B' }).records).toHaveLength(1);
    expect([script.run.refused, started().record.incomplete]).toEqual([4, false]);
  });

  test('a burst of turns leaves only the last few, and time leaves only the latest', () => {
    const script = new Script();
    for (let input = 1; input <= 40; input++)
      script.ask(input, `t${input}`).complete('completed', { turn: `t${input}` });
    expect(script.run.turns.size).toBe(16);
    expect([...script.wait(10).run.turns.keys()]).toEqual([40]);
  });

  test('idle threads are forgotten, and one with a turn is not', () => {
    const script = started();
    for (let index = 0; index < 600; index++) script.add('warmup', { thread: `idle${index}`, done: true });
    expect(script.run.threads.size).toBeLessThan(520);
    expect(script.complete().record.outcome).toBe('completed');
  });
});

test('each report of tokens gives only what it adds', () => {
  const script = started().add('tokens', { tokens: TOKENS }).add('tokens', { tokens: TOKENS });
  expect(script.eventsOf('tokens_used').map(({ tokens }) => tokens)).toEqual([TOKENS, TOKENS]);
});

test('a warning is given once with all its names, and does not hide another', () => {
  const failed = (server: string) => ({ server, status: 'failed' }) as const;
  const script = started().output().add('mcp_server', failed('mail')).add('mcp_server', failed('files'));
  script.add('review_completed', { review: 1, status: 'timed_out' }).complete();
  expect(script.eventsOf('warned').map(({ warning }) => warning.kind)).toEqual([
    'tools_missing',
    'review_timed_out',
    'no_reply',
  ]);
  expect(script.record.warningNames).toEqual({ tools_missing: ['mail', 'files'] });
});

test.each<[string, Script]>([
  ['fails on another thread', new Script().add('mcp_server', { thread: 'U', status: 'failed' }).start()],
  ['was never missing', started().wait(2).add('mcp_server', { status: 'ready' })],
  [
    'is ready just after a late request',
    new Script().add('mcp_server', { status: 'starting' }).wait(5).start().add('mcp_server', { status: 'ready' }),
  ],
  [
    'fails and is back before the request',
    new Script().ask().add('mcp_server', { status: 'failed' }).add('mcp_server', { status: 'ready' }),
  ],
])('no tools are missing if a server %s', (_, script) => expect(script.output().record.warnings).toEqual([]));

test("a command that failed is no reviewer's denial", () => {
  const script = started().command().add('item_completed', { item: 'c1', failed: true }).complete('interrupted');
  expect(script.record.warnings).toEqual([]);
});

test("a compaction's request can be seen to be dead", () => {
  const script = started()
    .respond()
    .add('item_started', { item: 'k', kind: 'compaction', name: 'compaction' })
    .request();
  expect(script.record).toMatchObject({ phase: 'compaction', acknowledged: false });
});
