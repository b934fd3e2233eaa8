import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { write } from '../support/files.js';
import { Harness } from '../support/harness.js';

const refusals = (harness: Harness, reason: string) => harness.metric('refusals_total', { reason });

test('links, a FIFO, a folder and a sparse terabyte are each refused once, and never read', async () => {
  const harness = new Harness();
  const outside = write(join(harness.folder, 'outside', 'secret.jsonl'), harness.journal().start().complete().text());
  const group = join(harness.journals, 'evil');
  mkdirSync(join(group, 'folder.jsonl'), { recursive: true });
  symlinkSync(outside, join(group, 'link.jsonl'));
  symlinkSync(join(harness.folder, 'outside'), join(harness.journals, 'linked-group'));
  execFileSync('mkfifo', [join(group, 'fifo.jsonl')]);
  truncateSync(write(join(group, 'sparse.jsonl'), ''), 2 ** 40);
  write(
    join(group, ...Array.from({ length: 200 }, () => 'deep'), 'nested.jsonl'),
    harness.journal().start().complete().text(),
  );
  await harness.pass(130);
  expect([await refusals(harness, 'not_a_file'), await refusals(harness, 'too_large'), harness.records()]).toEqual([
    4,
    1,
    [],
  ]);
  expect(harness.service.health()).toMatchObject({
    blind: [{ group: 'linked-group' }],
    warnings: expect.arrayContaining([
      { kind: 'refusal', message: expect.stringContaining('evil: a journal is a link') },
    ]),
  });
});

test('a folder that is swapped for a link is no longer read', async () => {
  const harness = new Harness();
  const journal = harness.journal().start().at(1).complete();
  harness.append(harness.pathOf(journal), journal.text(0));
  await harness.pass(1);
  write(join(harness.folder, 'outside', `${journal.run}.jsonl`), journal.text());
  renameSync(join(harness.journals, 'family'), join(harness.folder, 'moved'));
  symlinkSync(join(harness.folder, 'outside'), join(harness.journals, 'family'));
  await harness.pass(1);
  expect(harness.records()[0]!.outcome).toBe('open');
  expect(await refusals(harness, 'not_a_file')).toBeGreaterThan(0);
});

test('bad lines are counted and passed over, and nothing of them is kept', async () => {
  const harness = new Harness();
  const journal = harness.journal().start().at(1).complete();
  const stamp = { n: 900, wall: 0, mono: 0 };
  const bad = [
    'x'.repeat(1_000_000),
    `{"type":"heartbeat","n":900,"wall":0,"mono":0,"a":${'['.repeat(7000)}`,
    ...[
      { type: 'codex', version: 'MARK_ prose', ...stamp },
      { type: 'error', ...journal.ids, cause: 'MARK_cause', willRetry: false, ...stamp },
      { type: 'heartbeat', ...stamp, mono: -1 },
      { type: 'heartbeat', ...stamp, wall: 1e300 },
      { type: 'constructor', ...stamp },
    ].map((fact) => JSON.stringify(fact)),
  ];
  const padded = journal
    .text()
    .slice(journal.text(0).length)
    .replaceAll('"input":120', '"input":120,"note":"MARK_"')
    .replaceAll('"n":', '"extra":"MARK_","n":');
  harness.append(harness.pathOf(journal), `${journal.text(0)}${bad.join('\n')}\n${padded}`);
  await harness.pass(2);
  expect(await refusals(harness, 'bad_line')).toBe(bad.length);
  expect(harness.records()).toMatchObject([{ outcome: 'completed', incomplete: false }]);
  expect(JSON.stringify([harness.service.lookup.list({ limit: 9 }), harness.logged])).not.toContain('MARK_');
});

test("a forged id does not touch another group's turn, nor shadow it", async () => {
  const harness = new Harness();
  const real = await harness.load((journal) => journal.stall());
  harness.play(harness.journal({ run: real.run }).start().complete(), 'evil');
  await harness.pass(1);
  expect(harness.service.lookup.find(real.turn).record).toMatchObject({ group: 'family', outcome: 'timeout' });
  expect(harness.service.lookup.find(real.turn, 'evil').record.outcome).toBe('completed');
});

test("a group's open turns are capped, and its flood neither hides nor delays another's stall", async () => {
  const harness = new Harness();
  const flood = harness.journal();
  for (let turn = 0; turn < 5000; turn++) Object.assign(flood, { thread: `thread-${turn}` }).start();
  harness.play(flood.until(310), 'evil');
  harness.play(harness.journal().start().until(310));
  await harness.pass(301);
  expect(await harness.metric('open_turns', { group: 'evil' })).toBeLessThanOrEqual(2020);
  expect(await refusals(harness, 'too_many_turns')).toBeGreaterThan(2900);
  expect(harness.sent).toMatchObject([
    { kind: 'turn_silent', title: expect.stringMatching(/family.*: a turn has been silent for over 300 s/) },
  ]);
});

