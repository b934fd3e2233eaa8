import { expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { factsOf, recordsOf, rowsOf } from '../../support/recordings.js';

test.each([
  [
    '0.155.1/full-timeout',
    "Silent for 600 s waiting for the model. Codex retried at 315 s without telling NanoClaw. NanoClaw's timer ended the turn at 600 s (inferred from the timing): the connection to the model went silent. 1 message (the prompt) reached the agent but got no answer: ask again. 1 message (sent at 45 s) never reached the agent: send it again.",
    /next message resumes the thread/,
  ],
  [
    '0.169.0/full-timeout',
    '2 messages (the prompt, sent at 45 s) reached the agent but got no answer: ask again.',
    /next message resumes the thread/,
  ],
  ['derived/no-log', "Codex's log was not available, so hidden retries could not be seen.", /status page/],
  ['derived/busy-timeout', 'it was still working when its time ran out', /split the work/],
  ['0.155.1/ws-401', "OpenAI rejected Codex's credentials (HTTP 401).", /Sign in again/],
  ['0.155.1/mcp-required-crash', 'a required MCP server did not start', /MCP servers/],
  ['0.155.1/sigkill', 'Codex exited by itself', /out of memory/],
  ['0.155.1/upgrade-405', 'It fell back from WebSocket to HTTP at 6.6 s.', /^$/],
])('%s says: %s', (name, finding, step) => {
  const { findings, nextStep } = diagnose(recordsOf(factsOf(rowsOf(name)))[0]!);
  expect(findings.join(' ')).toContain(finding);
  expect(nextStep ?? '').toMatch(step);
});
