import { expect, test } from 'vitest';
import { turnReport, turnTable } from '../../src/cli/terminal.js';
import { WARNINGS } from '../../src/core/turns/turn.js';
import { CAUSES } from '../../src/journal/format.js';
import { traceOf } from '../../src/outputs/tracing/trace.js';
import { runbookFor } from '../../src/server/pages/turn/runbook.js';
import { eventfulTurn } from '../support/eventful-turn.js';
import { Harness } from '../support/harness.js';
import { visit } from '../support/html.js';

async function eventful() {
  const harness = new Harness();
  await harness.load((journal) => journal.start().complete());
  const { turn } = await harness.load(eventfulTurn);
  await harness.pass(6);
  return { harness, turn, app: await harness.app() };
}

test('who began a turn, its connection, its warnings and its rescues are on its page and in the terminal', async () => {
  const { harness, turn, app } = await eventful();
  const { lookup } = harness.service;
  const found = lookup.find(turn);
  const page = await visit(app, `/turns/${turn}`);
  const report = turnReport(found.record, traceOf(lookup.withSubagents(found))).replace(/ +/g, ' ');
  for (const line of [
    'Started by a scheduled task',
    'Model gpt-5.2',
    'Transport WebSocket',
    'Acknowledged first request after 0.5 s',
    'Warnings rerouted',
    'Rescues retry_waited at 2.0 s',
  ]) {
    expect(page.text).toContain(line);
    expect(report).toContain(line.charAt(0).toLowerCase() + line.slice(1));
  }
  expect(page.html).toContain('runbooks#warning-rerouted');
});

test('the tables mark them too, explain the warning, and filter by them', async () => {
  const { harness, turn, app } = await eventful();
  const table = (await visit(app, '/')).section('turns');
  expect(table).toMatch(/family task completed .* rerouted 1 rescue .* rerouted OpenAI rerouted the turn/);
  expect(turnTable(harness.records())).toMatch(/family \(task\) +completed .* rerouted rescue:retry_waited$/m);
  for (const query of ['warning=Rerouted', 'model=GPT-5.2', 'model=gpt-5.2&version=v0.155.1&transport=WebSocket']) {
    expect((await visit(app, `/?${query}`)).listed).toEqual([turn]);
    expect((await app.inject(`/api/turns?${query}`)).headers['x-total-count']).toBe('1');
  }
});

test('every runbook that a turn can link to is on the page of runbooks, which shows no markup as text', async () => {
  const { harness, turn, app } = await eventful();
  const record = { ...harness.service.lookup.find(turn).record, warnings: [] };
  const silent = { ...record, outcome: 'open' as const, silenceSeconds: 400 };
  const anchors = [
    ...CAUSES.map((cause) => ({ ...record, cause })),
    ...WARNINGS.map((kind) => ({ ...record, warnings: [kind] })),
    ...(['model', 'tool', 'review'] as const).map((phase) => ({ ...silent, phase })),
    { ...silent, silenceSeconds: 70, acknowledged: false, rescueRules: [], rescues: [] },
  ].map((variant) => runbookFor(variant, 300));
  expect(new Set(anchors).size).toBe(anchors.length);

  const { html, text } = await visit(app, '/runbooks');
  const ids = Array.from(html.matchAll(/ id="([^"]+)"/g), ([, id]) => id);
  const linked = Array.from(html.matchAll(/ href="#([^"]+)"/g), ([, id]) => id);
  expect([...anchors, ...linked].filter((anchor) => !ids.includes(anchor))).toEqual([]);
  expect(text).not.toMatch(/<a id|`|\]\(/);
});

test('a group that cannot be seen is named before all else, and the page does not say that nobody waits', async () => {
  const { harness, app } = await eventful();
  const journal = harness.journal().start();
  harness.append(harness.pathOf(journal, 'work'), journal.text().replace('"version":2', '"version":99'));
  await harness.pass(6);
  const page = await visit(app, '/');
  expect(page.section('trouble-bad')).toMatch(/turnwatch is blind.* work is not watched: .*Upgrade turnwatch/);
  expect(page.section('trouble-warning')).toBe('');
  expect(page.html).toContain('runbooks#turnwatchgroupblind');
  expect(page.section('waiting')).toContain('Nobody that can be seen');
});

test("a drill's own threshold makes its stall, also after a restart, and nobody else's", async () => {
  const harness = new Harness();
  const drill = harness.journal().start().until(20);
  Object.assign(drill.facts[0]!, { stallAfterMs: 4000 });
  harness.play(drill, 'drill');
  harness.play(harness.journal().start().until(20));
  await harness.pass(2);
  harness.restart();
  await harness.pass(8);
  const open = (await visit(await harness.app(), '/')).section('open');
  expect(open).toMatch(/drill stalled [^A-Z]*Running[^A-Z]*Silent[^A-Z]*Stalled at 4.0 s/);
  expect(open).toMatch(/family open [^A-Z]*Running[^A-Z]*Silent[^A-Z]*Stalls at 300 s/);
  expect(harness.sent.map(({ title }) => title)).toEqual([expect.stringMatching(/^drill: .* silent for over \d s/)]);
});
