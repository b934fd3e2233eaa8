import { describe, expect, test } from 'vitest';
import { Harness } from '../support/harness.js';
import { visit } from '../support/html.js';
import type { Journal } from '../support/journal.js';

const MARKUP = `<img src=x alt="a"> & 'b'`;

async function withAStall(group?: string) {
  const harness = new Harness();
  const journal = await harness.load((script) => script.stall(), group);
  return { harness, journal, app: await harness.app() };
}

describe('finding a turn', () => {
  test.each<[string, (journal: Journal) => string]>([
    ['its id', ({ turn }) => turn],
    ['its trace id in capitals', ({ turn }) => turn.replaceAll('-', '').toUpperCase()],
    ['a line with its thread first', ({ thread, turn }) => `"threadId":"${thread}","turnId":"${turn}"`],
    ['a prefix in quotes', ({ turn }) => ` "${turn.slice(0, 8)}" `],
    ['a traceparent', ({ turn }) => `00-${turn.replaceAll('-', '')}-00f067aa0ba902b7-01`],
    ['the link in a notice', ({ turn }) => `http://127.0.0.1:13338/turns/${turn}`],
    ['last-failed', () => 'last-failed'],
  ])('by %s, in the search box or the address', async (_, pasted) => {
    const { app, journal } = await withAStall();
    const id = encodeURIComponent(pasted(journal));
    expect((await app.inject(`/turns?id=${id}`)).headers.location).toBe(`./turns/${journal.turn}`);
    expect((await visit(app, `/turns/${id}`)).link('As JSON')).toBe(`/api/turns/${journal.turn}`);
  });

  test('by its thread, and the page and the API say that it stands in', async () => {
    const { app, journal } = await withAStall();
    const note = 'That is the id of a thread. This is its latest turn.';
    const { location } = (await app.inject(`/turns?id=${journal.thread}`)).headers;
    for (const url of [location!.slice(1), `/turns/${journal.thread}`])
      expect((await visit(app, url)).text).toContain(note);
    expect((await app.inject(`/api/turns/${journal.thread}`)).json()).toMatchObject({ id: journal.turn, note });
    expect((await visit(app, `/turns/${journal.turn}`)).text).not.toContain(note);
  });

  test('the search box takes a long line from a log', async () => {
    const { app, journal } = await withAStall();
    const line = encodeURIComponent(`${'WARN stream disconnected '.repeat(40)} turn_id=${journal.turn}`);
    expect((await app.inject(`/turns?id=${line}`)).headers.location).toBe(`./turns/${journal.turn}`);
  });

  test.each([
    ['/turns?id=+', './'],
    ['/turns/', '../'],
  ])('%s leads home', async (url, home) => {
    const { app } = await withAStall();
    expect((await app.inject(url)).headers.location).toBe(home);
  });

  test.each(['/turns/nothing', '/turns?id=nothing', '/turns/nothing/otlp.json'])(
    '%s says that there is no such turn, and keeps what was typed',
    async (url) => {
      const { app } = await withAStall();
      const page = await visit(app, url);
      expect(page.status).toBe(404);
      expect(page.text).toContain('has an id that begins with "nothing"');
      expect(page.html).toMatch(/type="search"[^>]* value="nothing"/);
      expect(page.link('Recent failures')).toBe('/?outcome=failure');
    },
  );

  test('an ambiguous prefix offers the turns that it matches', async () => {
    const harness = new Harness();
    const turns: string[] = [];
    for (const thread of ['abc1', 'abc2']) {
      const journal = await harness.load((script) => Object.assign(script, { thread: `shared-${thread}` }).stall());
      turns.push(journal.turn);
    }
    const page = await visit(await harness.app(), '/turns/shared-abc');
    expect([page.status, page.listed]).toEqual([409, turns.toReversed()]);
  });

  test('a bad span number is named', async () => {
    const { app, journal } = await withAStall();
    const page = await visit(app, `/turns/${journal.turn}?from=first`);
    expect(page.status).toBe(400);
    expect(page.text).toContain('from must be integer');
  });

  test.each([
    ['/nowhere', '/api/nowhere', {}, 404, 'No such page'],
    ['/turns/%E0', '/api/turns/%E0', {}, 400, 'This request cannot be read'],
    ['/', '/metrics', { host: 'watch.example' }, 403, 'This host name is not allowed'],
  ])('an error at %s is a page, and at %s JSON', async (page, api, headers, status, title) => {
    const { app } = await withAStall();
    const [html, json] = await Promise.all([page, api].map((url) => app.inject({ url, headers })));
    expect([html!.statusCode, json!.statusCode]).toEqual([status, status]);
    expect(html!.body).toContain(`<h1>${title}</h1>`);
    expect(json!.json()).toEqual({ error: expect.any(String) });
  });
});

