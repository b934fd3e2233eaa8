import { expect, test } from 'vitest';
import { reasonFor, reasonForRefusal } from '../../src/shim/causes.js';

// Older versions of Codex have no variant for these, and an error inside a stream has no status.
test.each([
  ["Invalid prompt: we've limited access to this content for safety reasons.", undefined, 'policy'],
  ['{"error":{"type":"invalid_request_error","code":"invalid_prompt"}}', 400, 'policy'],
  ['This request has been flagged for possible cybersecurity risk.', undefined, 'policy'],
  ['{"error":{"code":"misalignment_policy_violation"}}', 403, 'policy'],
  ['{"error":{"code":"model_not_found"}}', 403, 'forbidden'],
  ['Duplicate item found with id rs_1. Remove duplicate items from your input.', 400, 'bad_history'],
  ['The encrypted content gAAA could not be verified.', undefined, 'bad_history'],
  ['{"error":{"code":"context_length_exceeded","param":"input"}}', 400, 'context_window'],
  ['Unprocessable', 422, 'other'],
])('%s with the status %s is %s', (message, status, cause) => {
  expect(reasonFor({ message, status }).cause).toBe(cause);
});

test("the npm launcher's complaint shows a broken install", () => {
  const message = 'Error: Missing optional dependency @openai/codex-linux-x64. Reinstall Codex';
  expect(reasonForRefusal({ message }).detail).toBe('install');
});
