import { fields, text } from '../../../json.js';
import { reasonForError } from '../../causes.js';
import type { Rule, Scope } from '../rule.js';

const BUDGET_MS = 400_000;
/** Codex answers a 401 by writing new credentials, and reports only that NanoClaw's mount of them is read-only. */
const ABOUT_CREDENTIALS =
  /unauthori[sz]ed|api key|token[_ ](expired|invalidated|is expired)|refresh token|(sign|log)(ing|ging)? in again|read-only file system/i;

export function isAboutCredentials(error: unknown): boolean {
  const { message, additionalDetails } = fields(error);
  return (
    reasonForError(error).cause === 'auth' || ABOUT_CREDENTIALS.test(`${text(message)} ${text(additionalDetails)}`)
  );
}

/**
 * NanoClaw ends a turn on any error, even one that says that Codex will try again. This rule withholds those, unless
 * trying again cannot help. It has no timer: the budget is checked only when another error comes.
 */
export function retryWaited({ machine, sight, act, note }: Scope): Rule {
  /** The progress after which errors were last withheld. The errors that follow the same progress are one act. */
  let actedAfter: number | undefined;
  return {
    withholds({ method, params = {} }) {
      if (method !== 'error' || params.willRetry !== true) return false;
      if (isAboutCredentials(params.error) || performance.now() - sight.progressAt > BUDGET_MS) {
        if (machine.ids && params.threadId === machine.thread) note({ type: 'error_passed', ...machine.ids });
        return false;
      }
      if (actedAfter !== sight.progressAt) act();
      actedAfter = sight.progressAt;
      return true;
    },
  };
}
