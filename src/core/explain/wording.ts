import type { Cause } from '../../journal/format.js';
import type { Phase } from '../turns/turn.js';
import { grouped } from './numbers.js';

// The operator's words. The CLI, the pages, the notices and the alert rules all take them from here.

export const WAITING_FOR: Record<Phase, string> = {
  startup: 'waiting for Codex to start',
  model: 'waiting for the model',
  tool: 'waiting for a tool',
  client: 'waiting for the client to answer a request from Codex',
  subagent: 'waiting for a sub-agent',
  compaction: 'waiting for the conversation to be compacted',
  hook: 'waiting for a hook',
  review: "waiting for Codex's approval review",
  safety_check: "waiting for OpenAI's safety check",
};

/** NanoClaw keeps no log of them. */
export const CODEX_OWN_WORDS =
  'Codex\'s own words are in the client\'s error: in NanoClaw, the "Error:" reply in the chat.';
const MAX_LISTED = 12;
const CHECK_UPSTREAM = "If it keeps happening, check OpenAI's status page";

/** Each cause as a clause, and what to do about it. */
export const CAUSE_WORDS: Record<Cause, { what: string; next: string }> = {
  idle_timeout: {
    what: 'the connection to the model went silent',
    next: `The next message resumes the thread on a new connection. ${CHECK_UPSTREAM} and any proxy on the way.`,
  },
  disconnected: {
    what: 'the stream from the model was cut off',
    next: `The next message resumes the thread. ${CHECK_UPSTREAM} and any proxy on the way.`,
  },
  connect_failed: {
    what: 'Codex could not connect to the model',
    next: "Check the network, DNS and the proxy or gateway from the agent's container.",
  },
  upgrade_refused: {
    what: 'the WebSocket upgrade was refused',
    next: 'Let WebSocket upgrades through the proxy or gateway, or have it answer 426 so that Codex falls back to HTTP.',
  },
  auth: {
    what: "OpenAI rejected Codex's credentials",
    next: 'Sign in again or replace the API key. Every turn fails until then.',
  },
  rate_limit: {
    what: 'OpenAI is rate-limiting the account',
    next: 'Wait a minute before the next message, or run fewer agents at once.',
  },
  usage_limit: {
    what: 'the account has reached its usage limit',
    next: 'Wait for the limit to reset, or raise it. Every turn fails until then.',
  },
  overloaded: {
    what: 'the model is at capacity',
    next: 'It usually passes within minutes. If not, change to another model.',
  },
  server_error: {
    what: 'OpenAI answered with a server error',
    next: `It usually passes within minutes. ${CHECK_UPSTREAM}.`,
  },
  bad_request: {
    what: 'OpenAI rejected the request as invalid',
    next: `Check the group's model and effort settings. ${CODEX_OWN_WORDS}`,
  },
  context_window: {
    what: "the conversation no longer fits the model's context window",
    next: 'Compact the conversation or start a new thread.',
  },
  policy: {
    what: 'OpenAI refused the request under its safety policy',
    next: 'Rephrase the request, or ask OpenAI for access to this kind of work. The same words will be refused again.',
  },
  not_found: { what: 'the model was not found', next: "Check the model's name, or change to another model." },
  forbidden: {
    what: 'the request was forbidden',
    next: 'Check that the account may use this model from this region, and that no proxy blocks it.',
  },
  bad_history: {
    what: "OpenAI rejected something in the thread's history",
    next: 'Start a new thread, which drops the conversation (in NanoClaw, /clear). Every turn on this one will fail in the same way.',
  },
  thread_missing: {
    what: 'Codex has no such thread loaded',
    next: 'Resume the thread first, or start a new one. Sending the prompt again fails in the same way.',
  },
  startup: {
    what: 'Codex did not start',
    next: `Check that Codex is installed, and that required MCP servers start. ${CODEX_OWN_WORDS}`,
  },
  silence: {
    // What it waited for says more, and `failureWords` has that.
    what: 'it went silent, with no error',
    next: 'Its record says what it was waiting for: the model, a tool, or something else.',
  },
  busy: {
    what: 'it was still working when its time ran out',
    next: 'Ask the agent to carry on, or split the work into smaller steps.',
  },
  other: { what: 'the cause is not one that turnwatch knows', next: CODEX_OWN_WORDS },
};

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** Seconds throughout, so that every figure can be held against the 300 s and 600 s marks. */
export function duration(seconds: number): string {
  if (seconds < 0.095) return `${Math.round(seconds * 1000)} ms`;
  return `${seconds < 9.95 ? seconds.toFixed(1) : Math.round(seconds)} s`;
}

export function listed(items: string[]): string {
  const shown = items.slice(0, MAX_LISTED).join(', ');
  return items.length > MAX_LISTED ? `${shown} and ${items.length - MAX_LISTED} more` : shown;
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

/** Text from outside, with nothing in it that can begin a new line, move a cursor or reverse the direction of writing. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu, ' ');
}

/** The same with single spaces, as characters, so that cutting it short cannot split one. */
export function tidyCharacters(text: string): string[] {
  return Array.from(oneLine(text).replace(/\s+/g, ' ').trim());
}
