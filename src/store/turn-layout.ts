import type * as Core from '../core/turns/turn.js';
import type { Tokens } from '../journal/facts.js';
import { listOf, PLAIN, record, type Layout } from './layout.js';

// How database format 2 stores a turn. The order of the fields is the format: add a new one at the end of its record,
// and make it optional. Any other change needs a migration.

const TOKENS = record<Tokens>({ input: PLAIN, output: PLAIN, cached: PLAIN, reasoning: PLAIN });

const ATTEMPT = record<Core.Attempt>({
  start: PLAIN,
  end: PLAIN,
  transport: PLAIN,
  acknowledged: PLAIN,
  lastFrame: PLAIN,
  tokens: TOKENS,
  fault: PLAIN,
  unlogged: PLAIN,
});

const FAULT = record<Core.Fault>({
  at: PLAIN,
  cause: PLAIN,
  status: PLAIN,
  retried: PLAIN,
  reported: PLAIN,
  fatal: PLAIN,
  fallback: PLAIN,
  logged: PLAIN,
  warned: PLAIN,
  number: PLAIN,
  settledAt: PLAIN,
  upgrade: PLAIN,
  detail: PLAIN,
});

const ITEM = record<Core.Item>({
  start: PLAIN,
  end: PLAIN,
  id: PLAIN,
  kind: PLAIN,
  name: PLAIN,
  failed: PLAIN,
  waitsFor: PLAIN,
  reopened: PLAIN,
  logged: PLAIN,
});

const PROMPT = record<Core.Input>({
  fate: PLAIN,
  messages: PLAIN,
  input: PLAIN,
  echoed: PLAIN,
  reply: PLAIN,
  followUp: PLAIN,
  held: PLAIN,
  dropped: PLAIN,
});

const STEER = record<Core.Steer>({
  fate: PLAIN,
  messages: PLAIN,
  input: PLAIN,
  echoed: PLAIN,
  reply: PLAIN,
  at: PLAIN,
  end: PLAIN,
  via: PLAIN,
  followUp: PLAIN,
  queued: PLAIN,
  accepted: PLAIN,
  acceptedAs: PLAIN,
  refusedBefore: PLAIN,
  reopened: PLAIN,
  held: PLAIN,
  dropped: PLAIN,
});

const STALL = record<Core.Stall>({
  start: PLAIN,
  end: PLAIN,
  phase: PLAIN,
  subagentPhase: PLAIN,
  acknowledged: PLAIN,
  confirmed: PLAIN,
});

const ENDING = record<Core.Ending>({
  at: PLAIN,
  outcome: PLAIN,
  cause: PLAIN,
  status: PLAIN,
  onUpgrade: PLAIN,
  inferred: PLAIN,
  superseded: PLAIN,
  detail: PLAIN,
});

const LIFE = record<{ stage: string; ending?: Core.Ending }>({ stage: PLAIN, ending: ENDING }) as Layout<Core.Life>;

const WAIT = record<Core.Wait>({ phase: PLAIN, since: PLAIN, subagentPhase: PLAIN, hook: PLAIN, request: PLAIN });

const TOKEN_SUMS = record<NonNullable<Core.Scratch['tokenSums']>>({ log: TOKENS, stdout: TOKENS, announced: TOKENS });

const SCRATCH = record<Core.Scratch>({
  weight: PLAIN,
  openItems: PLAIN,
  started: PLAIN,
  wireId: PLAIN,
  interruptAsked: PLAIN,
  backToModel: PLAIN,
  lastError: PLAIN,
  fatal: PLAIN,
  revived: PLAIN,
  silentIn: PLAIN,
  tokenSums: TOKEN_SUMS,
  unacknowledgedSince: PLAIN,
  endsInMessage: PLAIN,
  request: PLAIN,
  resume: PLAIN,
  reconnect: PLAIN,
});

/** The lists that can grow long. Their order is part of the format too. */
export const LONG_LISTS = {
  attempts: listOf(ATTEMPT),
  items: listOf(ITEM),
  faults: listOf(FAULT),
  steers: listOf(STEER),
  stalls: listOf(STALL),
};

export const TURN = record<Core.Turn>({
  serial: PLAIN,
  id: PLAIN,
  kind: PLAIN,
  group: PLAIN,
  threadId: PLAIN,
  startedBy: PLAIN,
  nanoclaw: PLAIN,
  model: PLAIN,
  codexVersion: PLAIN,
  logAvailable: PLAIN,
  timeoutMs: PLAIN,
  deadline: PLAIN,
  life: LIFE,
  wait: WAIT,
  startedAt: PLAIN,
  start: PLAIN,
  lastProgress: PLAIN,
  longestSilence: PLAIN,
  firstOutput: PLAIN,
  prompt: PROMPT,
  attempts: LONG_LISTS.attempts,
  items: LONG_LISTS.items,
  faults: LONG_LISTS.faults,
  steers: LONG_LISTS.steers,
  stalls: LONG_LISTS.stalls,
  warnings: PLAIN,
  rescues: PLAIN,
  tokens: TOKENS,
  scratch: SCRATCH,
  startup: PLAIN,
  firstError: PLAIN,
  parent: PLAIN,
  aliases: PLAIN,
  startupStep: PLAIN,
  task: PLAIN,
  rescue: PLAIN,
  subagentFaults: listOf(FAULT),
  gap: PLAIN,
  truncated: PLAIN,
  stallAfterMs: PLAIN,
});
