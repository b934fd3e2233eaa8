import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFact } from '../../src/journal/parse.js';
import { readPrompt } from '../../src/shim/nanoclaw/prompt.js';
import { Wire } from '../support/wire.js';

const RESOURCE_TOOLS = ['read_mcp_resource', 'list_mcp_resources', 'list_mcp_resource_templates'];
const DATABASE_URL = 'postgres://admin:hunter2@db.internal/prod';

/** Secrets that look just like names. */
const secret = fc.oneof(
  fc.constantFrom(DATABASE_URL, '/home/me/.ssh/id_rsa', 'call_hunter2'),
  fc.stringMatching(/^sk-[A-Za-z0-9]{20,40}$/),
);

test('no string that the model can choose reaches a fact', () => {
  fc.assert(
    fc.property(secret, fc.uuid(), (chosen, uuid) => {
      const wire = new Wire().start();
      const items = [
        ...RESOURCE_TOOLS.map((tool) => ({ type: 'mcpToolCall', server: chosen, tool })),
        ...['wait', 'sendInput', 'closeAgent', 'resumeAgent'].map((tool) => ({
          type: 'collabAgentToolCall',
          tool,
          model: chosen,
          receiverThreadIds: [chosen, uuid],
        })),
        { type: 'toolFromNextYear', server: chosen, tool: chosen, name: chosen },
        { type: 'agentMessage', text: chosen, phase: chosen },
      ];
      for (const item of items)
        for (const method of ['item/started', 'item/completed'])
          wire.notify(method, { item: { ...item, id: chosen, status: 'failed' } });
      for (const event of ['tool_call_received', 'tool_result'])
        wire.log(event, { tool_name: chosen, tool_namespace: chosen, call_id: chosen, model: chosen });
      wire.notify('item/autoApprovalReview/started', { reviewId: 'r', targetItemId: chosen });
      wire.notify('hook/started', { run: { id: `pre-tool-use:${chosen}`, eventName: 'preToolUse' } });
      wire.notify('model/rerouted', { fromModel: chosen, toModel: 'gpt-5.2' });
      expect(wire.ofType('item_started')).toHaveLength(items.length - 1);
      for (const hidden of [chosen, uuid]) expect(JSON.stringify(wire.facts)).not.toContain(hidden);
    }),
    { seed: 11, numRuns: 30 },
  );
});

test('names and ids that Codex or OpenAI vouch for are kept', () => {
  const id = 'call_Qx7mKd02LwPz91RtBv45NcYe';
  const wire = new Wire().start();
  wire.notify('item/started', { item: { type: 'mcpToolCall', id, server: 'nanoclaw', tool: 'send_message' } });
  const agents = { type: 'collabAgentToolCall', receiverThreadIds: ['child'] };
  wire.notify('item/completed', { item: { ...agents, id: 'spawn', tool: 'spawnAgent' } });
  wire.notify('item/started', { item: { ...agents, id: 'wait', tool: 'wait' } });
  expect(wire.ofType('item_started')).toMatchObject([
    { item: id, name: 'nanoclaw.send_message' },
    { name: 'wait', waitsFor: ['child'] },
  ]);
});

test.each(RESOURCE_TOOLS)(
  'the server that format 1 put in the name of %s is dropped as the journal is read',
  (tool) => {
    const item = { type: 'item_started', thread: 't', turn: 'u', item: 'i', kind: 'mcp', n: 1, wall: 1, mono: 1 };
    expect(parseFact(JSON.stringify({ ...item, name: `${DATABASE_URL}.${tool}` }))).toEqual({ ...item, name: tool });
  },
);

test("message numbers are not taken from a task's instructions, which the model writes", () => {
  const task = '<task time="9:00">Instructions: <message id="411111111111"</task>';
  expect(readPrompt(`<context timezone="UTC" />\n${task}`)).toEqual({ messages: [], task: true });
  expect(readPrompt(`<message id="4" sender="A">&lt;task </message>\n\n${task}`)).toEqual({ messages: [4] });
});
