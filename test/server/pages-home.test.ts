import { rmSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { Harness } from '../support/harness.js';
import { visit } from '../support/html.js';
import type { Journal } from '../support/journal.js';

const healthy = (journal: Journal) => journal.start().at(2).complete().stop();
const badKey = (journal: Journal) => journal.start().at(1).error('auth', true).stop();

/** A stall in family, and two hours later a good turn and a bad key in work. */
async function aDay() {
  const harness = new Harness();
  const stalled = await harness.load((journal) => journal.stall());
  harness.clock.advance(2.5 * 3_600_000);
  const good = await harness.load(healthy, 'work');
  const refused = await harness.load(badKey, 'work');
  await harness.pass(6);
  return { harness, app: await harness.app(), ids: { stalled: stalled.turn, good: good.turn, refused: refused.turn } };
}

describe('with no turns', () => {
  test('says what is watched and what to do, until the first turn comes', async () => {
    const harness = new Harness();
    await harness.pass(1);
    const app = await harness.app();
    const empty = await visit(app, '/');
    expect(empty.text).toContain(`What is watched ${harness.journals} reading`);
    expect(empty.text).toContain('turnwatch drill');
    expect(empty.text).not.toMatch(/blind|behind/);

    const { turn } = await harness.load(healthy);
    const filled = await visit(app, empty.live!.replace('./', '/'));
    expect(filled.text).not.toContain('No turns yet');
    expect(filled.listed).toEqual([turn]);
  });
});

describe('what turnwatch cannot see', () => {
  test('a lost folder makes it blind, and the page does not claim that all is quiet', async () => {
    const { harness, app } = await aDay();
    expect((await visit(app, '/')).text).toContain('No turn is open');
    rmSync(harness.journals, { recursive: true });
    await harness.pass(15);
    const page = await visit(app, '/');
    expect(page.section('trouble-bad')).toMatch(/turnwatch is blind.* cannot read .*journals Open the runbook$/);
    expect(page.text).not.toContain('No turn is open');
    expect((await visit(app, '/turns/0123')).text).toContain('turnwatch is blind');
  });

  test('a backlog of journals makes it behind, until they are read', async () => {
    const harness = new Harness();
    for (let count = 0; count < 20; count++) {
      const journal = healthy(harness.journal());
      harness.append(harness.pathOf(journal), journal.text());
    }
    const app = await harness.app();
    // As on a slow disk, a step runs out of time before it has read them all.
    const slow = vi.spyOn(harness.clock, 'monotonic').mockImplementation(() => (harness.clock.monotonicMs += 5));
    await harness.service.step('read');
    slow.mockRestore();
    harness.clock.advance(6000);
    expect((await visit(app, '/')).section('trouble-warning')).toContain('behind on reading');
    await harness.pass(1);
    expect((await visit(app, '/')).section('trouble-warning')).toBe('');
  });
});

describe('open turns', () => {
  test('silence counts up against the threshold and the timer, and the turn leaves when it ends', async () => {
    const harness = new Harness();
    const app = await harness.app();
    const { turn } = harness.play(harness.journal().stall());
    await harness.pass(120);
    const early = await visit(app, '/');
    expect(early.section('open')).toBe(
      'Open turns family open Running for 120 s Silent for 120 s waiting for the model ' +
        'Stalls at 300 s of silence 480 s left on the timer 2 messages waiting',
    );
    expect(early.html).toMatch(/class="fill"[^>]* width="20%"/);
    expect(early.link('family')).toBe(`/turns/${turn}`);

    await harness.pass(240);
    const late = await visit(app, '/');
    expect(late.section('open')).toMatch(/family stalled .* Silent for 360 s .* 1 hidden retry$/);
    expect(late.html).toContain('<title>Stalled: family');

    await harness.pass(250);
    expect((await visit(app, '/')).section('open')).toContain('No turn is open');
  });

  test('of many, those silent for longest come first, however lately they began', async () => {
    const harness = new Harness();
    await harness.load((journal) => journal.start().until(500).output(), 'busy');
    for (let count = 1; count <= 14; count++)
      await harness.load((journal) => journal.start().until(count * 10), `quiet${count}`);
    const app = await harness.app();
    const page = await visit(app, '/');
    expect(page.section('open').match(/busy|quiet\d+/g)).toEqual(
      Array.from({ length: 12 }, (_, index) => `quiet${14 - index}`),
    );
    expect((await visit(app, page.link('See all 15')!)).listed).toHaveLength(15);
  });
});

describe('the last 24 hours', () => {
  test('each figure and each hour leads to its turns', async () => {
    const { app, ids } = await aDay();
    const page = await visit(app, '/');
    const behind = async (label: string) => (await visit(app, page.link(label)!)).listed;
    expect(await behind('3 Turns')).toEqual([ids.refused, ids.good, ids.stalled]);
    expect(await behind('2 Failures')).toEqual([ids.refused, ids.stalled]);
    expect(await behind('1 timeout')).toEqual([ids.stalled]);
    expect(await behind('11:00 : 1 turn')).toEqual([ids.stalled]);
    expect(await behind('14:00 : 2 turns')).toEqual([ids.refused, ids.good]);
    expect(await behind('14:00 : 1 failure')).toEqual([ids.refused]);
  });

  test('older turns leave the figures, and stay in the list', async () => {
    const { harness, app } = await aDay();
    harness.clock.advance(22 * 3_600_000);
    const page = await visit(app, '/');
    expect(page.section('last-day')).toContain('2 Turns 1 Failure ');
    expect(page.listed).toHaveLength(3);
  });
});

describe('recent turns', () => {
  test('a failure is marked in words', async () => {
    const { app } = await aDay();
    expect((await visit(app, '/')).section('turns')).toContain(
      '2027-01-02 11:50:00 family timeout idle_timeout 600 s 600 s 1 hidden retry 1 lost 1 unanswered',
    );
  });

  test.each([
    ['group=work', ['refused', 'good']],
    ['outcome=failure', ['refused', 'stalled']],
    ['cause=Idle+Timeout', ['stalled']],
    ['group=work&outcome=completed&cause=&since=', ['good']],
    ['since=1h', ['refused', 'good']],
    ['until=2027-01-02T15:00%2B02:00', ['stalled']],
    ['group=nobody', []],
  ] as const)('%s lists what the API does', async (query, expected) => {
    const { app, ids } = await aDay();
    const page = await visit(app, `/?${query}`);
    expect(page.listed).toEqual(expected.map((name) => ids[name]));
    expect((await app.inject(`/api/turns?${query}`)).json()).toMatchObject(page.listed.map((id) => ({ id })));
    expect(page.text.includes('No turns match')).toBe(expected.length === 0);
  });

  test('the form, the next page and the updates all keep the filter', async () => {
    const { app, ids } = await aDay();
    const first = await visit(app, '/?outcome=Failure&limit=1');
    expect(first.html).toMatch(/ value="failure" selected/);
    expect(first.live).toBe('./?outcome=Failure&limit=1#turns');
    const second = await visit(app, first.link('Older turns')!);
    expect([first.listed, second.listed]).toEqual([[ids.refused], [ids.stalled]]);
    expect(second.link('Older turns')).toBeUndefined();
    expect(second.link('Newest turns')).toBe('/?outcome=Failure&limit=1');
  });

  test('a prefix that many ids share gives the newest of them', async () => {
    const harness = new Harness();
    const journal = await harness.load((script) => {
      for (let count = 0; count < 2100; count++) script.at(count).start().complete();
    });
    const app = await harness.app();
    const all = harness.records(3000).map(({ id }) => id);
    const prefix = journal.thread.slice(0, 8);
    expect((await visit(app, `/?id=${prefix}`)).listed).toEqual(all.slice(0, 50));
    expect((await visit(app, `/?id=${prefix}&before=${all[1979]}`)).listed).toEqual(all.slice(1980, 2030));
  });

  test.each([
    ['since=soonish', 'Since "soonish" is neither an age'],
    ['outcome=broken', 'Outcome "broken" is not one of'],
    ['before=0123', 'an id that begins with "0123"'],
    ['group=a&group=b', 'group must be string'],
  ])('%s is refused on a page that says why', async (query, reason) => {
    const { app } = await aDay();
    const page = await visit(app, `/?${query}`);
    expect([page.status, page.headers['content-type'], page.listed]).toEqual([400, 'text/html; charset=utf-8', []]);
    expect(page.text).toContain(reason);
  });

  test('a misspelt filter does not pass for one that worked', async () => {
    const { app } = await aDay();
    expect((await visit(app, '/?gruop=work')).text).toContain('Not a filter, and ignored: gruop');
  });
});
