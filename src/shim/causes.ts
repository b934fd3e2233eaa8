import type { Reason } from '../journal/facts.js';
import type { Cause } from '../journal/format.js';
import { count, fields, text } from '../json.js';

const BY_VARIANT: [RegExp, Cause][] = [
  [/^usageLimitExceeded$|SpendLimitExceeded$/, 'usage_limit'],
  [/^rateLimitExceeded$/, 'rate_limit'],
  [/^serverOverloaded$/, 'overloaded'],
  [/^contextWindowExceeded$/, 'context_window'],
  [/^unauthorized$/, 'auth'],
  [/^internalServerError$/, 'server_error'],
  [/^badRequest$/, 'bad_request'],
];

const BY_TEXT: [RegExp, Cause][] = [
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

const STATUS_IN_TEXT = /(?:\bstatus"?:? ?|^http |HTTP error: )([1-5]\d\d)\b/;

function match(table: [RegExp, Cause][], subject: string): Cause | undefined {
  return table.find(([pattern]) => pattern.test(subject))?.[1];
}

function byStatus(status: number | undefined, onUpgrade: boolean): Cause | undefined {
  if (status === undefined || status === 200) return undefined;
  if (status === 401) return 'auth';
  if (status === 429) return 'rate_limit';
  if (status >= 500) return 'server_error';
  if (onUpgrade) return 'upgrade_refused';
  return status === 400 ? 'bad_request' : undefined;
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
  const cause =
    match(BY_VARIANT, variant) ??
    byStatus(httpStatus, onUpgrade ?? /url: wss?:/.test(message)) ??
    (onUpgrade && httpStatus === 200 ? 'upgrade_refused' : undefined) ??
    match(BY_TEXT, message) ??
    (onUpgrade ? 'connect_failed' : 'other');
  return { cause, status: httpStatus };
}

/** The reason in an `error` notification, a failed `turn/completed` or an RPC error. */
export function reasonForError(value: unknown): Reason {
  const error = fields(value);
  const info = error.codexErrorInfo;
  const [variant, details] = Object.entries(fields(info))[0] ?? [text(info)];
  const message = `${text(error.message)} ${text(error.additionalDetails)}`;
  return reasonFor({ message, variant, status: fields(details).httpStatusCode });
}

/** The 2 in "Reconnecting... 2/5". It pairs a notice on stdout with its line in the log. */
export function retryNumber(message: unknown): number | undefined {
  return count(/\b(\d{1,6})\/\d/.exec(text(message))?.[1]) || undefined;
}
