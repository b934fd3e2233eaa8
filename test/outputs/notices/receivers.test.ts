import { expect, test, vi } from 'vitest';
import { receiversFrom } from '../../../src/cli/service-settings.js';
import { aboutTurnwatch } from '../../../src/outputs/notices/summary.js';
import { webhook } from '../../../src/outputs/notices/webhook.js';
import { Harness } from '../../support/harness.js';
import { recordingServer } from '../../support/http.js';
import { Scene } from '../../support/scenes.js';

const HOSTILE = '<!channel> @everyone *bold* [x](y) & `code`';
const LINK = 'http://127.0.0.1:13338/turns/a_b';
const notice = (message: string) => ({ ...aboutTurnwatch('test', 'title', ''), message });

function telegramAt(telegramApi: string, telegramChat: string) {
  vi.stubEnv('TURNWATCH_TELEGRAM_TOKEN', '1:abc');
  try {
    return receiversFrom({ telegramApi, telegramChat } as Parameters<typeof receiversFrom>[0])[0]!;
  } finally {
    vi.unstubAllEnvs();
  }
}

test('Telegram gets plain text within its limit', async () => {
  const server = await recordingServer();
  const telegram = telegramAt(server.url, '-42');
  expect(await telegram.send(notice(HOSTILE.repeat(200)))).toBeUndefined();
  const [{ url, json }] = server.requests as [(typeof server.requests)[0]];
  expect([url, json.chat_id, json.parse_mode, json.text]).toEqual([
    '/bot1:abc/sendMessage',
    '-42',
    undefined,
    HOSTILE.repeat(200).slice(0, 4096),
  ]);
});

test.each([
  ['telegram:-10042:7', '-10042', 7],
  [' -10042/7 ', '-10042', 7],
  ['-10042:1', '-10042', undefined],
  ['@family', '@family', undefined],
])('the Telegram chat %j is understood', async (typed, chat, topic) => {
  const server = await recordingServer();
  await telegramAt(server.url, typed).send(notice('x'));
  expect(server.requests.map(({ json }) => [json.chat_id, json.message_thread_id])).toEqual([[chat, topic]]);
});

test('a Telegram chat that is no id is refused', () => {
  expect(() => telegramAt('http://127.0.0.1', 'my family')).toThrow('must be like 123456');
});

test('in Telegram only critical notices ring, later ones reply to the first, and a chat that moves is followed', async () => {
  const server = await recordingServer();
  let moved = false;
  server.reply = (response, { json }) =>
    moved && json.chat_id === '-42'
      ? response.writeHead(400).end(JSON.stringify({ ok: false, parameters: { migrate_to_chat_id: -10042 } }))
      : response.end(JSON.stringify({ ok: true, result: { message_id: 100 + server.requests.length } }));
  const scene = new Scene({ receivers: [telegramAt(server.url, '-42')] });
  await scene.fail('server_error');
  scene.restart();
  for (let turn = 0; turn < 2; turn++) await scene.fail('server_error');
  moved = true;
  await scene.answer();
  await scene.fail('server_error');
  expect(
    server.requests.map(({ json }) => [json.chat_id, json.disable_notification, json.reply_parameters?.message_id]),
  ).toEqual([
    ['-42', true, undefined],
    ['-42', false, 101],
    ['-42', true, 101],
    ['-10042', true, undefined],
    ['-10042', true, 104],
  ]);
  expect(await scene.metric('notice_failures_total')).toBe(0);
});

test('a receiver gets a minute to answer, since one that is given up on sooner gets copies', async () => {
  const server = await recordingServer();
  const timeout = vi.spyOn(AbortSignal, 'timeout');
  await webhook(server.url).send(notice('x'));
  expect(timeout.mock.calls).toEqual([[60_000]]);
  timeout.mockRestore();
});

test('a webhook gets our fields, and text that neither Slack nor Discord takes for markup or a mention', async () => {
  const server = await recordingServer();
  await webhook(server.url.replace('//', '//user:p%40ss@')).send(notice(`${HOSTILE}\n${LINK}`));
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
  expect(await webhook(server.url).send(notice('x'))).toEqual({
    why: `HTTP ${status}`,
    status,
    retryAfterMs,
  });
  expect(server.requests).toHaveLength(1);
});

test('the heartbeat goes each minute while all is well, and stops when no notice can be delivered', async () => {
  const server = await recordingServer();
  const harness = new Harness({ heartbeatUrl: `${server.url}/ping` });
  await harness.pass(125);
  expect(server.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['GET /ping', 'GET /ping', 'GET /ping']);
  harness.receiverFails = { why: 'HTTP 401', status: 401 };
  await harness.load((journal) => journal.start().error('auth', true).stop());
  await harness.pass(65);
  expect(server.requests).toHaveLength(3);
});

test('a heartbeat check that does not exist is noticed, though it is answered with 200', async () => {
  const server = await recordingServer();
  server.reply = (response) => response.end('OK (not found)');
  const harness = new Harness({ heartbeatUrl: server.url });
  await harness.pass(2);
  expect(harness.service.health().warnings).toEqual([
    { kind: 'heartbeat', message: expect.stringContaining('no such check exists') },
  ]);
});
