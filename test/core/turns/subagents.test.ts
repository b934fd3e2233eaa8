import { expect, test } from 'vitest';
import { Script } from '../../support/script.js';

const ids = (thread: string) => ({ thread, turn: `${thread}A` });
const begin = (script: Script, thread: string) => script.add('turn_started', ids(thread));
const started = () => new Script().start();
const parents = (script: Script) => script.records.map(({ parentId }) => parentId);

test.each<[string, Script, (string | null)[]]>([
  [
    'before it starts',
    begin(begin(started(), 'S').add('subagent', { ...ids('S'), child: 'U' }), 'U'),
    [null, 'A', 'SA'],
  ],
  [
    'after it starts',
    begin(begin(started(), 'S'), 'U').add('subagent', { ...ids('S'), child: 'U' }),
    [null, 'A', 'SA'],
  ],
  [
    'and then by another, while the first is running',
    begin(begin(started().add('subagent', { child: 'U' }), 'S'), 'U').add('subagent', { ...ids('S'), child: 'U' }),
    [null, 'A', 'A'],
  ],
  [
    'by a turn that is younger',
    begin(begin(started(), 'S'), 'U').add('subagent', { ...ids('U'), child: 'S' }),
    [null, 'A', 'A'],
  ],
])('the parent of a sub-agent that is named %s', (_, script, expected) => expect(parents(script)).toEqual(expected));

test("a sub-agent has its parent's model, and no timer even if the client writes to it", () => {
  const script = begin(started(), 'S').add('input', { input: 2, via: 'start', thread: 'S' });
  expect(script.records[1]).toMatchObject({ model: 'gpt-5.5', secondsLeft: null });
});

test('a parent that waits for one sub-agent has neither the progress nor the faults of another', () => {
  const script = begin(started().awaitSubagent(), 'U')
    .request('U')
    .wait(100)
    .output(ids('U'))
    .fail('auth', 'U')
    .wait(500);
  expect(script.timeOut().record).toMatchObject({
    silenceSeconds: 600,
    cause: 'silence',
    timeToFirstFaultSeconds: 600,
  });
});

test('a parent is still waiting for its sub-agent while a command runs in the background', () => {
  const script = started().command().awaitSubagent().fail('auth', 'S').timeOut();
  expect(script.record).toMatchObject({ phase: 'subagent', cause: 'auth' });
});

test("a sub-agent's retry is its parent's once, and is not its own sub-agent's retry", () => {
  const script = started()
    .awaitSubagent()
    .add('error', { ...ids('S'), cause: 'overloaded', willRetry: true })
    .wait(5);
  expect(script.records.map(({ retries, subagentRetries }) => [retries.length, subagentRetries.length])).toEqual([
    [0, 1],
    [1, 0],
  ]);
});

test('no more than 64 sub-agents are followed at once', () => {
  const script = started();
  for (let index = 0; index < 66; index++) begin(script, `S${index}`);
  expect([script.turns.length, script.run.refused]).toEqual([65, 2]);
});

test('a turn that Codex began has no client to drop its answer', () => {
  const script = begin(started().complete().add('turn_started', { turn: 'B' }), 'S').complete('completed', ids('S'));
  expect(script.add('client_result').records[1]!.warnings).toEqual([]);
});
