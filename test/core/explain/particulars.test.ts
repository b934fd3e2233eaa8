import { expect, test } from 'vitest';
import { acknowledgementWords, originOf, outcomeWord, particularsOf } from '../../../src/core/explain/particulars.js';
import type { TurnRecord } from '../../../src/core/turns/record.js';
import { recordWith } from '../../support/records.js';

type Changes = Partial<TurnRecord>;
const particulars = (changes: Changes) => Object.fromEntries(particularsOf(recordWith(changes)));

test.each<[Changes, string | undefined, string]>([
  [{}, undefined, 'NanoClaw'],
  [{ client: null }, undefined, 'the client'],
  [{ parentId: 'P', task: 'backup' }, 'sub-agent', 'its parent turn'],
  [{ startupStep: 'thread' }, 'start-up', 'NanoClaw'],
  [{ startedBy: 'task', task: 'backup' }, 'task backup', 'the scheduled task backup'],
  [{ startedBy: 'task' }, 'task', 'a scheduled task'],
  [{ startedBy: 'codex' }, 'begun by Codex', 'Codex itself'],
])('%j has the origin %s, and was started by %s', (changes, origin, startedBy) => {
  expect([originOf(recordWith(changes)), particulars(changes)['Started by']]).toEqual([origin, startedBy]);
});

test('only a start-up that completed is called recovered', () => {
  const records: Changes[] = [
    { outcome: 'completed', startupStep: 'thread' },
    { outcome: 'failed', startupStep: 'thread' },
    { outcome: 'completed' },
  ];
  expect(records.map(recordWith).map(outcomeWord)).toEqual(['recovered', 'failed', 'completed']);
});

test.each<[Changes, string]>([
  [{}, ''],
  [{ acknowledged: false }, 'latest request no'],
  [{ acknowledged: true }, 'latest request yes'],
  [
    { acknowledged: true, timeToAckSeconds: 0.5, lastFrameSeconds: 40 },
    'first request after 0.5 s; latest request yes, then quiet for 40 s',
  ],
])('the acknowledgement of %j is "%s"', (changes, words) =>
  expect(acknowledgementWords(recordWith(changes))).toBe(words),
);

test('particulars that do not apply are left out', () => {
  const plain = { 'Started by': 'NanoClaw', Model: 'gpt-5.5', Transport: 'WebSocket' };
  expect(particulars({})).toEqual(plain);
  expect(
    particulars({
      startupStep: 'initialize',
      rescues: [{ kind: 'reconnected', atSeconds: 60 }],
      toolCalls: 1200,
      tokens: { input: 1_234_567, cached: 1000, output: 1_234_567, reasoning: 999 },
    }),
  ).toEqual({
    ...plain,
    'Start-up step': 'the first handshake',
    Rescues: 'reconnected at 60 s',
    'Tool calls': '1,200',
    Tokens: '1,234,567 in (1,000 cached), 1,234,567 out (999 reasoning)',
  });
});