describe('text from outside', () => {
  test("a group's name stays text on every page", async () => {
    const { harness, app, journal } = await withAStall(MARKUP);
    await harness.load((script) => script.start().until(400), MARKUP);
    harness.append(harness.pathOf(journal, MARKUP), 'not a fact, so that a warning names the group\n');
    await harness.pass(6);
    for (const url of ['/', `/turns/${journal.turn}`]) {
      const page = await visit(app, url);
      expect(page.text).toContain(MARKUP);
      expect(page.html).not.toMatch(/<img src=x|alt="a"/);
    }
    expect((await visit(app, `/?group=${encodeURIComponent(MARKUP)}`)).listed).toHaveLength(2);
  });

  test.each(['/?group=', '/?since=', '/?id=', '/?', '/turns/', '/turns?id='])(
    'what follows %s stays text',
    async (url) => {
      const { app } = await withAStall();
      const { html } = await visit(app, url + encodeURIComponent(MARKUP));
      expect(html).toContain('&lt;img src=x');
      expect(html).not.toMatch(/<img src=x|alt="a"/);
    },
  );

  test('an id with a slash in it still leads to its turn', async () => {
    const harness = new Harness();
    const journal = harness.journal().start().complete();
    harness.append(harness.pathOf(journal), journal.text().replaceAll(journal.turn, '../odd/id+1'));
    await harness.pass(1);
    const app = await harness.app();
    const page = await visit(app, (await visit(app, '/')).link('2027-01-02 12:00')!);
    expect(page.text).toContain('Turn ../odd/id+1');
    expect((await app.inject(page.link('Download')!)).statusCode).toBe(200);
  });
});

describe('access', () => {
  test('each page has a strict policy, needs nothing inline, and gets its files from the service', async () => {
    const { app, journal } = await withAStall();
    for (const url of ['/', `/turns/${journal.turn}`, '/turns/nothing/otlp.json']) {
      const { headers, html } = await visit(app, url);
      expect(headers['content-security-policy']).toContain("default-src 'none'");
      expect(headers['content-security-policy']).not.toContain('unsafe');
      expect(html).not.toMatch(/<style| style=| on\w+=|<script(?![^>]* src=)/);
      const files = Array.from(html.matchAll(/<(?:link|script)[^>]* (?:href|src)="([^"]+)"/g), ([, file]) =>
        // As behind a proxy that serves turnwatch below a path.
        new URL(file!, `http://localhost/watch${url}`).href.replace('http://localhost/watch', ''),
      );
      const types = await Promise.all(files.map(async (file) => (await app.inject(file)).headers['content-type']));
      expect(types).toEqual(['image/svg+xml', 'text/css; charset=utf-8', 'text/javascript; charset=utf-8']);
    }
  });

  test('a foreign host name gets no page, unless it is configured', async () => {
    const { harness, app } = await withAStall();
    const request = { url: '/', headers: { host: 'watch.example' } };
    expect((await app.inject(request)).statusCode).toBe(403);
    expect((await (await harness.app({ allowedHosts: ['watch.example'] })).inject(request)).statusCode).toBe(200);
  });

  test('without the password, a browser is asked for it and shown nothing', async () => {
    const { harness, journal } = await withAStall();
    const app = await harness.app({ password: 'sesame' });
    for (const url of ['/', `/turns/${journal.turn}`, `/turns/${journal.turn}/otlp.json`]) {
      const { statusCode, headers, body } = await app.inject(url);
      expect([statusCode, headers['www-authenticate']]).toEqual([401, expect.stringContaining('Basic')]);
      expect(body).toContain('The password is missing or wrong');
      expect(body).not.toMatch(/family|\?v=|<script/);
      const authorization = `Basic ${btoa(':sesame')}`;
      expect((await app.inject({ url, headers: { authorization } })).body).toContain('family');
    }
  });
});
