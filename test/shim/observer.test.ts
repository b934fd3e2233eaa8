import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseFact } from '../../src/journal/parse.js';
import { rowsOf } from '../support/recordings.js';
import { IDS, input, THREAD, TURN, Wire } from '../support/wire.js';

describe('progress', () => {
  test('is one fact a second however fast deltas come, and the last time is kept', () => {
    const wire = new Wire().start();
    for (let delta = 0; delta < 1000; delta++) wire.wait(0.01).delta();
    wire.wait(50);
    expect(wire.ofType('progress').length).toBeLessThanOrEqual(11);
    expect(wire.record).toMatchObject({ silenceSeconds: 50, timeToFirstOutputSeconds: 0.01 });
  });

  test('of two threads whose deltas alternate goes to each', () => {
    const other = { threadId: 'other-thread', turnId: 'other-turn' };
    const wire = new Wire().start().notify('turn/started', other);
    wire.wait(3).delta().delta(other).delta().wait(4).delta(other).wait(1);
    expect(wire.records.map(({ silenceSeconds }) => silenceSeconds)).toEqual([5, 1]);
  });

  test('is not an echo, a retry, a warning, usage, a rate limit or a hook', () => {
    const wire = new Wire().start().wait(10).steer('more').reply({ turnId: TURN }).echo('more');
    wire.error('Reconnecting... 2/5', true).notify('warning', { message: 'hm' }).notify('hook/started');
    wire.notify('thread/tokenUsage/updated', { tokenUsage: { total: { inputTokens: 5 }, last: { inputTokens: 5 } } });
    wire.notify('account/rateLimits/updated', { rateLimits: { primary: { usedPercent: 1 } } });
    expect(wire.record.silenceSeconds).toBe(10);
  });
});

test('heartbeats come every 5 s while a turn is open, and stop when it ends', () => {
  const wire = new Wire().start().wait(21);
  expect(wire.ofType('heartbeat').map(({ mono }) => mono)).toEqual([5000, 10_000, 15_000, 20_000]);
  wire.complete().wait(60);
  expect(wire.ofType('heartbeat')).toHaveLength(4);
  expect(wire.observer.needsTicks).toBe(false);
});

test('usage that Codex repeats is counted once', () => {
  const usage = (total: number) => ({
    tokenUsage: { total: { inputTokens: total }, last: { inputTokens: 100, outputTokens: 7 } },
  });
  const wire = new Wire().notify('thread/tokenUsage/updated', { ...usage(500), turnId: 'before-the-resume' }).start();
  for (const total of [500, 600, 600, 700]) wire.notify('thread/tokenUsage/updated', usage(total));
  expect(wire.record.tokens).toMatchObject({ input: 200, output: 14 });
});

test("a reply to Codex's request is not taken for the reply to the client's request with the same id", () => {
  const wire = new Wire().start().steer('more');
  wire.send('stdout', { id: 2, method: 'item/commandExecution/requestApproval', params: IDS });
  expect(wire.record.phase).toBe('client');
  wire.send('stdin', { id: 2, result: {} }).refuse();
  expect(wire.record).toMatchObject({ phase: 'model', steers: [{ fate: 'rejected' }] });
});

test('a lost steer does not claim the echo of the same text when it is sent again', () => {
  const wire = new Wire().start().steer('again').reply({ turnId: TURN }).complete('interrupted');
  wire
    .start('prompt', 'second')
    .steer('again')
    .reply({ turnId: 'second' })
    .echo('again', 'second')
    .answer('final_answer', { turnId: 'second' });
  expect(wire.complete('completed', 'second').records.map(({ steers }) => steers[0]!.fate)).toEqual([
    'lost',
    'answered',
  ]);
});

test('huge lines derail nothing: a steer is matched to its echo, and a tool completes', () => {
  const huge = `"\\\n`.repeat(1_000_000);
  const wire = new Wire().start().steer(huge).reply({ turnId: TURN }).echo(huge);
  wire.notify('item/started', { item: { type: 'commandExecution', id: 'c' } });
  wire.send('stdout', {
    method: 'item/completed',
    params: { item: { type: 'commandExecution', id: 'c', aggregatedOutput: huge }, ...IDS },
  });
  expect(wire.record.phase).toBe('model');
  expect(wire.complete().record.steers[0]!.fate).toBe('answered');
});

test('banners, escapes, CRLF and things from a later Codex derail nothing', () => {
  const wire = new Wire().start();
  wire.observer.read('stdout', Buffer.from('Welcome!\n\n[1,2]\nnull\n{"broken\n'));
  wire.observer.read('stderr', Buffer.from('thread main panicked at response.completed\n'));
  wire
    .notify('turn/teleported')
    .notify('item/started', { item: { type: 'quantumTool', id: 'q', status: 'inProgress' } });
  expect(wire.record).toMatchObject({ outcome: 'open', phase: 'tool', toolCalls: 1, logAvailable: false });
  const completed = JSON.stringify({
    method: 'turn/completed',
    params: { threadId: THREAD, turn: { id: TURN, status: 'completed', note: '\u2028' } },
  });
  wire.observer.read('stdout', Buffer.from(`\u001b[0m${completed}\r\n`));
  expect(wire.record.outcome).toBe('completed');
});

test('prose in the place of an id or a name is dropped', () => {
  const wire = new Wire()
    .request('turn/start', { threadId: THREAD, model: 'MARK_ a sentence', input: input('x') })
    .reply({ turn: { id: TURN } });
  wire.notify('item/started', {
    item: { type: 'mcpToolCall', id: 'MARK_ x\n', server: 'mail', tool: 'MARK_ send it' },
  });
  expect(JSON.stringify(wire.facts)).not.toContain('MARK_');
  expect(wire.ofType('item_started')).toMatchObject([{ name: 'mcpToolCall', item: 'item-1' }]);
});

test('fuzz: whatever is on the wire, the shim does not throw, and writes only valid facts with no content', () => {
  const rows = [
    '0.177.4/subagent',
    '0.155.1/upgrade-405',
    '0.155.1/steer-d-fails',
    '0.155.1/approval-unanswered',
  ].flatMap(rowsOf);
  const lines = rows.filter(({ data }) => typeof data === 'string');
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('MARK_ some prose', '1e999', '', -1, 1e300, 0.5, 'constructor', '__proto__'),
  );
  const edit = fc.record({
    line: fc.nat(lines.length - 1),
    field: fc.nat(25),
    junk,
    cut: fc.option(fc.nat(400), { freq: 2 }),
    bytes: fc.uint8Array(),
  });
  fc.assert(
    fc.property(fc.array(edit, { minLength: 20, maxLength: 60 }), (edits) => {
      const wire = new Wire();
      for (const [index, { ch, data }] of lines.entries()) {
        const change = edits.find(({ line }) => line === index);
        let field = 0;
        const text = change
          ? JSON.stringify(JSON.parse(data as string, (_, value) => (field++ === change.field ? change.junk : value)))
          : (data as string);
        const damaged =
          change?.cut && change.cut % 3 === 0
            ? Buffer.concat([Buffer.from(text.slice(0, change.cut)), change.bytes])
            : Buffer.from(text);
        wire.wait(0.05).observer.read(ch as 'stdin', Buffer.concat([damaged, Buffer.from('\n')]));
      }
      const written = wire.stop().facts.map((fact) => JSON.stringify(fact));
      expect(written.filter((line) => !parseFact(line))).toEqual([]);
      expect(written.join()).not.toContain('MARK_');
      expect(wire.records.map(({ outcome }) => outcome)).not.toContain('open');
    }),
    { seed: 3, numRuns: 300 },
  );
});