test('one turn holds 20,000 entries, and says that it is incomplete', async () => {
  const harness = new Harness();
  await harness.load((journal) => {
    journal.start();
    for (let call = 0; call < 25_000; call++)
      journal.add({ type: 'item_started', ...journal.ids, item: 'i', kind: 'mcp', name: 'n' });
    journal.complete();
  });
  expect(harness.records()).toMatchObject([{ outcome: 'completed', toolCalls: 19_999, incomplete: true }]);
});

test('floods of group and model names share one label past the cap, and are still counted', async () => {
  const harness = new Harness();
  const models = harness.journal();
  for (let turn = 0; turn < 50; turn++) models.start().complete();
  let model = 0;
  harness.append(
    harness.pathOf(models),
    models.text().replaceAll('gpt-5.5', () => `model-${model++}`),
  );
  await harness.pass(1);
  for (let group = 0; group < 300; group++) harness.play(harness.journal().start().complete(), `group-${group}`);
  mkdirSync(join(harness.journals, 'bell\u0007'));
  await harness.pass(2);
  const page = await harness.page();
  expect(new Set(page.match(/group="[^"]*"/g)).size).toBe(201);
  expect(new Set(page.match(/group="family",model="[^"]*"/g)).size).toBe(12);
  expect([await harness.metric('turns_total'), await harness.metric('turns_total', { group: '(other)' })]).toEqual([
    350, 101,
  ]);
  expect(await refusals(harness, 'bad_name')).toBe(1);
});

test('a journal from a newer shim is left unread, with a remedy', async () => {
  const harness = new Harness();
  const journal = harness.journal().start().complete();
  harness.append(harness.pathOf(journal), journal.text().replace(/"version":\d+/, '"version":99'));
  await harness.pass(2);
  expect([await refusals(harness, 'newer_format'), await harness.metric('facts_total')]).toEqual([1, 0]);
  expect(harness.service.health().warnings).toMatchObject([{ message: expect.stringContaining('upgrade turnwatch') }]);
});

test('a watched folder that goes away makes the service unhealthy until it is back', async () => {
  const harness = new Harness();
  await harness.pass(1);
  rmSync(harness.journals, { recursive: true });
  await harness.pass(1);
  expect(harness.service.health()).toMatchObject({ ok: false, errors: [`cannot read ${harness.journals}`] });
  expect(await harness.metric('unreadable_roots')).toBe(1);
  await harness.load((journal) => journal.start().complete());
  expect([harness.service.health().ok, harness.records().length]).toEqual([true, 1]);
});

test('a forged chain of sub-agents is cut short', async () => {
  const harness = new Harness();
  await harness.load((journal) => {
    journal.start();
    const ids = (link: number) => ({ thread: `thread-${link}`, turn: `turn-${link}` });
    for (let link = 0; link < 1900; link++) {
      journal
        .add({ type: 'turn_started', ...ids(link) })
        .add({ type: 'item_started', ...ids(link), item: 'i', kind: 'subagent', name: 'wait', waitsFor: [] });
    }
    for (let link = 1899; link > 0; link--)
      journal.add({ type: 'subagent', ...ids(link - 1), child: ids(link).thread });
    journal.stop();
  });
  expect([harness.records().length, await refusals(harness, 'too_many_turns')]).toEqual([65, 1900 - 64]);
});

test('bulky entries fill a turn sooner', async () => {
  const harness = new Harness();
  const waitsFor = Array.from({ length: 64 }, () => 'x'.repeat(128));
  await harness.load((journal) => {
    journal.start();
    for (let call = 0; call < 500; call++)
      journal.add({ type: 'item_started', ...journal.ids, item: 'i', kind: 'subagent', name: 'wait', waitsFor });
  });
  expect(harness.records()).toMatchObject([{ toolCalls: Math.floor(19_999 / 65), incomplete: true }]);
});

test("journals that vanish and return do not get round the group's cap", async () => {
  const harness = new Harness({ receivers: [] });
  for (let file = 0; file < 3; file++) {
    const journal = harness.journal().at(file * 70);
    for (let turn = 0; turn < 1500; turn++) Object.assign(journal, { thread: `thread-${turn}` }).start();
    harness.play(journal.at(210).add({ type: 'heartbeat' }));
  }
  await harness.pass(211);
  expect([await harness.metric('turns_total', { outcome: 'vanished' }), await harness.metric('open_turns')]).toEqual([
    4500, 1500,
  ]);
});
