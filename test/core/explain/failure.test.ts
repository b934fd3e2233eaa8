import { describe, expect, test } from 'vitest';
import { diagnose } from '../../../src/core/explain/diagnosis.js';
import { failureWords } from '../../../src/core/explain/failure.js';
import type { TurnRecord } from '../../../src/core/turns/record.js';
import { FAILURES, PHASES, type Phase } from '../../../src/core/turns/turn.js';
import type { Cause, Detail } from '../../../src/journal/format.js';
import { failedWith, recordWith } from '../../support/records.js';
import { Script } from '../../support/script.js';

type Said = [what: string, next: string];

const wordsFor = (changes: Partial<TurnRecord>) => failureWords(failedWith(changes))!;
const saying = ([what, next]: Said) => ({ what: expect.stringContaining(what), next: expect.stringContaining(next) });

const BY_CAUSE: Record<Cause, Said> = {
  idle_timeout: ['went silent', 'on a new connection'],
  disconnected: ['was cut off', 'resumes the thread'],
  connect_failed: ['could not connect', 'DNS'],
  upgrade_refused: ['upgrade was refused', 'through the proxy'],
  auth: ['credentials', 'Sign in again'],
  rate_limit: ['rate-limiting', 'Wait a minute'],
  usage_limit: ['usage limit', 'limit to reset'],
  overloaded: ['at capacity', 'another model'],
  server_error: ['OpenAI answered with a server error', 'status page'],
  bad_request: ['as invalid', 'model and effort settings'],
  context_window: ['context window', 'Compact the conversation'],
  policy: ['safety policy', 'refused again'],
  not_found: ['model was not found', "model's name"],
  forbidden: ['forbidden', 'region'],
  bad_history: ["thread's history", 'Start a new thread'],
  thread_missing: ['no such thread', 'Resume the thread first'],
  startup: ['did not start', 'is installed'],
  silence: ['nothing shows why', 'status page'],
  busy: ['still working', 'split the work'],
  other: ['not one that turnwatch knows', "Codex's own words"],
};

const BY_DETAIL: Record<Detail, Said> = {
  session_budget: ['its own budget', "account's limit is not at fault"],
  flex_unavailable: ['flex tier', 'default service tier'],
  inference_hook: ["account's workspace denied", 'administrator'],
  too_many_denials: ['denied too many', 'Allow those actions'],
  sandbox: ['sandbox failed', 'sandbox setting'],
  account_missing: ['no account or workspace', 'choose a workspace'],
  account_lookup: ['look the ChatGPT account up', 'login itself may be fine'],
  database_locked: ['another process holds', 'Stop any other Codex'],
  database: ['another process may hold', 'free space'],
  config: ['its configuration', 'config.toml'],
  install: ['find the Codex binary', 'Install Codex again'],
  mcp_required: ['required MCP server', 'MCP servers start'],
};

const BY_WAIT: Record<Exclude<Phase, 'model'>, Said> = {
  startup: ['never got as far as asking the model', 'MCP servers'],
  tool: ['a tool never finished', 'in the background'],
  client: ['to the client was never answered', 'approval settings'],
  subagent: ['never reported back', 'without waiting for it'],
  compaction: ['compaction of the conversation never finished', 'tries it again'],
  hook: ['a hook never returned', 'give it a timeout'],
  review: ['review never finished', 'did not run'],
  safety_check: ['still holding the answer', 'held again'],
};

test.each(Object.entries(BY_CAUSE))('the cause %s has its own words and next step', (cause, said) => {
  expect(wordsFor({ cause: cause as Cause })).toEqual(saying(said));
});

test.each(Object.entries(BY_DETAIL))('the detail %s outranks the cause', (detail, said) => {
  expect(wordsFor({ cause: 'usage_limit', causeDetail: detail as Detail })).toEqual(saying(said));
});

