import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { factsOf, recordsOf, rowsOf } from '../../support/recordings.js';
import { Script, TOKENS } from '../../support/script.js';

// Cases that differ from a reported one in a single respect, such as the order of Codex's two streams.

const started = () => new Script().start();
const wordsOf = ({ record }: Script) => Object.values(diagnose(record)).flat().join(' ');
const STOP_HOOK = { hook: 1, event: 'stop' } as const;

describe('a safety check', () => {
  test('holds the turn also when the log of its request comes after it', () => {
    const rows = rowsOf('reported/safety-hold-a').map((row) => (row.ch === 'stderr' ? { ...row, t: row.t + 10 } : row));
    const [record] = recordsOf(factsOf(rows.sort((a, b) => a.t - b.t)));
    expect(record).toMatchObject({ phase: 'safety_check', stalls: [{ phase: 'safety_check' }] });
  });

  test('is still what is blamed once it has outlasted an idle timeout', () => {
    const held = () => started().add('safety_check').wait(300).fail();
    for (const script of [held().request().add('safety_check').wait(300).timeOut(), held().stop()]) {
      expect(wordsOf(script)).toMatch(/^Silent for \d+ s waiting for OpenAI's safety check/);
      expect(wordsOf(script)).not.toContain('status page');
    }
  });
});

test("usage that trails the next response does not turn a tool's wait into the model's", () => {
  const script = started().respond().request().respond().add('tokens', { tokens: TOKENS });
  expect(script.wait(600).timeOut().record).toMatchObject({ phase: 'tool', stalls: [{ phase: 'tool' }] });
});

test.each([
  ['hides no MCP call that hangs', { kind: 'mcp', name: 'notes.search' }, 'silence'],
  ['is progress while the model polls it', { kind: 'command', name: 'write_stdin' }, 'busy'],
] as const)('a command that prints in the background %s', (_, tool, cause) => {
  const script = started().command().respond().wait(1).request().respond();
  script.add('tool_called', { item: 'c2', ...tool }).wait(599, (s) => s.toolOutput());
  expect(script.timeOut().record).toMatchObject({ phase: 'tool', cause });
});

describe('commentary', () => {
  test('alone is no answer, although it went out', () => {
    const script = started().say('commentary').add('hook_started', STOP_HOOK).complete();
    expect(script.record).toMatchObject({
      prompt: { fate: 'unanswered' },
      sendAgain: [{ advice: 'check_first' }],
      warnings: [],
    });
    expect(wordsOf(script)).toContain('only commentary');
  });

  test('beside a tool call is one', () => {
    const script = started().command().say('commentary').complete();
    expect(script.record.prompt.fate).toBe('answered');
    expect(wordsOf(script)).not.toContain('commentary');
  });
});

describe('a stop hook that sends the model back to work', () => {
  const sentBack = () =>
    started()
      .say('final_answer')
      .respond()
      .add('hook_started', STOP_HOOK)
      .add('hook_completed', { ...STOP_HOOK, status: 'blocked' })
      .request();

  test('leaves the work not done', () => {
    const script = sentBack().wait(400);
    expect(script.record.finalAnswerCame).toBe(false);
    expect(script.timeOut().record).toMatchObject({ prompt: { fate: 'answered' }, warnings: [] });
  });

  test('makes the output of its tools progress again', () => {
    const script = sentBack().command().respond();
    expect(script.wait(600, (s) => s.toolOutput()).timeOut().record).toMatchObject({ cause: 'busy', stalls: [] });
  });

  test('is satisfied by the next final message', () => {
    expect(sentBack().say('final_answer').wait(600).timeOut().record.warnings).toEqual(['never_closed']);
  });
});

test('a second reroute to the same model does not name it as the one that was asked for', () => {
  const script = started().add('rerouted', { model: 'gpt-5.2' }).add('rerouted', { model: 'gpt-5.2' });
  expect(script.record.warningNames).toEqual({ rerouted: ['gpt-5.5'] });
});

describe("a sub-agent's tokens count under its own model", () => {
  const spawned = (s: Script) => s.add('subagent', { child: 'S', model: 'gpt-5.4-mini' });
  const began = (s: Script) => s.add('turn_started', { thread: 'S', turn: 'SA' });

  test.each([
    ['if it is named first', () => began(spawned(started()))],
    ['if it begins first', () => spawned(began(started()))],
  ])('%s', (_, script) => {
    expect(script().records.map(({ model }) => model)).toEqual(['gpt-5.5', 'gpt-5.4-mini']);
  });

  test('which the shim takes only from a spawn that Codex has carried out', () => {
    const spawn = (status: string, model: string) => {
      const item = {
        type: 'collabAgentToolCall',
        tool: 'spawnAgent',
        id: 'c',
        status,
        model,
        receiverThreadIds: ['S'],
      };
      const method = status === 'inProgress' ? 'item/started' : 'item/completed';
      return { t: 0, ch: 'stdout', data: JSON.stringify({ method, params: { threadId: 'T', turnId: 'A', item } }) };
    };
    const facts = factsOf([spawn('inProgress', 'MARK_A'), spawn('failed', 'MARK_B'), spawn('completed', 'gpt-5.2')]);
    expect(facts.flatMap((fact) => (fact.type === 'subagent' && fact.model) || [])).toEqual(['gpt-5.2']);
  });
});

test('a thread begun long after a refused resume has lost no history', () => {
  const warningsAfter = (seconds: number) => {
    const script = new Script().add('startup', { step: 'thread', request: 1, resume: true });
    script.add('startup_done', { ok: false, request: 1, thread: undefined }).wait(seconds);
    script.add('startup', { step: 'thread', request: 2 }).add('startup_done', { ok: true, request: 2 });
    return script.start().records.at(-1)!.warnings;
  };
  expect([warningsAfter(0), warningsAfter(3600)]).toEqual([['history_lost'], []]);
});

describe('the words', () => {
  test('for a final answer whose stream stays open do not advise a restart', () => {
    expect(diagnose(started().say('final_answer').wait(400).record).nextStep).toMatch(/^The answer is complete/);
  });

  test("for a sub-agent's silent model name that wait", () => {
    const words = wordsOf(new Script({ frames: false }).start().awaitSubagent().wait(600).timeOut());
    expect(words).toContain('its sub-agent got nothing from the model');
    expect(words).not.toContain('nothing shows why');
  });

  test('for a resume that was refused do not advise resuming', () => {
    const script = new Script().add('startup', { step: 'thread', request: 1, resume: true });
    script.add('startup_done', { ok: false, request: 1, thread: undefined, cause: 'thread_missing' }).stop();
    expect(wordsOf(script)).toMatch(/could not be resumed.*Start a new thread/);
    expect(wordsOf(script)).not.toContain('Resume the thread');
  });

  test('for a stop with no error do not send the operator to look for one', () => {
    expect(wordsOf(started().wait(10).stop())).not.toContain('"Error:"');
  });

  test('name a compaction that the client stopped at its first error', () => {
    const script = started().add('item_started', { item: 'k', kind: 'compaction', name: 'k' });
    script.add('error', { cause: 'disconnected', willRetry: true }).stop();
    expect(wordsOf(script)).toMatch(/compaction of the conversation failed, because.*until a new thread/);
  });

  test('do not advise compacting when the compaction is what did not fit', () => {
    const script = started().add('item_started', { item: 'k', kind: 'compaction', name: 'k' });
    expect(wordsOf(script.complete('failed', { cause: 'context_window' }))).not.toContain('Compact the');
  });
});
