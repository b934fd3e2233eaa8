import { describe, expect, test } from 'vitest';
import { Harness } from '../support/harness.js';

async function serving(options = {}) {
  const harness = new Harness();
  const journal = await harness.load((stalling) => stalling.stall());
  await harness.load((good) => {
    for (let turn = 0; turn < 20; turn++) good.start().complete();
  });
  const app = await harness.app(options);
  return { journal, get: (url: string, headers = {}) => app.inject({ url, headers }) };
}

test('one turn, with what to do about it', async () => {
  const { get, journal } = await serving();
  for (const id of [journal.turn, 'last-failed']) {
    expect((await get(`/api/turns/${id}`)).json()).toMatchObject({
      id: journal.turn,
      traceId: journal.turn.replaceAll('-', ''),
      threadId: journal.thread,
      parentId: null,
      group: 'family',
      outcome: 'timeout',
      cause: 'idle_timeout',
      startedAt: '2027-01-02T11:50:00.000Z',
      durationSeconds: 600,
      longestSilenceSeconds: 600,
      timeToFirstErrorSeconds: 600,
      timeToFirstFaultSeconds: 315,
      retries: [{ atSeconds: 315, cause: 'idle_timeout', hidden: true }],
      steers: [{ atSeconds: 45, fate: 'lost', messages: [13] }],
      nextStep: expect.stringContaining('resumes the thread'),
    });
  }
});

test('the Link header leads through the pages, and keeps the filter', async () => {
  const { get } = await serving();
  const sizes = [];
  for (let url: string | undefined = '/api/turns?outcome=completed&limit=8'; url;) {
    const response = await get(url);
    sizes.push(response.json().length);
    url = /<(.*)>; rel="next"/.exec(String(response.headers.link))?.[1];
  }
  expect(sizes).toEqual([8, 8, 4]);
});

test.each([
  ['/api/turns/nope', 404, 'no turn, trace or thread'],
  ['/api/turns?outcome=bad', 400, 'outcome "bad" is not one of'],
  ['/api/turns?outcom=timeout', 400, '"outcom" is not one of'],
  ['/api/turns?group=a&group=b', 400, 'group'],
])('%s is a %d that names the cause', async (url, status, error) => {
  const response = await (await serving()).get(url);
  expect([response.statusCode, response.json().error]).toEqual([status, expect.stringContaining(error)]);
});

test('a trailing slash leads to the address without it', async () => {
  const { get } = await serving();
  expect((await get('/api/turns/last-failed/?group=family')).headers.location).toBe('../last-failed?group=family');
});

test('an ambiguous prefix is a 409 with the candidates', async () => {
  const { get } = await serving();
  const firsts = (await get('/api/turns')).json().map(({ id }: { id: string }) => id[0]);
  const response = await get(
    `/api/turns/${firsts.find((first: string, index: number) => firsts.indexOf(first) < index)}`,
  );
  expect(response.statusCode).toBe(409);
  expect(response.json().candidates.length).toBeGreaterThan(1);
});

describe('access', () => {
  test('a foreign Host header is refused unless it is configured', async () => {
    const { get } = await serving({ allowedHosts: ['bot.example'] });
    const hosts = [
      '127.0.0.1:13338',
      'LOCALHOST',
      '[::1]:1',
      'Bot.example:443',
      'evil.example',
      '127.0.0.1.evil.example',
    ];
    const statuses = await Promise.all(hosts.map(async (host) => (await get('/api/turns', { host })).statusCode));
    expect(statuses).toEqual([200, 200, 200, 200, 403, 403]);
  });

  test('a password guards everything but /healthz, which then says no more than ok', async () => {
    const { get } = await serving({ password: 'p:ss wörd' });
    const as = (password: string) => ({
      authorization: `Basic ${Buffer.from(`anyone:${password}`).toString('base64')}`,
    });
    for (const url of [
      '/',
      '/metrics',
      '/api/turns',
      '/api/turns/last-failed',
      '/turns/last-failed',
      '/healthz/../metrics',
      '/nowhere',
    ]) {
      expect([url, (await get(url)).statusCode, (await get(url, as('wrong'))).statusCode]).toEqual([url, 401, 401]);
    }
    expect((await get('/metrics', as('p:ss wörd'))).statusCode).toBe(200);
    expect((await get('/healthz')).json()).toEqual({ ok: true });
    expect((await get('/healthz', as('p:ss wörd'))).json().groups).toEqual(['family']);
  });
});