test.each<[TurnRecord['startupStep'], TurnRecord['outcome'], ...Said]>([
  ['spawn', 'failed', 'Codex did not start', 'is installed'],
  ['spawn', 'crashed', 'Codex did not start', 'is installed'],
  ['initialize', 'failed', 'was up, but refused its first request', "Codex's own words"],
  ['initialize', 'crashed', 'not yet answered its first request', 'out of memory'],
  ['initialize', 'abandoned', 'Codex never answered its first request', 'no other Codex'],
  ['thread', 'failed', 'was up, but refused the request for a thread', 'required MCP servers'],
  ['thread', 'crashed', 'not yet answered the request for a thread', 'out of memory'],
  ['thread', 'abandoned', 'was up, but never answered the request for a thread', 'An MCP server that hangs'],
])('a start-up at the step %s that is %s', (startupStep, outcome, ...said) => {
  const words = wordsFor({ cause: 'startup', startupStep, outcome });
  expect(words).toEqual(saying(said));
  expect(words.next.includes('is installed')).toBe(startupStep === 'spawn');
  expect(words.next.includes('MCP')).toBe(startupStep === 'thread' && outcome !== 'crashed');
});

describe('a silence', () => {
  const silent = { outcome: 'timeout', cause: 'silence', silenceSeconds: 600 } as const;

  test.each(Object.entries(BY_WAIT))("in the wait %s is named for it, be it a sub-agent's", (wait, said) => {
    expect(wordsFor({ ...silent, phase: wait as Phase })).toEqual(saying(said));
    expect(wordsFor({ ...silent, phase: 'subagent', subagentPhase: wait as Phase })).toEqual(saying(said));
  });

  test('is unexplained only if it waited for the model, and frames could not be seen', () => {
    const unexplained = FAILURES.flatMap((outcome) =>
      PHASES.flatMap((phase) =>
        [true, false, null].flatMap((acknowledged) => {
          const { findings } = diagnose(failedWith({ ...silent, outcome, phase, acknowledged }));
          return findings.join().includes('nothing shows why') ? `${phase} ${acknowledged}` : [];
        }),
      ),
    );
    expect(new Set(unexplained)).toEqual(new Set(['model null']));
  });

  test.each<[Partial<TurnRecord>, ...Said]>([
    [{ acknowledged: true }, 'either still thinking, or its stream had died', 'reasoning effort'],
    [{ acknowledged: false }, 'got no reply', 'new connection'],
    [{ phase: 'tool', warnings: ['never_closed'] }, 'Codex had not ended it', 'resumes the thread'],
    [{ phase: 'hook', warnings: ['never_closed'] }, 'a hook never returned', 'give it a timeout'],
  ])('with %j', (changes, ...said) => expect(wordsFor({ ...silent, ...changes })).toEqual(saying(said)));
});

test('a 502 on an upgrade names the proxy, and one on a request does not', () => {
  const error = { cause: 'server_error', status: 502, willRetry: true } as const;
  const after = (upgrade: boolean) =>
    failureWords(
      new Script()
        .start()
        .add('error', { ...error, upgrade })
        .stop().record,
    );
  expect(after(true)).toEqual(saying(['upgrade was answered with a server error (HTTP 502)', 'Suspect the proxy']));
  expect(after(false)).toEqual(saying(['OpenAI answered with a server error (HTTP 502)', 'status page']));
  expect(wordsFor({ cause: 'auth', onUpgrade: true })).toEqual(saying(BY_CAUSE.auth));
});

test('the 200 of a stream that failed later is left out', () => {
  expect(wordsFor({ cause: 'disconnected', httpStatus: 200 }).what).not.toContain('HTTP');
});

test.each<[TurnRecord['outcome'], Cause, boolean]>([
  ['vanished', 'other', true],
  ['vanished', 'silence', true],
  ['crashed', 'other', true],
  ['crashed', 'auth', false],
  ['abandoned', 'other', false],
])('%s with the cause %s points at the container: %s', (outcome, cause, expected) => {
  expect(wordsFor({ outcome, cause }).next.includes('container was restarted')).toBe(expected);
});

test('a compaction that fails is named, with its cause if there is one', () => {
  const failed = 'the compaction of the conversation failed';
  expect(wordsFor({ phase: 'compaction' })).toMatchObject({ what: failed });
  expect(wordsFor({ phase: 'compaction', cause: 'overloaded' })).toEqual(
    saying([`${failed}, because the model is at capacity`, 'another model. Later turns try the compaction again']),
  );
  expect(wordsFor({ cause: 'overloaded' }).what).toBe('the model is at capacity');
  expect(wordsFor({ phase: 'compaction', cause: 'busy', outcome: 'timeout' }).what).not.toContain(failed);
});

test('a turn that has not failed has no words of failure', () => expect(failureWords(recordWith())).toBeNull());
