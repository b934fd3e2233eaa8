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
