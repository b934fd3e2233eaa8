import { expect, test } from 'vitest';
import { receiversFor } from '../../../src/outputs/notices/receivers.js';
import { Harness } from '../../support/harness.js';
import { recordingServer } from '../../support/http.js';

const HOSTILE = '<!channel> @everyone *bold* [x](y) & `code`';
const LINK = 'http://127.0.0.1:13338/turns/a_b';
const notice = (message: string) => ({ kind: 'test' as const, title: 'title', message, count: 0, notices: [] });

test('Telegram gets plain text within its limit', async () => {
  const server = await recordingServer();
  const [telegram] = receiversFor({ telegram: { apiUrl: server.url, token: '1:abc', chatId: '-42' } });
  expect(await telegram!.send(notice(HOSTILE.repeat(200)))).toBeUndefined();
  const [{ url, json }] = server.requests as [(typeof server.requests)[0]];
  expect([url, json.chat_id, json.parse_mode, json.text]).toEqual([
    '/bot1:abc/sendMessage',
    '-42',
    undefined,
    HOSTILE.repeat(200).slice(0, 4096),
  ]);
});

test('a webhook gets our fields, and text that neither Slack nor Discord takes for markup or a mention', async () => {
  const server = await recordingServer();
  const [webhook] = receiversFor({ webhook: server.url.replace('//', '//user:p%40ss@') });
  await webhook!.send(notice(`${HOSTILE}\n${LINK}`));
  expect(server.requests[0]!.headers.authorization).toBe(`Basic ${btoa('user:p@ss')}`);
  expect(server.requests[0]!.json).toMatchObject({
    message: `${HOSTILE}\n${LINK}`,
    text: `&lt;!channel&gt; @everyone *bold* [x](y) &amp; \`code\`\n${LINK}`,
    mrkdwn: false,
    content: `\\<!channel> @everyone \\*bold\\* \\[x\\](y) & \\\`code\\\`\n${LINK}`,
    allowed_mentions: { parse: [] },
  });
});

test.each([
  ['Telegram', 429, {}, { ok: false, parameters: { retry_after: 7 } }, 7000],
  ['Discord', 429, {}, { retry_after: 0.5 }, 500],
  ['Slack', 429, { 'retry-after': '30' }, 'rate_limited', 30_000],
  ['a redirect', 302, { location: '/elsewhere' }, '', undefined],
])('the reply of %s is a failure with its pause', async (_, status, headers, body, retryAfterMs) => {
  const server = await recordingServer();
  server.reply = (response) => response.writeHead(status, headers).end(JSON.stringify(body));
  expect(await receiversFor({ webhook: server.url })[0]!.send(notice('x'))).toEqual({
    why: `HTTP ${status}`,
    status,
    retryAfterMs,
  });
  expect(server.requests).toHaveLength(1);
});

test('the heartbeat goes each minute while all is well, and stops when no notice can be delivered', async () => {
  const server = await recordingServer();
  const harness = new Harness({ heartbeatUrl: `${server.url}/ping` });
  await harness.pass(150);
  expect(server.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['GET /ping', 'GET /ping', 'GET /ping']);
  harness.receiverFails = { why: 'HTTP 401', status: 401 };
  await harness.load((journal) => journal.start().error('auth', true).stop());
  await harness.pass(150);
  expect(server.requests).toHaveLength(3);
});
