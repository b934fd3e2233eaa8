import { expect, test } from 'vitest';
import { reasonFor, reasonForError } from '../../src/shim/causes.js';

const disconnected = (httpStatusCode: number | null) => ({ responseStreamDisconnected: { httpStatusCode } });

test.each([
  ['usageLimitExceeded', 'last status: 429', 'usage_limit', 429],
  ['projectSpendLimitExceeded', '', 'usage_limit', undefined],
  ['rateLimitExceeded', 'idle timeout', 'rate_limit', undefined],
  ['serverOverloaded', 'unexpected status 503', 'overloaded', 503],
  ['contextWindowExceeded', '', 'context_window', undefined],
  ['unauthorized', '', 'auth', undefined],
  ['internalServerError', '', 'server_error', undefined],
  [disconnected(401), 'stream disconnected', 'auth', 401],
  [disconnected(503), 'url: wss://example.test/v1/responses', 'server_error', 503],
  [disconnected(403), 'url: wss://example.test/v1/responses', 'upgrade_refused', 403],
  [disconnected(400), 'url: ws://example.test/v1/responses', 'upgrade_refused', 400],
  [disconnected(403), 'url: https://example.test/v1/responses', 'forbidden', 403],
  [{ responseTooManyFailedAttempts: { httpStatusCode: 429 } }, '', 'rate_limit', 429],
  ['other', '{"type":"error","status":400}', 'bad_request', 400],
  ['other', '{"error":{"type":"invalid_request_error"}}', 'bad_request', undefined],
  [
    disconnected(null),
    'stream disconnected before completion: idle timeout waiting for SSE',
    'idle_timeout',
    undefined,
  ],
  [
    disconnected(null),
    'stream disconnected before completion: Connection refused (os error 111)',
    'connect_failed',
    undefined,
  ],
  [disconnected(null), 'stream disconnected before completion: websocket closed', 'disconnected', undefined],
  [disconnected(null), 'We’re currently experiencing high demand', 'server_error', undefined],
  [{ aVariantFromNextYear: { httpStatusCode: 502 } }, '', 'server_error', 502],
  ['aVariantFromNextYear', 'order 401 failed on port 500', 'other', undefined],
  ['cyberPolicy', 'status 400', 'policy', 400],
  ['bioPolicy', '', 'policy', undefined],
  ['misalignmentPolicyViolation', '', 'policy', undefined],
  ['modelNotFound', 'status 400 input[1]', 'not_found', 400],
  ['policyCapacityUnavailable', 'status 429', 'overloaded', 429],
  [disconnected(404), 'url: https://example.test/v1/responses', 'not_found', 404],
  [disconnected(404), 'url: wss://example.test/v1/responses', 'upgrade_refused', 404],
  ['other', '{ "status" : 400, "param": "input[4].id" }', 'bad_history', 400],
  ['badRequest', 'invalid_encrypted_content', 'bad_history', undefined],
  [disconnected(404), "Item with id 'rs_1' not found", 'bad_history', 404],
  ['other', "status 400: The 'gpt-9' model is not supported with a ChatGPT account", 'not_found', 400],
  ['other', "status 400: Unsupported value: 'xhigh' is not supported with this model", 'bad_request', 400],
  [disconnected(500), 'failed on input[4]', 'server_error', 500],
  [null, '', 'other', undefined],
])('%j with "%s" is %s', (codexErrorInfo, additionalDetails, cause, status) => {
  expect(reasonForError({ message: 'Reconnecting... 2/5', codexErrorInfo, additionalDetails })).toMatchObject({
    cause,
    status,
  });
});

test('an upgrade that fails with no status is a failure to connect', () => {
  expect(reasonFor({ message: 'tls handshake eof', onUpgrade: true }).cause).toBe('connect_failed');
});

test.each([
  ['sessionBudgetExceeded', '', 'usage_limit', 'session_budget'],
  ['flexUnavailable', 'status 429', 'overloaded', 'flex_unavailable'],
  ['inferenceHookDenied', 'status 403', 'policy', 'inference_hook'],
  ['sandboxError', '', 'other', 'sandbox'],
  ['other', 'workspace routing requires a ChatGPT account id', 'auth', 'account_missing'],
  ['other', 'selected workspace missing from routing discovery', 'auth', 'account_missing'],
  ['other', 'workspace routing discovery failed', 'connect_failed', 'account_lookup'],
])('%s with "%s" is %s, with the detail %s', (codexErrorInfo, message, cause, detail) => {
  expect(reasonForError({ message, codexErrorInfo })).toMatchObject({ cause, detail });
});

test('a 502 says whether it answered an upgrade', () => {
  const at = (url: string) => reasonFor({ message: `unexpected status 502 Bad Gateway, url: ${url}://example.test` });
  expect([at('wss'), at('https')]).toEqual([
    { cause: 'server_error', status: 502, upgrade: true },
    { cause: 'server_error', status: 502 },
  ]);
});
