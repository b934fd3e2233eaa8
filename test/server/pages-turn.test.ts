import { describe, expect, test } from 'vitest';
import { Axis } from '../../src/server/pages/turn/axis.js';
import { Harness } from '../support/harness.js';
import { textOf, visit } from '../support/html.js';
import type { Journal } from '../support/journal.js';
import { longTurn } from '../support/long-turn.js';
import { factsOf, recordingNames, rowsOf } from '../support/recordings.js';

async function pageOf(script: (journal: Journal) => unknown) {
  const harness = new Harness();
  const journal = await harness.load(script);
  await harness.pass(6);
  const app = await harness.app({ traceUrl: 'http://127.0.0.1:16686/trace/{traceId}' });
  return { app, journal, page: await visit(app, `/turns/${journal.turn}`) };
}

async function recorded(name: string) {
  const harness = new Harness();
  const lines = factsOf(rowsOf(name)).map((fact) => `${JSON.stringify({ ...fact, wall: harness.clock.wallMs })}\n`);
  harness.append(`${harness.journals}/family/recording.jsonl`, lines.join(''));
  await harness.pass(6);
  return { app: await harness.app(), records: harness.records() };
}

const stall = (journal: Journal) => journal.stall();

describe('the headline stall', () => {
  test('has the diagnosis of the API on top', async () => {
    const { app, page } = await pageOf(stall);
    const { findings, nextStep } = (await app.inject(page.link('As JSON')!)).json();
    expect(page.section('verdict')).toContain(`${findings.join(' ')} Next step ${nextStep} Open the runbook`);
    expect(page.section('verdict')).toContain(
      'Duration 600 s Longest silence 600 s First output none First fault 315 s First error 600 s Client blind for 285 s',
    );
    expect(page.live).toBeUndefined();
  });

  test('has a line for each part of the story, at its place on the axis', async () => {
    const { page } = await pageOf(stall);
    expect(page.lines).toEqual([
      'Turn timeout idle_timeout (error) at 0 s for 600 s',
      'Silence model confirmed at 0 s for 600 s',
      'Model call (error) at 0 s for 600 s',
      'Attempt idle_timeout (error) at 0 s for 315 s',
      'Retry 1 hidden idle_timeout (error) at 315 s for 285 s',
      'Steer #13 lost (error) at 45 s for 555 s',
      'Timeout (error) at 600 s',
      'NanoClaw blind not told of the fault at 315 s for 285 s',
    ]);
    expect(/class="span retry.*?(<rect [^>]*)/.exec(page.html)![1]).toContain('x="52.5%" width="47.5%"');
    expect(page.text).toContain('turnwatch.retry.hidden true');
  });

  test('links to the backend, if one is configured', async () => {
    const { journal, page } = await pageOf(stall);
    expect(page.link('Open the trace')).toBe(`http://127.0.0.1:16686/trace/${journal.turn.replaceAll('-', '')}`);
    const { app, records } = await recorded('0.155.1/healthy');
    expect((await visit(app, `/turns/${records[0]!.id}`)).text).not.toContain('Open the trace');
  });

  test('downloads as OTLP JSON, with the spans of the page', async () => {
    const { app, journal, page } = await pageOf(stall);
    const traceId = journal.turn.replaceAll('-', '');
    const download = await app.inject(page.link('Download OTLP JSON')!);
    expect(download.headers['content-disposition']).toBe(`attachment; filename="trace-${traceId}.json"`);
    const { spans } = download.json().resourceSpans[0].scopeSpans[0];
    expect(spans[0]).toMatchObject({ traceId, name: 'invoke_agent family', status: { code: 2 } });
    expect(spans.map(({ spanId }) => `span id ${spanId}`).sort()).toEqual(page.text.match(/span id \w+/g)!.sort());
  });
});

test('the summary for a bug report names neither the group nor a tool', async () => {
  const { journal, page } = await pageOf((script) => script.start().tool('call', 'payroll.read').until(600).timeOut());
  const report = textOf(/<pre id="report">(.*?)<\/pre>/s.exec(page.html)![1]!);
  expect(page.text).toContain('Tool payroll.read');
  expect(report).toContain('Silent for 600 s waiting for a tool.');
  expect(report).toContain(`Turn: ${journal.turn}`);
  expect(report).toContain('Codex 0.155.1, gpt-5.5');
  expect(report).not.toMatch(/payroll|family/);
});

test('an open turn grows, shows the time left, and stops updating when it has ended', async () => {
  const harness = new Harness();
  const app = await harness.app();
  const { turn, thread } = harness.play(harness.journal().stall());
  await harness.pass(400);
  const open = await visit(app, `/turns/${thread}`);
  expect(open.live).toBe(`../turns/${turn}?via=thread`);
  expect(open.lines.slice(-3)).toEqual([
    'Steer #13 pending at 45 s for 355 s',
    'NanoClaw blind not told of the fault at 315 s for 85 s',
    "NanoClaw's timer 200 s left at 600 s",
  ]);
  expect(open.text).not.toContain('Send again');
  expect((await app.inject(open.link('Download')!)).body).toContain('codex.stall');

  await harness.pass(210);
  expect((await visit(app, `/turns/${turn}`)).live).toBeUndefined();
});

test.each([
  ['it got over a hidden retry', (journal: Journal) => journal.start().until(315).hiddenRetry().at(320).complete()],
  ['it was told at once', (journal: Journal) => journal.start().at(1).error('auth', true).stop()],
])('the client is not called blind when %s', async (_, script) => {
  const { page } = await pageOf(script);
  expect(page.lines.join()).toContain('Retry 1');
  expect(page.lines.join()).not.toContain('blind');
});

test("without Codex's log, a fault is unknown rather than absent", async () => {
  const { app, records } = await recorded('derived/no-log');
  const page = await visit(app, `/turns/${records[0]!.id}`);
  expect(page.text).toContain('Client blind for unknown');
  expect(page.text).toContain('hidden ones not known');
});

test('the turns of a thread lead to each other', async () => {
  const turns: string[] = [];
  const { app, page: last } = await pageOf((journal) => {
    turns.length = 0;
    for (const second of [0, 10, 20]) turns.push(journal.at(second).start().complete().turn);
  });
  expect(last.text).toContain('No turn after this one');
  const middle = await visit(app, last.link('The turn before')!);
  expect([middle.link('The turn before'), middle.link('The turn after')]).toEqual([
    `/turns/${turns[0]}`,
    `/turns/${turns[2]}`,
  ]);
  expect((await visit(app, middle.link('All its turns')!)).listed).toEqual(turns.toReversed());
});

test('a sub-agent is drawn within its parent, and each leads to the other', async () => {
  const { app, records } = await recorded('0.155.1/subagent');
  const child = records.find(({ parentId }) => parentId)!;
  const page = await visit(app, `/turns/${child.parentId}`);
  expect(page.lines.join('\n')).toMatch(/Sub-agent completed.*Retry 1 hidden/s);
  expect(page.listed).toEqual([child.id]);
  expect((await visit(app, `/turns/${child.id}`)).link('its parent turn')).toBe(`/turns/${child.parentId}`);
});

test.each(recordingNames)('every turn of %s has a page with its findings and sound bars', async (name) => {
  const { app, records } = await recorded(name);
  expect(records).not.toEqual([]);
  for (const { id } of records) {
    const page = await visit(app, `/turns/${id}`);
    expect(page.text).toContain((await app.inject(`/api/turns/${id}`)).json().findings.join(' '));
    expect(page.html).not.toMatch(/NaN|undefined|Infinity|\[object|"-[\d.]+%"/);
  }
});

describe('a turn of 5,000 spans', () => {
  test('shows its trouble, and folds the routine', async () => {
    const { page } = await pageOf(longTurn);
    expect(page.text).toContain('5,106 spans');
    expect(page.lines.join('\n')).toMatch(
      /flaky\.tool failed.*Model call[^\n]*\nAttempt idle_timeout[^\n]*\nRetry 1 hidden.*Steer #3 lost.*Timeout/s,
    );
    const spansIn = (line: string) => Number(/^([\d,]+) more spans/.exec(line)?.[1]!.replace(',', '') ?? 1);
    const drawn = page.lines.filter((line) => !line.includes('blind'));
    expect(drawn.reduce((sum, line) => sum + spansIn(line), 0)).toBe(5106);
    expect(drawn.length).toBeLessThan(50);
  });

  test('leads to every span, a page at a time', async () => {
    const { app, page: outline } = await pageOf(longTurn);
    const seen = new Set(outline.text.match(/span id \w+/g));
    for (let next = outline.link('more spans'); next;) {
      const page = await visit(app, next);
      for (const id of page.text.match(/span id \w+/g)!) seen.add(id);
      next = page.link('Later spans');
    }
    expect(seen.size).toBe(5106);
  });

  test('stays short when every span is trouble', async () => {
    const { page } = await pageOf((journal) => {
      journal.start();
      for (let step = 0; step < 1700; step++) journal.tool(`call_${step}`).toolDone(`call_${step}`, true);
      journal.complete();
    });
    expect(page.lines.length).toBeLessThan(100);
    expect(page.text).toMatch(/more spans 1,6\d\d errors/);
  });
});

test.each([
  [0, 600_030, '0 s,100 s,200 s,300 s,400 s,500 s,600 s'],
  [-400, 9500, '0 s,2 s,4 s,6 s,8 s'],
  [268_000, 291_000, '270 s,275 s,280 s,285 s,290 s'],
  [0, 0, '0 s,0.001 s'],
])('an axis from %d to %d ms has round labels', (start, end, labels) => {
  const ticks = new Axis(0, start, end).ticks();
  expect(ticks.map(({ label }) => label).join()).toBe(labels);
});
