import type { Detail } from '../../journal/format.js';
import type { TurnRecord } from '../turns/record.js';
import type { StartupStep } from '../turns/turn.js';
import { FAILED_WHILE_WAITING } from './waits.js';
import { CAUSE_WORDS, CODEX_OWN_WORDS } from './wording.js';

export interface Words {
  /** A clause. */
  what: string;
  /** One or more sentences. */
  next: string;
}

const DETAIL_WORDS: Record<Detail, Words> = {
  session_budget: {
    what: 'the thread has used up its own budget of tokens',
    next: "Raise the session's budget in Codex's settings, or start a new thread. The account's limit is not at fault.",
  },
  flex_unavailable: {
    what: 'OpenAI has no capacity in the flex tier',
    next: 'Wait for capacity, or change to the default service tier.',
  },
  inference_hook: {
    what: "a hook of the account's workspace denied the request to the model",
    next: "Ask the workspace's administrator which rule denied it. The same words will be denied again.",
  },
  too_many_denials: {
    what: "Codex's reviewer denied too many actions",
    next: 'Allow those actions explicitly, or ask for the work to be done another way.',
  },
  sandbox: {
    what: "Codex's sandbox failed",
    next: "Check the sandbox setting, and that the container allows Codex's sandbox.",
  },
  account_missing: {
    what: 'the ChatGPT login has no account or workspace',
    next: 'Sign in again, and choose a workspace. Every turn fails until then.',
  },
  account_lookup: {
    what: 'Codex could not look the ChatGPT account up',
    next: 'Check that the proxy or gateway lets Codex reach chatgpt.com. The login itself may be fine.',
  },
  database_locked: {
    what: 'Codex could not open its state database, which another process holds',
    next: 'Stop any other Codex that uses the same home folder.',
  },
  database: {
    what: 'Codex could not open its state database, which another process may hold',
    next: "Stop any other Codex that uses the same home folder, and check that folder's owner and free space.",
  },
  install: {
    what: "Codex's launcher could not find the Codex binary",
    next: 'Install Codex again, with its optional dependencies, on the platform that runs it.',
  },
  config: { what: 'Codex could not read its configuration', next: `Mend its config.toml. ${CODEX_OWN_WORDS}` },
  mcp_required: {
    what: 'a required MCP server did not start',
    next: `Check that the required MCP servers start. ${CODEX_OWN_WORDS}`,
  },
};

/** The stall that the turn is in, or ended in. */
export function lastingStall({ stalls }: TurnRecord): TurnRecord['stalls'][number] | undefined {
  return stalls.find((stall) => !stall.recovered);
}

/** It was cut short, with no error or silence before that. */
export function isUnexplained({ cause, outcome, httpStatus, causeDetail }: TurnRecord): boolean {
  return cause === 'other' && outcome !== 'failed' && !httpStatus && !causeDetail;
}

function startupWords(step: StartupStep, { outcome }: TurnRecord): Words {
  const request = step === 'thread' ? 'the request for a thread' : 'its first request, initialize';
  if (step === 'spawn')
    return { what: 'Codex did not start', next: 'Check that Codex is installed, and that the client can run it.' };
  if (outcome === 'failed')
    return {
      what: `Codex was up, but refused ${request}`,
      next:
        step === 'thread'
          ? `Check Codex's settings, and that required MCP servers start. ${CODEX_OWN_WORDS}`
          : CODEX_OWN_WORDS,
    };
  if (outcome === 'crashed')
    return {
      what: `it had not yet answered ${request}`,
      next: "Check Codex's settings and its home folder, and whether the container ran out of memory.",
    };
  return step === 'thread'
    ? {
        what: `Codex was up, but never answered ${request}`,
        next: 'There is no error to read. An MCP server that hangs as it starts, or a very long history, can cause this.',
      }
    : {
        what: `Codex never answered ${request}`,
        next: 'There is no error to read. Check that no other Codex holds its home folder, and that the host is not overloaded.',
      };
}

function silenceWords(record: TurnRecord): Words {
  if (record.phase !== 'hook' && record.warnings.includes('never_closed'))
    return { what: 'Codex had not ended it', next: 'The next message resumes the thread.' };
  const known = FAILED_WHILE_WAITING[record.subagentPhase ?? record.phase ?? 'model'];
  if (known) return known;
  if (record.acknowledged === null)
    return {
      what: record.subagentPhase ? 'its sub-agent got nothing from the model' : 'nothing shows why it went silent',
      next: CAUSE_WORDS.disconnected.next,
    };
  return record.acknowledged
    ? {
        what: 'the model was either still thinking, or its stream had died',
        next: 'The next message resumes the thread. If it keeps happening, ask for smaller steps or a lower reasoning effort.',
      }
    : { what: 'the request to the model got no reply', next: CAUSE_WORDS.idle_timeout.next };
}

function causeWords(record: TurnRecord): Words | null {
  const { cause, causeDetail, startupStep, phase } = record;
  if (!cause) return null;
  if (causeDetail) return DETAIL_WORDS[causeDetail];
  if (cause === 'startup') return startupWords(startupStep ?? 'spawn', record);
  if (cause === 'silence') return silenceWords(record);
  // Codex's idle timeout runs on during a safety check, so there it proves no fault of the connection.
  if (cause === 'idle_timeout' && (lastingStall(record) ?? record).phase === 'safety_check')
    return FAILED_WHILE_WAITING.safety_check!;
  if (cause === 'thread_missing' && startupStep)
    return {
      what: 'the thread could not be resumed, because Codex has no record of it',
      next: "Start a new thread, and check that Codex's home folder is kept from one run to the next.",
    };
  if (cause === 'context_window' && phase === 'compaction')
    return { ...CAUSE_WORDS.context_window, next: 'Start a new thread.' };
  if (cause === 'server_error' && record.onUpgrade)
    return {
      what: 'the WebSocket upgrade was answered with a server error',
      next: 'Suspect the proxy or gateway first: let WebSocket upgrades through it, or have it answer 426 so that Codex falls back to HTTP.',
    };
  return CAUSE_WORDS[cause];
}

/** A turn that was cut short from outside has no error of Codex's to read. */
function stepAfterCut(record: TurnRecord): string | undefined {
  const { outcome, cause } = record;
  if ((outcome === 'vanished' || outcome === 'crashed') && (cause === 'other' || cause === 'silence'))
    return 'Check whether the container was restarted or ran out of memory.';
  if (isUnexplained(record) && record.timeToFirstErrorSeconds === null)
    return "Codex had reported no error. Look in the client's log for why it stopped Codex, such as a restart.";
  return undefined;
}

/** Why a turn failed, and what to do. It goes by all that is known: the cause, its detail, and what it waited for. */
export function failureWords(record: TurnRecord): Words | null {
  const words = causeWords(record);
  if (!words) return null;
  const { cause, phase, httpStatus } = record;
  const status = httpStatus && httpStatus !== 200 ? ` (HTTP ${httpStatus})` : '';
  const next = stepAfterCut(record) ?? words.next;
  const hadError = cause !== 'silence' && cause !== 'busy' && !isUnexplained(record);
  if (phase !== 'compaction' || !hadError) return { what: words.what + status, next };
  return {
    what: `the compaction of the conversation failed${cause === 'other' ? '' : `, because ${words.what}`}${status}`,
    next: `${next} Later turns try the compaction again, and may fail until a new thread is started.`,
  };
}
