import type { Cause, RescueKind } from '../journal/format.js';
import type { Outcome } from '../core/turns/turn.js';
import type { Reply, Script } from './stand-in.js';

export interface Timers {
  /** Undefined leaves Codex its own. */
  idleTimeoutSeconds?: number;
  turnTimeoutSeconds: number;
  steerAtSeconds: number;
  silentAfterSeconds: number;
  /** Rescue's. */
  ackTimeoutSeconds: number;
}

export const FULL_TIMERS: Timers = {
  turnTimeoutSeconds: 600,
  steerAtSeconds: 45,
  silentAfterSeconds: 300,
  ackTimeoutSeconds: 60,
};
/** As at full length, the client's timer fires after the hidden retry and before the first error. */
export const SCALED_TIMERS: Timers = {
  idleTimeoutSeconds: 5,
  turnTimeoutSeconds: 9.5,
  steerAtSeconds: 1,
  silentAfterSeconds: 4,
  ackTimeoutSeconds: 2,
};

export interface Scenario {
  description: string;
  script: Script;
  websockets?: boolean;
  /** Sends a follow-up into the turn. */
  steers?: boolean;
  /** Then resumes the thread on a new process, unless rescue is on. */
  resumes?: boolean;
  expected: { outcome: Outcome; cause: Cause | null; hiddenRetries: number }[];
  /** Whether the request that its turn stalls on has been acknowledged. */
  acknowledged?: boolean;
  /** How its turn ends with rescue, if a rule has anything to do. */
  rescued?: { outcome: Outcome; by?: RescueKind };
}

export const ANSWER: Reply = { kind: 'answer', text: 'Done.' };
const SILENCE: Reply = { kind: 'silence' };
/** The keepalives come often enough to hold off Codex's idle timeout, also when that is scaled. */
const THINKING: Reply = { kind: 'acknowledged', keepaliveMs: 1500 };
/** It ends when Codex has gone and its output can no longer be written. */
const DEV_SERVER: Reply = { kind: 'command', command: 'while echo tick; do sleep 2; done', yieldMs: 250 };
const TIMED_OUT_IN_SILENCE = { outcome: 'timeout', cause: 'silence', hiddenRetries: 0 } as const;
const COMPLETED = { outcome: 'completed', cause: null, hiddenRetries: 0 } as const;

export const SCENARIOS = {
  'silent-socket': {
    description: 'the WebSocket goes silent, a follow-up is steered into the dead turn, and the thread is then resumed',
    script: { replies: [ANSWER], silentFirstTurn: true, silentWarmup: true },
    steers: true,
    resumes: true,
    expected: [{ outcome: 'timeout', cause: 'idle_timeout', hiddenRetries: 1 }, COMPLETED],
    acknowledged: false,
    rescued: { outcome: 'completed', by: 'reconnected' },
  },
  'quiet-model': {
    description: 'the request is acknowledged, and the model then says nothing, as when it is thinking',
    script: { replies: [THINKING] },
    expected: [TIMED_OUT_IN_SILENCE],
    acknowledged: true,
  },
  'no-headers': {
    description: 'an HTTP request never gets its response headers, for which Codex has no timeout',
    script: { replies: [{ kind: 'no_headers' }] },
    websockets: false,
    expected: [TIMED_OUT_IN_SILENCE],
    acknowledged: false,
    rescued: { outcome: 'timeout', by: 'reconnected' },
  },
  'chatty-command': {
    description: 'a command keeps printing in the background while the model is silent',
    script: { replies: [DEV_SERVER, THINKING] },
    expected: [TIMED_OUT_IN_SILENCE],
    acknowledged: true,
  },
  'silent-sse': {
    description: 'an HTTP stream goes silent, and the client stops Codex at its first retry notice',
    script: { replies: [SILENCE] },
    websockets: false,
    expected: [{ outcome: 'abandoned', cause: 'idle_timeout', hiddenRetries: 0 }],
    rescued: { outcome: 'timeout', by: 'retry_waited' },
  },
  'stall-recovers': {
    description: 'one stall, which the hidden retry mends',
    script: { replies: [SILENCE, ANSWER] },
    expected: [{ ...COMPLETED, hiddenRetries: 1 }],
    rescued: { outcome: 'completed', by: 'reconnected' },
  },
  'upgrade-refused': {
    description: 'a proxy answers the WebSocket upgrade with 405',
    script: { replies: [ANSWER], refuseUpgrade: 405 },
    expected: [{ outcome: 'abandoned', cause: 'upgrade_refused', hiddenRetries: 1 }],
    rescued: { outcome: 'completed', by: 'retry_waited' },
  },
  'usage-limit': {
    description: 'the account has reached its usage limit',
    script: {
      replies: [
        {
          kind: 'error',
          status: 429,
          error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' },
        },
      ],
    },
    expected: [{ outcome: 'failed', cause: 'usage_limit', hiddenRetries: 0 }],
  },
  'bad-key': {
    description: 'the API key is rejected',
    script: {
      replies: [
        { kind: 'error', status: 401, error: { type: 'invalid_request_error', message: 'Incorrect API key provided' } },
      ],
    },
    expected: [{ outcome: 'abandoned', cause: 'auth', hiddenRetries: 1 }],
  },
  // Last, so that running them all ends on a good turn, which resolves the alerts that the others raise.
  healthy: {
    description: 'a good turn with a tool call',
    script: { replies: [{ kind: 'command', command: 'echo drill' }, ANSWER] },
    expected: [COMPLETED],
  },
} satisfies Record<string, Scenario>;

export type ScenarioName = keyof typeof SCENARIOS;
