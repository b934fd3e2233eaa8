import { expect, test } from 'vitest';
import type { Fact } from '../../../src/journal/facts.js';
import { Machine } from '../../../src/shim/rescue/machine.js';
import { Sight } from '../../../src/shim/rescue/sight.js';

const round = [{ type: 'request' }, { type: 'response' }];
const tool = (kind: string, item = kind) => ({ type: 'item_started', item, kind });
const hook = { type: 'hook_started', hook: 1 };
const inBackground = [...round, tool('command', 'server'), ...round];

test.each<[string, object[], boolean]>([
  ['the model', [...inBackground, { type: 'request' }], false],
  ['a hook', [...inBackground, hook], false],
  ['a review', [...inBackground, tool('command'), { type: 'review_started', review: 1 }], false],
  ['another tool', [...inBackground, tool('mcp')], false],
  ['that command', inBackground, true],
  ['a new command', [...inBackground, tool('mcp'), tool('command')], true],
  ['a tool, with no command in the background', [...round, tool('mcp')], true],
  ['that command, after a hook', [...inBackground, hook, { type: 'hook_completed', hook: 1 }], true],
  ['that command, after a hook whose end was missed', [...inBackground, hook, ...round], true],
  ['that command, beside the hook of a sub-agent', [...inBackground, { ...hook, thread: 'S' }], true],
])("whether a tool's output is progress while the turn waits for %s", (_, facts, isProgress) => {
  const sight = new Sight(Object.assign(new Machine(() => {}), { thread: 'T' }));
  const read = (fact: object) => sight.read({ thread: 'T', ...fact } as Fact);
  for (const fact of [{ type: 'log' }, { type: 'turn_started' }, ...facts]) read(fact);
  sight.progressAt = -1;
  read({ type: 'progress' });
  expect(sight.progressAt > -1).toBe(isProgress);
});
