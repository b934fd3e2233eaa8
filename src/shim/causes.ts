import type { Reason } from '../journal/facts.js';
import type { Cause, Detail } from '../journal/format.js';
import { count, fields, text, type Fields } from '../json.js';

type Rule = [RegExp, Cause, Detail?];

const BY_VARIANT: Rule[] = [
  [/^usageLimitExceeded$|SpendLimitExceeded$/, 'usage_limit'],
  [/^rateLimitExceeded$/, 'rate_limit'],
  [/^serverOverloaded$/, 'overloaded'],
  [/^contextWindowExceeded$/, 'context_window'],
  [/^unauthorized$/, 'auth'],
  [/^internalServerError$/, 'server_error'],
  [/^badRequest$/, 'bad_request'],
  [/^sessionBudgetExceeded$/, 'usage_limit', 'session_budget'],
  [/^flexUnavailable$/, 'overloaded', 'flex_unavailable'],
  [/^policyCapacityUnavailable$/, 'overloaded'],
  [/^modelNotFound$/, 'not_found'],
  [/Policy(Violation)?$/, 'policy'],
  [/^inferenceHookDenied$/, 'policy', 'inference_hook'],
  [/^tooManyDenials$/, 'other', 'too_many_denials'],
  [/^sandboxError$/, 'other', 'sandbox'],
];

/** With a ChatGPT login Codex first looks the account up. A status in these errors is the lookup's, not the model's. */
const BY_ACCOUNT_LOOKUP: Rule[] = [
  [/workspace routing (requires|discovery unauthorized)|workspace missing from routing/i, 'auth', 'account_missing'],
  [/workspace routing discovery/i, 'connect_failed', 'account_lookup'],
];

/** A safety refusal comes as a 400, as a 403, or inside a stream with no status. */
const BY_POLICY: Rule[] = [
  [/\b(cyber|bio)_policy\b|misalignment_policy|content_policy_violation|\binvalid_prompt\b/i, 'policy'],
  [/violating our usage polic|content for safety reasons|flagged for (possible|potential)/i, 'policy'],
];

/** OpenAI answers 400 or 404 to very different mistakes, and only the body tells them apart. */
const BY_BODY: Rule[] = [
  ...BY_POLICY,
  [/context_length_exceeded/, 'context_window'],
  [/duplicate item found/i, 'bad_history'],
  [
    /\binput\[\d+\]|encrypted[_ ]content|no tool (output|call) found for|\bitem (with id )?'\w+' (not found|of type)/i,
    'bad_history',
  ],
  [/model_not_found|\bmodel\b.{0,80}\b(does not exist|not found)|model is not supported/i, 'not_found'],
];

/** The causes that an error's body can narrow down. */
const NARROWED_BY: Partial<Record<Cause, Rule[]>> = {
  bad_request: BY_BODY,
  not_found: BY_BODY,
  other: BY_BODY,
  forbidden: BY_POLICY,
  disconnected: BY_POLICY,
};

/** Codex's wording when it refuses one of the client's requests, or gives up on starting. */
const BY_REFUSAL: Rule[] = [
  [/thread not found|no rollout found/i, 'thread_missing'],
  [/required MCP servers failed/i, 'other', 'mcp_required'],
  [/^Error: Missing optional dependency/, 'other', 'install'],
  [/database is locked/i, 'other', 'database_locked'],
  [/failed to (initialize sqlite|open state DB)/i, 'other', 'database'],
  [/^Error: (invalid type|unknown variant|unknown field|.{0,200}config\.toml:\d)/, 'other', 'config'],
  [/(error (loading|parsing)|failed to (load|reload)) (default )?config|error parsing -c/i, 'other', 'config'],
];

const BY_TEXT: Rule[] = [
  [/idle timeout/i, 'idle_timeout'],
  // Codex's log and its retry notices carry no variant, only its fixed wording for one.
  [/hit your usage limit|quota exceeded/i, 'usage_limit'],
  [/rate limit (reached|exceeded)/i, 'rate_limit'],
  [/is at capacity/i, 'overloaded'],
  [/ran out of room in the model/i, 'context_window'],
  [/currently experiencing high demand/i, 'server_error'],
  [/invalid[_ ]request/i, 'bad_request'],
  [
    /connection (refused|failed)|failed to (connect|lookup)|error sending request|dns error|unreachable/i,
    'connect_failed',
  ],
  [/disconnected|closed|connection reset|broken pipe/i, 'disconnected'],
];

const STATUS_IN_TEXT = /(?:\bstatus"?\s*:?\s*|^http |HTTP error: )([1-5]\d\d)\b/;

function match(rules: Rule[], subject: string): Reason | undefined {
  const rule = rules.find(([pattern]) => pattern.test(subject));
  return rule && { cause: rule[1], detail: rule[2] };
}

function byStatus(status: number | undefined, onUpgrade: boolean): Reason | undefined {
  if (status === undefined) return undefined;
  if (status === 401) return { cause: 'auth' };
  if (status === 429) return { cause: 'rate_limit' };
  if (status >= 500) return { cause: 'server_error' };
  if (onUpgrade) return { cause: 'upgrade_refused' };
  if (status === 403) return { cause: 'forbidden' };
  if (status === 404) return { cause: 'not_found' };
  return status === 400 ? { cause: 'bad_request' } : undefined;
}

interface Evidence {
  message: string;
  variant?: string;
  status?: unknown;
  onUpgrade?: boolean;
}

/** Reduces an error to a cause and an HTTP status. Its text goes no further than this function. */
export function reasonFor({ message, variant = '', status, onUpgrade }: Evidence): Reason {
  const code = count(status) || count(STATUS_IN_TEXT.exec(message)?.[1]);
  const httpStatus = code >= 100 && code <= 599 ? code : undefined;
  const upgrade = onUpgrade ?? /url: wss?:/.test(message);
  const broad = match(BY_VARIANT, variant) ??
    match(BY_ACCOUNT_LOOKUP, message) ??
    byStatus(httpStatus, upgrade) ??
    match(BY_TEXT, message) ?? { cause: onUpgrade ? 'connect_failed' : 'other' };
  const named = variant === 'modelNotFound' || broad.detail !== undefined;
  const reason = (!named && match(NARROWED_BY[broad.cause] ?? [], message)) || broad;
  return { ...reason, status: httpStatus, upgrade: (upgrade && httpStatus !== undefined) || undefined };
}

/** The reason in an `error` notification or a `turn/completed`. */
export function reasonForError(value: unknown): Reason {
  const error = fields(value);
  const info = error.codexErrorInfo;
  const [variant, details] = Object.entries(fields(info))[0] ?? [text(info)];
  const message = `${text(error.message)} ${text(error.additionalDetails)}`;
  return reasonFor({ message, variant, status: fields(details).httpStatusCode });
}

/** The reason in an RPC error, or in the last words of a Codex that could not start. */
export function reasonForRefusal(error: Fields): Reason {
  return match(BY_REFUSAL, text(error.message)) ?? reasonForError({ ...fields(error.data), ...error });
}

/** The 2 in "Reconnecting... 2/5". It pairs a notice on stdout with its line in the log. */
export function retryNumber(message: unknown): number | undefined {
  return count(/\b(\d{1,6})\/\d/.exec(text(message))?.[1]) || undefined;
}
